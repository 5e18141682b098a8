import pytest

from engine.errors import DefinitionError, UnsupportedError
from tests.engine.support import (
    START,
    action,
    assign,
    grid,
    pipeline,
    prepare,
    run,
    save,
    say,
    transform,
    wait_until,
    workflow,
)

FAIL = action("Fail", "PIPELINE", filename="${PROJECT_HOME}/missing.hpl")
FALSE = action("False", "SIMPLE_EVAL", valuetype="variable", variablename="UNSET", successwhenvarset=True)
SUCCESS = action("Success", "SUCCESS")
FORK = action("Fork", "DUMMY", parallel=True)
JOIN = action("Join", "JOIN")


def always(*names):
    return [(source, target, "always") for source, target in (pair.split(">") for pair in names)]


def test_branches_run_depth_first_in_the_order_of_their_hops():
    hops = always("Start>b", "Start>a", "b>c", "a>c")
    assert run(workflow(START, say("a"), say("b"), say("c"), hops=hops)).said == ["b", "c", "a", "c"]


def test_only_the_hops_that_fit_the_result_are_followed():
    hops = [*always("Start>False", "False>any"), ("False", "yes", "success"), ("False", "no", "failure")]
    outcome = run(workflow(START, FALSE, say("yes"), say("no"), say("any"), hops=hops))
    assert outcome.said == ["any", "no"]
    assert [visit.reason for visit in outcome.execution.trail][2:] == [
        "Followed unconditional link",
        "Followed link after failure",
    ]


@pytest.mark.parametrize(
    ("steps", "success", "errors"),
    [
        ([FAIL], False, 1),
        ([FAIL, say("told")], False, 1),
        ([FAIL, say("told"), SUCCESS], True, 0),
        ([FALSE], False, 0),
    ],
)
def test_the_last_action_decides_and_write_to_log_carries_errors_on(steps, success, errors):
    names = ["Start", *(step["name"] for step in steps)]
    hops = [(names[n], names[n + 1], "always") for n in range(len(steps))]
    assert run(workflow(START, *steps, hops=hops), succeeds=success).result.errors == errors


def test_the_reason_names_the_action_that_failed_first():
    hops = [("Start", "Fail", "always"), ("Fail", "told", "failure")]
    reason = run(workflow(START, FAIL, say("told"), hops=hops), succeeds=False).result.reason
    assert reason.startswith("Action 'Fail': ")
    assert reason.endswith("missing.hpl does not exist")


def test_abort_ends_every_branch():
    abort = action("Abort", "ABORT", message="Enough")
    outcome = run(workflow(START, abort, say("late"), hops=always("Start>Abort", "Start>late")), succeeds=False)
    assert (outcome.said, outcome.execution.status) == ([], "Stopped (with errors)")
    assert outcome.result.reason == "Action 'Abort': Enough"


def test_a_loop_may_be_longer_than_the_call_stack():
    done = action("Done", "SIMPLE_EVAL", valuetype="variable", variablename="S", comparevalue="x" * 1200)
    hops = [("Start", "Set S", "always"), ("Set S", "Done", "success"), ("Done", "Set S", "failure")]
    outcome = run(workflow(START, assign(S="${S}x"), done, hops=hops, parameters={"S": ""}), level="Error")
    assert len(outcome.visited) == 2401


def test_a_stop_breaks_off_a_wait_and_starts_no_further_action():
    outcome = prepare(workflow(START, action("Wait", "DELAY", maximumTimeout=1, scaletime=2), say("late")))
    outcome.execution.start()
    wait_until(lambda: "Wait" in outcome.visited)
    outcome.execution.stop()
    result = outcome.execution.wait(10)
    assert (result.success, result.errors, outcome.execution.status, outcome.said) == (False, 0, "Stopped", [])


def test_start_repeats_the_workflow_until_it_is_stopped():
    outcome = prepare(workflow({**START, "repeat": True, "schedulerType": 0}, say("again")))
    outcome.execution.start()
    wait_until(lambda: len(outcome.said) >= 3)
    outcome.execution.stop()
    assert outcome.execution.wait(10).stopped


def test_the_result_carries_the_log_of_the_actions_that_led_to_it():
    log_text = run(workflow(START, say("first"), say("second"))).result.log_text
    assert [line.split(" - ")[-1] for line in log_text.splitlines()] == ["second", "first"]


def test_a_workflow_needs_a_start():
    with pytest.raises(DefinitionError, match="no Start action"):
        prepare(workflow(SUCCESS))


def test_an_unsupported_type_in_a_nested_file_is_refused_before_anything_runs(tmp_path):
    child = save(tmp_path, "child.hpl", pipeline(transform("Odd", "Drools")))
    with pytest.raises(UnsupportedError, match=r"child\.hpl cannot run: transform 'Odd'"):
        prepare(workflow(START, action("Child", "PIPELINE", filename=child)), home=tmp_path)


class TestParallel:
    def test_branches_add_their_errors_and_start_without_rows(self, tmp_path):
        rows = save(tmp_path, "rows.hpl", pipeline(grid("In", ["a"], [["x"]]), transform("Out", "RowsToResult")))
        first = action("Rows", "PIPELINE", filename=rows, parallel=True)
        look = action("Look", "SIMPLE_EVAL", fieldname="a", comparevalue="x")
        hops = always("Start>Rows", "Rows>Fail", "Rows>Look")
        outcome = run(workflow(START, first, FAIL, look, hops=hops), home=tmp_path, succeeds=False)
        assert (outcome.result.errors, outcome.result_rows) == (2, [("x",)])

    def test_a_join_runs_once_after_every_branch(self, tmp_path):
        delay = transform("Slow", "Delay", timeout=100, scaletime="milliseconds")
        slow = action(
            "Pause", "PIPELINE", filename=save(tmp_path, "s.hpl", pipeline(grid("In", ["a"], [["x"]]), delay))
        )
        hops = always("Start>Fork", "Fork>Pause", "Pause>slow", "slow>Join", "Fork>fast", "fast>Join", "Join>after")
        definition = workflow(START, FORK, slow, say("slow"), say("fast"), JOIN, say("after"), hops=hops)
        said = run(definition, home=tmp_path).said
        assert (sorted(said[:2]), said[2:]) == (["fast", "slow"], ["after"])

    def test_a_join_fails_for_a_branch_that_failed(self):
        hops = [*always("Start>Fork", "Fork>False", "Fork>a", "a>Join"), ("False", "Join", "success")]
        outcome = run(workflow(START, FORK, FALSE, say("a"), JOIN, hops=hops), succeeds=False)
        assert outcome.result.reason == "Action 'False': its result is false"

    def test_a_join_in_a_loop_waits_afresh_each_time(self):
        done = action("Done", "SIMPLE_EVAL", valuetype="variable", variablename="S", comparevalue="x" * 20)
        hops = always("Start>Fork", "Fork>a", "a>Join", "Fork>b", "b>Set S", "Set S>Join", "Join>Done")
        steps = (START, FORK, say("a"), say("b"), assign(S="${S}x"), JOIN, done)
        outcome = run(workflow(*steps, hops=[*hops, ("Done", "Fork", "failure")], parameters={"S": ""}))
        assert (outcome.visited.count("Join"), outcome.visited.count("Done")) == (20, 20)

    def test_a_join_that_would_wait_for_ever_fails(self):
        hops = [*always("Start>Fork", "Fork>a", "a>Join", "b>Join")]
        outcome = run(workflow(START, FORK, say("a"), say("b"), JOIN, hops=hops), succeeds=False)
        assert "It waits for 'b', which no parallel branch is going to run" in outcome.result.reason
