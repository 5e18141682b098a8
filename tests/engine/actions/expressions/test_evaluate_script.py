import pytest

from engine.errors import UnsupportedError
from tests.engine.support import START, action, grid, pipeline, prepare, run, save, transform, workflow


def script(text):
    return action("Check", "EVAL", script=text)


@pytest.mark.parametrize(
    ("text", "succeeds", "errors"),
    [
        ("var a = 2; a > 1", True, 0),
        ("0", False, 0),
        ("oops(", False, 1),
        ("true; if (nr > 5) { false }", True, 0),
        ("true; (function () { true })()", False, 0),
        ("switch (1) { case 1: true; break; default: false } if (nr > 5) false", True, 0),
        ("true\nif (nr < 5) log.logBasic('a call has no value')", False, 0),
        ("for each (var n in [1, 2]) {\n var o = {a: n}\n if (o.a == 1) 'found'\n}", True, 0),
        ("function yes() { true; return 1 }\nvar a = yes(),\n b = new\n Date()\nif (!a) true", False, 0),
    ],
)
def test_the_last_value_is_the_result(text, succeeds, errors):
    assert run(workflow(START, script(text)), succeeds=succeeds).result.errors == errors


def test_its_number_is_that_of_the_action_before_it():
    check = script("nr == 1 && previous_result.getEntryNr() == 1")
    assert run(workflow(START, action("First", "DUMMY"), check)).result.success


def test_it_sees_the_errors_before_it_and_clears_them():
    missing = action("Run", "PIPELINE", filename="missing.hpl")
    check = script(
        "errors == 1 && !previous_result.getResult() && previous_result.getLogText().contains('missing.hpl')"
    )
    outcome = run(workflow(START, missing, check, hops=[("Start", "Run", "always"), ("Run", "Check", "failure")]))
    assert outcome.result.errors == 0


def after_three_rows(home, *steps):
    rows = grid("In", ["name", "day:Date:yyyy-MM"], [["a", "2024-02"], ["b", None], ["c", None]])
    file = save(home, "rows.hpl", pipeline(rows, transform("Out", "RowsToResult")))
    return run(workflow(START, action("Run", "PIPELINE", filename=file), *steps), home=home)


def test_it_reads_result_rows_and_sets_variables(tmp_path):
    text = """
        var found = previous_result.getRows();
        var days = found.get(0).getString("day", "") + rows[1].getString(1, "-");
        parent_workflow.setVariable("SEEN", found.size() + days + rows[1].isEmptyValue("day") + rows[0]);
        log.logBasic("in " + parent_workflow.workflowName);
        true"""
    outcome = after_three_rows(tmp_path, script(text))
    assert outcome.execution.variables["SEEN"] == "32024-02-true[a], [2024-02]"
    assert "Check - in test" in outcome.log


@pytest.mark.parametrize(
    ("change", "left"),
    [
        ("getRows().remove(1)", "ac"),
        ("getRows().add(rows[0])", "abca"),
        ("getRows().clear()", ""),
        ("setRows(new java.util.ArrayList([rows[2]]))", "c"),
    ],
)
def test_the_next_action_gets_the_rows_that_it_leaves(tmp_path, change, left):
    outcome = after_three_rows(tmp_path, script(f"previous_result.{change}; true"))
    assert [name for name, _ in outcome.result_rows] == list(left)


def test_the_next_action_gets_the_numbers_that_it_sets(tmp_path):
    setting = script("previous_result.clear(); previous_result.setNrLinesInput(7); previous_result.exitStatus = 3")
    result = after_three_rows(tmp_path, setting).result
    assert (result.lines.input, result.lines.read, result.exit_status) == (7, 0, 3)


def test_it_reads_and_removes_result_files(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("12345")
    files = {"field": [{"name": tmp_path / f"{name}.csv"} for name in "ab"]}
    text = """
        var file = previous_result.resultFilesList[0].file;
        parent_workflow.setVariable("SEEN", [file.name.parent.baseName, file.name.baseName, file.content.getSize()]);
        previous_result.getResultFiles().remove(file.toString())"""
    outcome = run(workflow(START, action("Add", "ADD_RESULT_FILENAMES", fields=files), script(text)))
    assert outcome.execution.variables["SEEN"] == f"{tmp_path.name},a.csv,5"
    assert [file.location.name for file in outcome.result.files.values()] == ["b.csv"]


def test_a_parameter_becomes_a_variable_when_it_is_activated():
    text = """
        var w = parent_workflow, seen = [w.getParameterValue("P"), w.getParameterDefault("P")];
        w.setParameterValue("P", "9");
        seen.push(w.getVariable("P"));
        w.activateParameters(w);
        w.setVariable("SEEN", [...seen, w.getVariable("P"), w.getVariable("P").equals(9)]);
        true"""
    assert run(workflow(START, script(text), parameters={"P": "5"})).execution.variables["SEEN"] == ",5,5,9,false"


def test_java_that_is_missing_is_refused_before_the_run():
    with pytest.raises(UnsupportedError, match=r"Workflow\.getWorkflowTracker"):
        prepare(workflow(START, script("parent_workflow.getWorkflowTracker() != null")))
