"""Runs in one process each keep their own system properties."""

from tests.engine.support import START, action, grid, pipeline, prepare, save, transform, workflow

AS_MILLISECONDS = transform("Out", "SelectValues", fields={"meta": {"name": "at", "type": "Integer"}})
MIDNIGHT = pipeline(grid("In", ["at:Date:yyyy-MM-dd"], [["1970-01-02"]]), AS_MILLISECONDS)
HOUR = 3_600_000


def test_a_later_run_does_not_change_the_zone_of_an_earlier_one():
    runs = [prepare(MIDNIGHT, properties={"user.timezone": zone}) for zone in ("Asia/Tokyo", "UTC")]
    for outcome in runs:
        outcome.execution.start()
    assert all(outcome.execution.wait(10).success for outcome in runs)
    assert [outcome.rows("Out") for outcome in runs] == [[(15 * HOUR,)], [(24 * HOUR,)]]


def test_threads_that_a_run_starts_have_its_zone(tmp_path):
    (tmp_path / "days.csv").write_text("1970-01-02\n")
    fields = {"field": {"name": "at", "type": "Date", "format": "yyyy-MM-dd"}}
    read = transform("In", "CSVInput", filename=str(tmp_path / "days.csv"), separator=",", header=False, fields=fields)
    child = save(tmp_path, "read.hpl", pipeline(read, AS_MILLISECONDS, transform("To", "RowsToResult")))
    tokyo = prepare(
        workflow(START, action("Read", "PIPELINE", filename=child, run_configuration="local")),
        home=tmp_path,
        properties={"user.timezone": "Asia/Tokyo"},
    )
    prepare(MIDNIGHT, properties={"user.timezone": "UTC"})
    assert tokyo.execution.run().success, tokyo.log
    assert tokyo.result_rows == [(15 * HOUR,)]
