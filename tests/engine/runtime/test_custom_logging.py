from engine.values.batch import BATCH_ROWS
from tests.engine.support import START, action, numbers, pipeline, run, save, transform, workflow, xml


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
