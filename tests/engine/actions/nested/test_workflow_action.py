import pytest

from tests.engine.support import START, action, assign, grid, pipeline, run, save, say, transform, workflow


@pytest.mark.parametrize(("pass_all", "passed"), [(True, "given"), (False, "")])
def test_only_declared_parameters_are_passed(tmp_path, pass_all, passed):
    child = workflow(START, say("${A}|${UNDECLARED}|${OWN}|${D}"), parameters={"A": "", "OWN": "", "D": "default"})
    listed = [{"name": "A", "value": "a"}, {"name": "UNDECLARED", "value": "u"}]
    call = action(
        "Call",
        "WORKFLOW",
        filename=save(tmp_path, "child.hwf", child),
        parameters={"pass_all_parameters": pass_all, "parameter": listed},
    )
    outcome = run(workflow(START, call, parameters={"OWN": ""}), home=tmp_path, parameters={"OWN": "given"})
    assert outcome.said == [f"a|${{UNDECLARED}}|{passed}|default"]


def test_each_rows_run_starts_from_the_variables_that_the_action_had(tmp_path):
    rows = pipeline(grid("In", ["a"], [["x"], [None], ["z"]]), transform("Out", "RowsToResult"))
    child = workflow(START, say("${A}${LAST}"), assign("PARENT_WORKFLOW", LAST="${A}"), parameters={"A": "-"})
    each = action(
        "Each",
        "WORKFLOW",
        filename=save(tmp_path, "child.hwf", child),
        exec_per_row=True,
        parameters={"parameter": {"name": "A", "stream_name": "a", "value": "ignored"}},
    )
    first = action("Rows", "PIPELINE", filename=save(tmp_path, "rows.hpl", rows))
    outcome = run(workflow(START, assign(LAST="!"), first, each, say("${LAST}")), home=tmp_path)
    assert outcome.said == ["x!", "-!", "z!", "z"]


def test_an_aborted_child_is_an_ordinary_failure(tmp_path):
    call = action("Call", "WORKFLOW", filename=save(tmp_path, "child.hwf", workflow(START, action("End", "ABORT"))))
    hops = [("Start", "Call", "always"), ("Call", "Handled", "failure")]
    assert run(workflow(START, call, action("Handled", "SUCCESS"), hops=hops), home=tmp_path).visited[-1] == "Handled"


def test_a_false_child_adds_an_error(tmp_path):
    false = action("False", "SIMPLE_EVAL", valuetype="variable", variablename="UNSET", successwhenvarset=True)
    call = action("Call", "WORKFLOW", filename=save(tmp_path, "child.hwf", workflow(START, false)))
    assert run(workflow(START, call), home=tmp_path, succeeds=False).result.errors == 1


def test_a_workflow_may_not_call_itself(tmp_path):
    save(tmp_path, "self.hwf", workflow(START, action("Again", "WORKFLOW", filename="${PROJECT_HOME}/self.hwf")))
    assert "Workflow 'self' calls itself" in run(tmp_path / "self.hwf", succeeds=False).result.reason
