import pytest

from engine.errors import UnsupportedError
from tests.engine.support import START, action, grid, pipeline, prepare, run, transform, workflow


def script(text):
    return action("Check", "EVAL", script=text)


@pytest.mark.parametrize(
    ("text", "succeeds", "errors"), [("var a = 2; a > 1", True, 0), ("0", False, 0), ("oops(", False, 1)]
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


def test_it_reads_result_rows_and_sets_variables(tmp_path):
    rows = grid("In", ["name", "day:Date:yyyy-MM"], [["a", "2024-02"], ["b", None]])
    (tmp_path / "rows.hpl").write_text(pipeline(rows, transform("Out", "RowsToResult")))
    text = """
        var found = previous_result.getRows();
        var days = found.get(0).getString("day", "") + rows[1].getString(1, "-");
        parent_workflow.setVariable("SEEN", found.size() + days);
        log.logBasic("in " + parent_workflow.getWorkflowName());
        found.clear();
        true"""
    outcome = run(
        workflow(START, action("Run", "PIPELINE", filename=tmp_path / "rows.hpl"), script(text)), home=tmp_path
    )
    assert outcome.execution.variables["SEEN"] == "22024-02-"
    assert outcome.result.rows == []
    assert "Check - in test" in outcome.log


def test_other_java_is_refused_before_the_run():
    with pytest.raises(UnsupportedError, match=r"java\.io\.File"):
        prepare(workflow(START, script("new java.io.File('x').exists()")))
