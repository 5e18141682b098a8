from base64 import b64encode

from engine.values.sizes import BATCH_ROWS
from tests.engine.support import START, action, assign, numbers, pipeline, run, save, transform, workflow, xml


def customised(definition, step, **settings):
    entries = [{"key": f"{step} : {key}", "value": value} for key, value in settings.items()]
    body, _, end = definition.rpartition("</")
    return body + xml("attributes", {"group": {"name": "debug_plugin", "attribute": entries}}) + "</" + end


def test_a_transform_has_a_level_of_its_own():
    definition = customised(pipeline(*numbers(2)), "Numbers", log_level="Rowlevel", start_row=-1, end_row=-1)
    lines = run(definition, level="Error").lines
    assert {line.subject for line in lines} == {"Numbers.0"}
    assert [line.message for line in lines[:2]] == ["Wrote row: [1]", "Wrote row: [2]"]


def test_only_the_chosen_rows_are_logged():
    chosen = {"log_level": "Rowlevel", "start_row": BATCH_ROWS, "end_row": BATCH_ROWS + 1}
    lines = run(customised(pipeline(*numbers(3 * BATCH_ROWS)), "Numbers", **chosen), level="Error").lines
    assert [line.message for line in lines[:-1]] == [f"Wrote row: [{BATCH_ROWS}]", f"Wrote row: [{BATCH_ROWS + 1}]"]


def test_an_action_logs_its_result_on_request(tmp_path):
    rows = save(tmp_path, "rows.hpl", pipeline(*numbers(2), transform("Out", "RowsToResult")))
    asked = {"action_log_level": "Minimal", "action_log_result": True, "action_log_result_rows": True}
    definition = customised(workflow(START, action("Rows", "PIPELINE", filename=rows)), "Rows", **asked)
    summary, listed = (line.message for line in run(definition, home=tmp_path, level="Nothing").lines)
    assert summary.startswith("Action results: result=true, errors=0, read=2")
    assert listed == "Action result rows:\n - [1]\n - [2]"


def logged_under(**condition):
    encoded = b64encode(xml("condition", condition).encode()).decode()
    definition = customised(pipeline(*numbers(4)), "Numbers", log_level="Rowlevel", end_row=3, condition=encoded)
    return [line.message for line in run(definition, level="Error").lines[:-1]]


def test_only_rows_that_meet_the_condition_are_logged():
    two = {"name": "constant", "type": "Integer", "text": "2"}
    assert logged_under(leftvalue="n", function="<>", value=two) == ["Wrote row: [1]", "Wrote row: [3]"]
    assert len(logged_under(negated=False)) == 3


def test_a_condition_that_cannot_be_tested_does_not_fail_the_run():
    (message,) = logged_under(leftvalue="gone", function="IS NULL")
    assert "cannot be tested: Field 'gone' is not in the stream" in message


def test_an_action_logs_the_variables_that_have_changed_since_the_start():
    definition = workflow(START, assign(NEW="1"), action("Next", "DUMMY"), parameters={"GIVEN": "secret"})
    asked = customised(definition, "Next", action_log_level="Minimal", action_log_variables=True)
    assert [line.message for line in run(asked, level="Nothing").lines] == ["Action notable variables:\n - NEW=1"]
