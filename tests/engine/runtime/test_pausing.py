"""A paused run starts nothing more, and says that it is paused only once that is so."""

import pytest

from tests.engine.support import (
    OUT,
    START,
    action,
    grid,
    pipeline,
    prepare,
    save,
    say,
    transform,
    wait_until,
    workflow,
)

WAIT, AFTER = action("Wait", "DELAY", maximumTimeout=0), say("after")


def paused_at(message, definition, home=None):
    """Started, and held from the moment at which it logs this."""
    outcome = prepare(definition, home=home)
    execution = outcome.execution

    def pause_once(line):
        if line.message == message:
            execution.context.log.listeners.remove(pause_once)
            execution.pause()

    execution.context.log.listeners.append(pause_once)
    execution.start()
    wait_until(lambda: execution.status == "Paused")
    assert execution.wait(0.03) is None
    return outcome


@pytest.mark.parametrize("way", ["plain", "nested", "not awaited", "repeat", "parallel", "join", "last"])
def test_no_action_starts_until_the_run_is_resumed(way, tmp_path):
    child = save(tmp_path, "child.hwf", workflow(START, WAIT, AFTER, action("End", "EndRepeat")))
    fork, join = action("Fork", "DUMMY", parallel=True), action("Join", "JOIN")
    forked = [("Start", "Fork", "always"), ("Fork", "Wait", "always"), ("Fork", "Join", "always")]
    definition = {
        "plain": workflow(START, WAIT, AFTER),
        "nested": workflow(START, action("Child", "WORKFLOW", filename=child)),
        "not awaited": workflow(START, action("Child", "WORKFLOW", filename=child, wait_until_finished=False)),
        "repeat": workflow(START, action("Child", "REPEAT", filename=child)),
        "parallel": workflow(START, fork, WAIT, AFTER, join, hops=[*forked, ("Wait", "after", "success")]),
        "join": workflow(
            START, fork, WAIT, AFTER, join, hops=[*forked, ("Wait", "Join", "success"), ("Join", "after", "success")]
        ),
        "last": workflow(START, say("after", "Wait")),
    }[way]
    outcome = paused_at("Starting action [Wait]", definition, tmp_path)
    assert outcome.said == (["after"] if way == "last" else [])
    outcome.execution.resume()
    assert outcome.execution.wait(10).success and outcome.said == ["after"]


def test_a_loop_opens_no_further_pipeline_and_a_stop_ends_the_pause(tmp_path):
    child = save(tmp_path, "child.hpl", pipeline(grid("Rows", ["n"], [["1"]]), OUT))
    ended = "Execution finished on a local pipeline engine with run configuration 'local'"
    outcome = paused_at(ended, workflow(START, action("Loop", "REPEAT", filename=child), AFTER), tmp_path)
    outcome.execution.stop()
    assert outcome.execution.wait(10).stopped and outcome.execution.status == "Stopped"
    assert outcome.log.count("Executing this pipeline") == 1 and outcome.said == []


def test_a_script_goes_on_and_the_run_is_paused_only_after_it(tmp_path):
    script = f"echo begun; until [ -e {tmp_path}/go ]; do sleep 0.02; done"
    outcome = prepare(workflow(START, action("Script", "SHELL", insertScript=True, script=script), AFTER))
    outcome.execution.start()
    wait_until(lambda: "(stdout) begun" in outcome.log)
    outcome.execution.pause()
    assert outcome.execution.wait(0.1) is None and outcome.execution.status == "Running"
    (tmp_path / "go").touch()
    wait_until(lambda: outcome.execution.status == "Paused")
    outcome.execution.stop()
    assert not outcome.execution.wait(10).success and outcome.said == []


@pytest.mark.parametrize("through", ["PipelineExecutor", "SimpleMapping"])
def test_a_pipeline_within_a_pipeline_is_held_and_then_stopped(through, tmp_path):
    slow = transform("Slow", "Delay", timeout=600, scaletime="seconds")
    rows = grid("Rows", ["n"], [["1"], ["2"]])
    mapped = pipeline(transform("In", "MappingInput"), slow, transform("Out", "MappingOutput"))
    child = save(tmp_path, "child.hpl", mapped if through == "SimpleMapping" else pipeline(rows, slow))
    outcome = prepare(pipeline(rows, transform("Child", through, filename=child), OUT), home=tmp_path)
    runs = []
    outcome.execution.context.observers.append(runs.append)
    outcome.execution.start()
    wait_until(lambda: len(runs) == 2 and runs[1].copies_of("Slow")[0].counters.read)
    outcome.execution.pause()
    wait_until(lambda: [each.status for each in runs] == ["Paused", "Paused"])
    outcome.execution.stop()
    assert outcome.execution.wait(10) and [each.status for each in runs] == ["Stopped", "Stopped"]


def test_a_pipeline_that_ends_itself_on_purpose_is_finished():
    execution = prepare(pipeline(grid("Rows", ["n"], [["1"]]), transform("Enough", "Abort"))).execution
    assert execution.run().stopped and execution.status == "Finished"
