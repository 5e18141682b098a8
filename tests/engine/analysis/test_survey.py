import pytest

from engine.analysis.files import Checker
from engine.definitions.project import load_project, project_at
from engine.locations import LocalLocation
from tests.engine.connectors.files.trees import make_tree
from tests.engine.support import START, action, pipeline, save_metadata, transform, workflow


def warnings(home, path, files=None, **settings):
    make_tree(home, {"read.hpl": pipeline(transform("Read", "CSVInput", filename=path)), **(files or {})})
    return Checker(load_project(project_at(home), **settings)).check(LocalLocation(home / "read.hpl")).warnings


@pytest.mark.parametrize("path", ["${IN}/a.csv", "${PROJECT_HOME}/%%IN%%.csv", "sftp://host/${IN}"])
def test_a_path_with_a_variable_that_nothing_sets_is_reported(tmp_path, path):
    (warning,) = warnings(tmp_path, path)
    assert warning.startswith("transform 'Read': a path needs ${IN}")


def call(file):
    return action(f"Call {file}", "PIPELINE", filename=file if "$" in file else f"${{PROJECT_HOME}}/{file}")


READ = call("read.hpl")
SET = action("Set", "SET_VARIABLES", fields={"field": {"variable_name": "IN"}})
PROPERTIES = action("Set", "SET_VARIABLES", filename="${PROJECT_HOME}/a.txt", file_variable_type="JVM")
PASSED = {"parameter": {"name": "IN", "value": "x"}}
OTHERS = {
    "a.txt": "IN=x",
    "sets.hwf": workflow(START, SET),
    "declares.hwf": workflow(START, parameters={"IN": ""}),
    "between.hwf": workflow(START, READ),
}


@pytest.mark.parametrize(
    "caller",
    [
        workflow(START, READ, parameters={"IN": ""}),
        workflow(START, SET, READ),
        workflow(START, SET, call("between.hwf")),
        workflow(START, SET, call("${CHOSEN_LATER}")),
        workflow(START, call("sets.hwf"), READ),
        workflow(START, PROPERTIES, READ),
        workflow(START, action("Set", "EVAL", script="parent_workflow.setVariable('IN', 'x')"), READ),
        workflow(START, action("Call", "PIPELINE", filename="${PROJECT_HOME}/read.hpl", parameters=PASSED)),
    ],
)
def test_one_that_a_caller_or_an_earlier_step_sets_is_not(tmp_path, caller):
    assert warnings(tmp_path, "${IN}/a.csv", {"main.hwf": caller, **OTHERS}) == []


def test_one_that_only_an_unrelated_file_sets_or_that_is_empty_at_the_start_is(tmp_path):
    files = {"main.hwf": workflow(START, call("declares.hwf"), READ), **OTHERS}
    assert "needs ${IN}" in warnings(tmp_path, "${IN}/a.csv", files)[0]
    assert "needs ${IN}" in warnings(tmp_path, "${IN}/a.csv", system_properties={"IN": ""})[0]
    assert warnings(tmp_path, "${PROJECT_HOME}/a${IN}.csv", system_properties={"IN": ""}) == []


def test_nor_one_of_an_environment_a_run_configuration_or_the_engine(tmp_path):
    save_metadata(tmp_path, "pipeline-run-configuration", "big", configurationVariables=[{"name": "B", "value": "b"}])
    files = {"env.json": '{"variables": [{"name": "A", "value": "a"}]}'}
    path = "${A}/${B}/${Internal.Transform.CopyNr}"
    assert warnings(tmp_path, path, files, environment_files=[str(tmp_path / "env.json")]) == []
