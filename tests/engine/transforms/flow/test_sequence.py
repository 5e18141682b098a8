import duckdb
import pytest

from engine.values.sizes import BATCH_ROWS
from tests.engine.support import numbers, pipeline, run, save_metadata


def counted(count, **options):
    return run(pipeline(*numbers(count, **options))).batch("Numbers").values("n")


@pytest.mark.parametrize(
    ("start", "increment", "maximum", "expected"),
    [
        (1, 1, 2, [1, 2, 1, 2, 1]),
        (5, -2, 1, [5, 3, 1, 5, 3]),
        (5, 1, 5, [5, 6, 7, 8, 9]),
        (5, -1, 99, [5, 4, 3, 2, 1]),
        (5, 0, 9, [5, 5, 5, 5, 5]),
        (1, 5, 3, [1, 1, 1, 1, 1]),
    ],
)
def test_it_starts_again_only_past_a_limit_that_lies_ahead(start, increment, maximum, expected):
    assert counted(5, start_at=start, increment_by=increment, max_value=maximum) == expected


def test_it_goes_on_across_batches():
    assert counted(BATCH_ROWS + 3, max_value=BATCH_ROWS + 1)[-4:] == [BATCH_ROWS, BATCH_ROWS + 1, 1, 2]


def test_copies_share_one_counter():
    assert sorted(counted(10, copies=3)) == list(range(1, 11))


def test_it_fails_rather_than_wrap_around():
    outcome = run(pipeline(*numbers(3, start_at=2**63 - 2, max_value=0)), succeeds=False)
    assert "run out of the range of an Integer" in outcome.result.reason


def test_a_database_sequence_goes_on_from_run_to_run(tmp_path):
    file = str(tmp_path / "ids.duckdb")
    with duckdb.connect(file) as database:
        database.execute("CREATE SEQUENCE ids START 10 INCREMENT 5")
    save_metadata(tmp_path, "rdbms", "db", rdbms={"DUCKDB": {"databaseName": file}})
    definition = pipeline(*numbers(2, use_database=True, connection="db", seqname="ids"))
    assert [run(definition, home=tmp_path).rows("Numbers") for _ in range(2)] == [[(10,), (15,)], [(20,), (25,)]]
