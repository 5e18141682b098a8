"""A transform's time is split into working, waiting for input and waiting for output."""

import time

import pytest

from engine.runtime.timing import Times, bottleneck
from tests.engine.support import (
    OUT,
    dummy,
    numbers,
    pipeline,
    prepare,
    run,
    save,
    transform,
    wait_until,
    with_row_set,
)


def slow(milliseconds, name="Slow", **options):
    return transform(name, "Delay", timeout=milliseconds, scaletime="milliseconds", **options)


def times(outcome, name):
    return next(Times(**copy["time"]) for copy in outcome.execution.snapshot()["transforms"] if copy["name"] == name)


def mostly(spent):
    return max(spent._fields, key=spent._asdict().get)


def in_small_batches(definition, home):
    """So that a few rows fill a hop."""
    outcome = with_row_set(definition, home, 1)
    outcome.execution.exchange.batch_rows = 1
    assert outcome.execution.run().success
    return outcome


def test_those_before_and_after_a_slow_transform_only_wait(tmp_path):
    outcome = in_small_batches(pipeline(*numbers(12), slow(45), OUT), tmp_path)
    spent = [mostly(times(outcome, name)) for name in ("Numbers", "Slow", "Out")]
    assert spent == ["waiting_for_output", "working", "waiting_for_input"]
    snapshot = outcome.execution.snapshot()
    assert snapshot["bottleneck"] == "Slow"
    for copy in snapshot["transforms"]:
        assert sum(copy["time"].values()) == pytest.approx(copy["seconds"], abs=0.1)
    assert outcome.execution.snapshot() == snapshot


def test_the_time_shows_while_it_passes_and_a_pause_is_none_of_it():
    outcome = prepare(pipeline(*numbers(1), slow(60_000), OUT))
    execution = outcome.execution
    execution.start()
    for _ in range(2):
        before = times(outcome, "Out").waiting_for_input
        wait_until(lambda before=before: times(outcome, "Out").waiting_for_input > before + 0.02)
        execution.pause()
        wait_until(lambda: execution.is_held)
        held = times(outcome, "Slow"), times(outcome, "Out")
        time.sleep(0.1)
        execution.pause()
        assert (times(outcome, "Slow"), times(outcome, "Out")) == held
        execution.resume()
    execution.stop()
    execution.wait(10)
    last = execution.snapshot()["transforms"][-1]
    assert sum(last["time"].values()) <= last["seconds"] - 0.19


@pytest.mark.parametrize(
    ("place", "expected"), [("before", "waiting_for_input"), ("inside", "working"), ("after", "waiting_for_output")]
)
def test_a_mapping_works_while_its_pipeline_does(tmp_path, place, expected):
    before, inside, after = ([slow(10)] * (place == each) for each in ("before", "inside", "after"))
    inner = pipeline(transform("First", "MappingInput"), *inside, transform("Last", "MappingOutput"))
    mapping = transform("Map", "SimpleMapping", filename=save(tmp_path, "m.hpl", inner))
    outcome = in_small_batches(pipeline(*numbers(20), *before, mapping, *after, OUT), tmp_path)
    assert mostly(times(outcome, "Map")) == expected


def test_an_executor_works_while_what_it_runs_does(tmp_path):
    executor = transform("Each", "PipelineExecutor", filename=save(tmp_path, "c.hpl", pipeline(*numbers(1), slow(100))))
    assert times(run(pipeline(*numbers(1), executor), home=tmp_path), "Each").working >= 0.1


def test_a_run_that_never_began_has_no_time():
    outcome = run(pipeline(dummy("In"), transform("Broken", "Sequence")), succeeds=False)
    assert (times(outcome, "In"), outcome.execution.snapshot()["bottleneck"]) == (Times(), None)


@pytest.mark.parametrize(
    ("copies", "expected"),
    [
        ([("A", 2, 8), ("B", 9, 1), ("C", 1, 9)], "B"),
        ([("A", 8, 2), ("B", 9, 1)], None),  # neck and neck
        ([("A", 0.01, 0.09), ("B", 0.1, 0)], None),  # too short to matter
        ([("A", 0, 10), ("B", 2, 8)], None),  # it mostly waits for rows from outside
        ([("A", 10, 0)], None),
        ([("A", 10, 0), ("A", 1, 9)], None),
        ([("A", 9, 1), *[("B", 3, 7)] * 8], "A"),  # copies do not add up
        ([("A", 1, 9), ("B", 10, 0), ("B", 9, 1), ("B", 0, 10)], "B"),
    ],
)
def test_a_bottleneck_has_to_stand_out(copies, expected):
    assert bottleneck([(name, Times(*seconds)) for name, *seconds in copies]) == expected
