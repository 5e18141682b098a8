import time

from tests.engine.support import dummy, grid, pipeline, prepare, run, transform


def test_rows_reach_the_next_transform_one_by_one():
    delay = transform("Delay", "Delay", timeout=150, scaletime="milliseconds")
    outcome = run(pipeline(grid("Grid", ["n:Integer"], [(1,), (2,), (3,)]), delay, dummy("End")))
    assert [batch.rows() for batch in outcome.written["End"]] == [[(1,)], [(2,)], [(3,)]]


def test_the_time_and_its_unit_may_come_from_fields():
    delay = transform(
        "Delay", "Delay", timeout_field="n", scaletime="hours", scaletime_from_field=True, scaletime_field="unit"
    )
    started = time.monotonic()
    run(pipeline(grid("Grid", ["n:Integer", "unit"], [(80, "ms"), (0, "h")]), delay))
    assert 0.08 <= time.monotonic() - started < 10


def test_a_stop_cuts_the_wait_short():
    outcome = prepare(pipeline(grid("Grid", ["n"], [(1,)]), transform("Delay", "Delay", timeout=1, scaletime="hours")))
    outcome.copy("Delay").read_listeners.append(lambda _: outcome.execution.stop())
    result = outcome.execution.run()
    assert (result.stopped, result.errors, outcome.written["Delay"]) == (True, 0, [])
