import pytest

from engine.values.sizes import BATCH_ROWS
from tests.engine.support import grid, numbers, pipeline, run, transform


@pytest.mark.parametrize(("manner", "errors"), [("ABORT", 0), ("SAFE_STOP", 0), ("ABORT_WITH_ERROR", 1)])
def test_abort_stops_at_the_first_row_past_its_threshold(manner, errors):
    abort = transform("Abort", "Abort", row_threshold=2, abort_option=manner, always_log_rows=True, message="Too many")
    outcome = run(pipeline(*numbers(9), abort), succeeds=not errors)
    assert (outcome.result.stopped, outcome.result.errors) == (True, errors)
    assert outcome.rows("Abort") == [(1,), (2,), (3,)]
    messages = [line.message for line in outcome.lines if line.subject == "Abort.0"]
    assert messages[1:4] == ["Seen row nr 2 : [2]", "Row nr 3 causing abort : [3]", "Too many"]


def test_abort_lets_rows_up_to_its_threshold_pass():
    assert not run(pipeline(*numbers(2), transform("Abort", "Abort", row_threshold=2))).result.stopped


def test_write_to_log_shows_chosen_fields_up_to_a_limit_and_passes_every_row():
    log = transform(
        "Log",
        "WriteToLog",
        loglevel="log_level_basic",
        logmessage="Hello ${WHO}",
        displayHeader=True,
        limitRows=True,
        limitRowsNumber=1,
        fields={"field": [{"name": "C"}, {"name": "b"}]},
    )
    source = grid("In", ["a", "b:Number:0.00", "c:Integer"], [["x", "1.5", None], ["y", "2", 3]])
    outcome = run(pipeline(source, log), parameters={"WHO": "you"})
    (message,) = [line.message for line in outcome.lines if "Linenr" in line.message]
    assert message.splitlines()[2:6] == ["Hello you", "", "c = null", "b = 1.50"]
    assert len(outcome.rows("Log")) == 2


@pytest.mark.parametrize(("rows", "expected"), [([], [(None, None)]), ([["x", 1]], [])])
def test_an_empty_stream_gives_one_row_of_nulls(rows, expected):
    outcome = run(pipeline(grid("In", ["a", "b:Integer"], rows), transform("Detect", "DetectEmptyStream")))
    assert (outcome.names("Detect"), outcome.rows("Detect")) == (["a", "b"], expected)


@pytest.mark.parametrize("count", [0, 1, BATCH_ROWS + 1])
def test_only_the_last_row_is_flagged(count):
    outcome = run(pipeline(*numbers(count), transform("Last", "DetectLastRow", resultfieldname="last")))
    assert outcome.rows("Last") == [(n, n == count) for n in range(1, count + 1)]


@pytest.mark.parametrize("pass_all", [True, False])
def test_the_blocking_transform_passes_all_rows_or_the_last(pass_all):
    count = 2 * BATCH_ROWS + 1
    block = transform("Block", "BlockingTransform", pass_all_rows=pass_all, directory="%%java.io.tmpdir%%")
    values = run(pipeline(*numbers(count), block)).batch("Block").values("n")
    assert values == (list(range(1, count + 1)) if pass_all else [count])


def test_rows_wait_until_the_named_transforms_have_finished():
    slow = transform("Slow", "Delay", timeout=50, scaletime="milliseconds")
    wait = transform("Wait", "BlockUntilTransformsFinish", transforms={"transform": {"name": "Slow", "CopyNr": 0}})
    sources = (grid("A", ["a"], [["x"]]), grid("B", ["b"], [["y"]]))
    outcome = run(pipeline(*sources, slow, wait, hops=[("A", "Slow"), ("B", "Wait")]))
    assert outcome.copy("Wait").ended_at >= outcome.copy("Slow").ended_at
    assert outcome.rows("Wait") == [("y",)]


def test_waiting_for_an_unknown_transform_names_it():
    wait = transform("Wait", "BlockUntilTransformsFinish", transforms={"transform": {"name": "Gone"}})
    assert "no transform named 'Gone'" in run(pipeline(wait), succeeds=False).result.reason
