"""What a parameter is in a nested run, for each way of calling."""

import pytest

from tests.engine.support import START, action, assign, grid, pipeline, run, save, say, transform, workflow

DECLARED = {"REGION": "own"}
LOG = transform("said", "WriteToLog", logmessage="region=${REGION}")
ONE_ROW = grid("In", ["empty"], [[None]])
CHILDREN = {
    "c.hpl": pipeline(ONE_ROW, LOG, parameters=DECLARED),
    "m.hpl": pipeline(transform("In", "MappingInput"), LOG, transform("Out", "MappingOutput"), parameters=DECLARED),
    "c.hwf": workflow(START, say("region=${REGION}", "Say"), action("End", "EndRepeat"), parameters=DECLARED),
}
CALLERS = [
    *[("PIPELINE", "c.hpl"), ("WORKFLOW", "c.hwf"), ("Repeat", "c.hpl"), ("Repeat", "c.hwf")],
    *[("PipelineExecutor", "c.hpl"), ("WorkflowExecutor", "c.hwf")],
    *[("SimpleMapping", "m.hpl"), ("MultiMapping", "m.hpl")],
]


def region_in_child(home, caller, file, *, pass_all, listed=None):
    options = {"filename": save(home, file, CHILDREN[file])}
    if caller in ("PIPELINE", "WORKFLOW", "Repeat"):
        rows = [{"name": "REGION", "value": listed.get("value"), "stream_name": listed.get("field")}] if listed else []
        options["parameters"] = {"pass_all_parameters": pass_all, "parameter": rows}
        if caller == "Repeat":
            options |= {"pass_all_parameters": pass_all, "variable_name": "Internal.Pipeline.Name"}
        first = save(home, "row.hpl", pipeline(ONE_ROW, transform("To", "RowsToResult")))
        steps = [action("Row", "PIPELINE", filename=first), action("Call", caller, exec_per_row=True, **options)]
        definition = workflow(START, assign(REGION="caller's"), *steps)
    else:
        rows = [{"variable": "REGION", "input": listed.get("value"), "field": listed.get("field")}] if listed else []
        passing = {"parameters": {"inherit_all_vars": pass_all, "variablemapping": rows}}
        options |= {"mappings": passing} if file == "m.hpl" else passing
        definition = pipeline(ONE_ROW, transform("Call", caller, **options), parameters={"REGION": "caller's"})
    (line,) = (line for line in run(definition, home=home).log.splitlines() if "region=" in line)
    return line.partition("region=")[2]


@pytest.mark.parametrize(("caller", "file"), CALLERS)
@pytest.mark.parametrize("listed", [None, {"value": ""}], ids=["not listed", "listed with no value"])
def test_only_passing_parameters_lets_the_callers_variable_beat_a_default(tmp_path, caller, file, listed):
    assert region_in_child(tmp_path, caller, file, pass_all=False, listed=listed) == "own"
    assert region_in_child(tmp_path, caller, file, pass_all=True, listed=listed) == "caller's"


@pytest.mark.parametrize(("caller", "file"), CALLERS)
def test_a_listed_value_is_passed_in_any_case(tmp_path, caller, file):
    assert region_in_child(tmp_path, caller, file, pass_all=False, listed={"value": "${REGION}!"}) == "caller's!"


@pytest.mark.parametrize(("caller", "file"), [*CALLERS[:2], *CALLERS[4:6]])
def test_an_empty_field_gives_the_default(tmp_path, caller, file):
    assert region_in_child(tmp_path, caller, file, pass_all=True, listed={"field": "empty"}) == "own"


def test_an_injected_template_always_takes_the_callers_variable(tmp_path):
    inject = transform("Inject", "MetaInject", filename=save(tmp_path, "c.hpl", CHILDREN["c.hpl"]))
    assert "region=given" in run(pipeline(inject), home=tmp_path, parameters={"REGION": "given"}).log


def test_detailed_shows_each_runs_file_and_parameters_but_no_secret(tmp_path):
    declared = {"REGION": "own", "LOGIN": "", "API_TOKEN": "t", "STORED": "Encrypted 2be98afc86aa7f2e4cb1aa265cd86aac8"}
    child = save(tmp_path, "c.hpl", pipeline(ONE_ROW, parameters=declared))
    listed = [{"name": "LOGIN", "value": "me:${DB_PASSWORD}"}, {"name": "URL", "value": "sftp://me:hunter2@host/"}]
    call = action("Call", "PIPELINE", filename=child, parameters={"parameter": listed})
    save(tmp_path, "top.hwf", workflow(START, call, parameters={"DB_PASSWORD": ""}))
    settings = {"parameters": {"DB_PASSWORD": "swordfish"}}
    lines = run(tmp_path / "top.hwf", level="Detailed", **settings).lines
    shown = [(each.subject, each.message) for each in lines if each.message.startswith(("File", "Param", "Variable"))]
    assert shown == [
        ("top", f"File: {tmp_path}/top.hwf"),
        ("top", "Parameter DB_PASSWORD = [********]"),
        ("c", f"File: {tmp_path}/c.hpl"),
        ("c", "Parameter REGION = [own]"),
        ("c", "Parameter LOGIN = [me:********]"),
        ("c", "Parameter API_TOKEN = [********]"),
        ("c", "Parameter STORED = [********]"),
        ("c", "Variable URL = [sftp://me:********@host/]"),
    ]
    assert "Parameter" not in run(tmp_path / "top.hwf", **settings).log
