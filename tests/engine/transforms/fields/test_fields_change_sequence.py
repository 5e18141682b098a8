from engine.values.sizes import BATCH_ROWS
from tests.engine.support import pipeline, run, transform
from tests.engine.transforms.grids import listing, through


def test_it_starts_again_when_a_watched_field_changes():
    rows = [["a", 1], ["a", 2], [None, 3], [None, 4], ["a", 5]]
    options = {"resultfieldName": "n", "start": 10, "increment": -2, **listing({"name": "k"})}
    assert through(["k", "v"], rows, "FieldsChangeSequence", options).batch("It").values("n") == [10, 8, 10, 8, 10]


def test_with_no_fields_listed_it_watches_all():
    outcome = through(["k", "v"], [["a", 1], ["a", 1], ["a", 2]], "FieldsChangeSequence", {"resultfieldName": "n"})
    assert outcome.batch("It").values("n") == [1, 2, 1]


def test_a_run_goes_on_across_batches():
    rows = transform("Rows", "RowGenerator", limit=2 * BATCH_ROWS + 1, **listing({"name": "k", "type": "String"}))
    outcome = run(pipeline(rows, transform("It", "FieldsChangeSequence", resultfieldName="n")))
    assert outcome.batch("It").values("n") == list(range(1, 2 * BATCH_ROWS + 2))
