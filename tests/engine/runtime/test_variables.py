import json

import pytest

from tests.engine.support import (
    START,
    action,
    assign,
    grid,
    numbers,
    pipeline,
    run,
    save,
    save_metadata,
    say,
    transform,
    variables,
    workflow,
)


@pytest.mark.parametrize(
    ("default", "given", "expected"),
    [(None, {}, "configuration"), (None, {"V": "run"}, "run"), ("default", {"V": "run"}, "run")],
)
def test_the_run_beats_its_configuration_which_beats_the_project(tmp_path, default, given, expected):
    config = {"config": {"variables": [{"name": "P", "value": "project"}]}}
    (tmp_path / "project-config.json").write_text(json.dumps(config))
    own = [{"name": "V", "value": "configuration"}, {"name": "P", "value": "over ${P}"}]
    save_metadata(tmp_path, "pipeline-run-configuration", "local", configurationVariables=own)
    definition = pipeline(variables("V", "P"), parameters=default and {"V": default})
    assert run(definition, home=tmp_path, parameters=given).rows("Variables") == [(expected, "over project")]


def test_a_parameter_takes_its_run_configurations_variable(tmp_path):
    own = [{"name": name, "value": "configuration"} for name in "AB"]
    save_metadata(tmp_path, "pipeline-run-configuration", "local", configurationVariables=own)
    definition = pipeline(variables("A", "B"), parameters={"A": "", "B": "default"})
    outcome = run(definition, home=tmp_path, properties={"B": "system"})
    assert outcome.rows("Variables") == [("configuration", "configuration")]


def test_built_in_variables_describe_the_running_file(tmp_path):
    names = ("Internal.Pipeline.Name", "Internal.Pipeline.Filename.Name", "Internal.Entry.Current.Folder")
    save(tmp_path, "here.hpl", pipeline(variables(*names)))
    assert run(tmp_path / "here.hpl").rows("Variables") == [("here", "here.hpl", f"file://{tmp_path}")]


@pytest.mark.parametrize(
    ("scope", "seen"),
    [
        ("CURRENT_WORKFLOW", ["x", "${V}", "${V}"]),
        ("PARENT_WORKFLOW", ["x", "x", "${V}"]),
        ("ROOT_WORKFLOW", ["x", "x", "x"]),
        ("JVM", ["x", "x", "x"]),
    ],
)
def test_a_variable_is_set_up_to_its_scope(tmp_path, scope, seen):
    definition = workflow(START, assign(scope, V="x"), say("${V}"))
    for name in ("inner.hwf", "middle.hwf"):
        definition = workflow(START, action("Call", "WORKFLOW", filename=save(tmp_path, name, definition)), say("${V}"))
    assert run(definition, home=tmp_path).said == seen


def test_a_variable_of_the_jvm_scope_lasts_only_for_its_job():
    assert run(workflow(START, assign("JVM", LEAK="x"), say("${LEAK}"))).said == ["x"]
    assert run(workflow(START, say("${LEAK}"))).said == ["${LEAK}"]


@pytest.mark.parametrize(("scope", "second"), [("JVM", "x"), ("ROOT_WORKFLOW", "${V}")])
def test_only_the_jvm_scope_reaches_an_executors_next_run(tmp_path, scope, second):
    child = save(tmp_path, "child.hwf", workflow(START, say("${V}"), assign(scope, V="x")))
    executing = pipeline(*numbers(2), transform("Each", "WorkflowExecutor", filename=child))
    assert run(executing, home=tmp_path).said == ["${V}", second]


@pytest.mark.parametrize(("scope", "rows"), [("JVM", []), ("ROOT_WORKFLOW", [("",)])])
def test_the_jvm_scope_can_make_empty_text_differ_from_null(tmp_path, scope, rows):
    empty = grid("In", [{"name": "a", "type": "String", "set_empty_string": True}], [[""]])
    nulls = transform("Nulls", "FilterRows", compare={"condition": {"leftvalue": "a", "function": "IS NULL"}})
    child = save(tmp_path, "child.hpl", pipeline(empty, nulls, transform("Out", "RowsToResult")))
    switch = assign(scope, HOP_EMPTY_STRING_DIFFERS_FROM_NULL="Y")
    assert run(workflow(START, switch, action("Call", "PIPELINE", filename=child)), home=tmp_path).result_rows == rows
