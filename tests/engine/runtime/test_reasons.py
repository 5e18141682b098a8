"""The reason of a failed run is its cause, with the step and the line of the log that tell of it."""

import pytest

from tests.engine.support import START, action, dummy, grid, pipeline, run, save, say, transform, workflow


def missing(name):
    """An action that fails with an error."""
    return action(name, "PIPELINE", filename=f"/nowhere/{name}.hpl")


def why(name):
    return f"Action '{name}': /nowhere/{name}.hpl does not exist"


def abort(message="", name="Abort"):
    return action(name, "ABORT", message=message)


def works(name):
    return action(name, "SET_VARIABLES")


def false(name):
    return action(name, "EVAL", script="false")


def flow(steps, hops):
    """`hops` is like "A!B B>C C=D": on failure, on success, always. Start leads to the first step."""
    kinds = {"!": "failure", ">": "success", "=": "always"}
    links = [(*hop.split(sign), kinds[sign]) for hop in hops.split() for sign in kinds if sign in hop]
    return workflow(START, *steps, hops=[("Start", steps[0]["name"], "always"), *links])


LOAD, LOG, DUMMY = missing("Load"), say("Oh", "Log"), action("Dummy", "DUMMY")
# It has no server to send to, and fails.
MAIL = action("Mail", "MAIL")


@pytest.mark.parametrize(
    ("steps", "hops", "reason"),
    [
        ([LOAD, works("Tidy"), abort()], "Load!Tidy Tidy>Abort", why("Load")),
        ([LOAD, DUMMY, abort("Call me")], "Load!Dummy Dummy=Abort", f"{why('Load')}. Action 'Abort': Call me"),
        ([LOAD, works("Tidy"), abort()], "Load!Tidy Load!Abort", why("Load")),
        ([LOAD, missing("Tidy"), abort()], "Load!Tidy Tidy=Abort", f"{why('Load')}. {why('Tidy')}"),
        ([LOAD, LOG], "Load!Log", why("Load")),
        ([LOAD, DUMMY, false("Check")], "Load!Dummy Dummy=Check", "Action 'Check': its result is false"),
        ([LOAD, LOG, missing("Next")], "Load!Log Log>Next", why("Next")),
        ([LOAD, missing("Next"), LOG, abort()], "Load!Next Next!Log Log>Abort", why("Next")),
        ([LOAD, DUMMY, works("Go"), abort("No")], "Load!Dummy Dummy=Go Load>Go Go>Abort", "Action 'Abort': No"),
        (
            [LOAD, works("Check"), abort("No"), DUMMY],
            "Load!Check Check>Abort Check!Dummy",
            "Action 'Abort': No",
        ),
        ([false("Check"), LOG, abort("Too few")], "Check!Log Log>Abort", "Action 'Abort': Too few"),
        ([false("Check"), abort()], "Check!Abort", "Action 'Check': its result is false"),
        ([works("Go"), abort()], "Go>Abort", "Action 'Abort': Aborting workflow."),
        (
            [LOAD, works("Count"), false("Again"), abort()],
            "Load!Count Count>Again Again>Load Again!Abort",
            why("Load"),
        ),
    ],
)
def test_a_failure_stays_the_reason_until_it_is_handled(steps, hops, reason):
    assert run(flow(steps, hops), succeeds=False).result.reason == reason


def test_a_mail_that_cannot_be_sent_does_not_hide_what_it_was_to_tell():
    outcome = run(flow([LOAD, MAIL], "Load!Mail"), succeeds=False)
    assert outcome.result.reason.startswith(f"{why('Load')}. Action 'Mail': ")
    assert outcome.execution.trail[-1].result["reason"].startswith("Action 'Mail': ")


def test_a_failure_that_ends_in_a_dummy_is_none():
    assert run(flow([LOAD, DUMMY], "Load!Dummy")).result.reason == ""


def test_the_cause_comes_first_through_nested_workflows_and_keeps_its_place(tmp_path):
    inner = save(tmp_path, "inner.hwf", flow([LOAD, works("Tidy"), abort()], "Load!Tidy Tidy>Abort"))
    handler = save(tmp_path, "handler.hwf", flow([abort("Call me")], ""))
    steps = [missing("Early"), DUMMY, *(action(n, "WORKFLOW", filename=f) for n, f in (("In", inner), ("On", handler)))]
    outcome = run(flow(steps, "Early!Dummy Dummy=In In!On"), home=tmp_path, succeeds=False)
    assert outcome.result.reason == f"{why('Load')} (in action 'In'). Action 'Abort': Call me (in action 'On')"
    failure = outcome.result.failure
    assert [place.name for place in failure.places] == ["Load", "In"]
    assert failure.line.subject == "Load" and failure.line in outcome.lines


@pytest.mark.parametrize(
    ("steps", "hops"),
    [
        ([works("Tidy"), abort()], "Load!Tidy Tidy>Abort"),
        ([action("Join", "JOIN"), works("Tidy"), abort()], "Load>Join Other>Join Join!Tidy Tidy>Abort"),
    ],
)
def test_a_parallel_branch_gives_its_cause(steps, hops):
    fork = action("Fork", "DUMMY", parallel=True)
    other = action("Other", "DELAY", maximumTimeout=0 if "Join" in hops else 600)
    assert run(flow([fork, LOAD, other, *steps], f"Fork=Load Fork=Other {hops}"), succeeds=False).result.reason == why(
        "Load"
    )


def rejecting(*between, hops=(), **options):
    rows = grid("Rows", ["n"], [["1"], ["one"], ["2"], ["3"], ["two"]])
    convert = transform("Convert", "SelectValues", fields={"meta": [{"name": "n", "type": "Integer"}]})
    guard = transform("Guard", "Abort", abort_option="ABORT_WITH_ERROR", **options)
    names = ["Convert", *(each["name"] for each in between), "Guard"]
    links = [("Rows", "Convert"), ("Convert", "Out"), *zip(names, names[1:], strict=False), *hops]
    return run(pipeline(rows, convert, dummy("Out"), *between, guard, hops=links, errors=[names[:2]]), succeeds=False)


def test_an_abort_behind_an_error_hop_gives_the_error_of_the_row_that_set_it_off():
    first = rejecting().result
    assert first.reason.startswith("Transform 'Convert': ") and "[one]" in first.reason and "Guard" not in first.reason
    second = rejecting(dummy("Keep"), row_threshold=1, message="Too many").result
    assert "[two]" in second.failure.line.message and second.errors == 1
    assert second.reason == f"Transform 'Convert': {second.failure.line.message}. Transform 'Guard': Too many"
    bare = transform("Bare", "SelectValues", fields={"field": [{"name": "n"}]})
    assert rejecting(bare).result.reason == first.reason
