import pytest

from engine.checking.files import Checker
from engine.definitions.project import load_project, project_at
from engine.locations import LocalLocation
from tests.engine.files.trees import make_tree
from tests.engine.support import START, action, pipeline, save_metadata, transform, workflow


def warnings(home, path, files=None, **settings):
    make_tree(home, {"read.hpl": pipeline(transform("Read", "CSVInput", filename=path)), **(files or {})})
    return Checker(load_project(project_at(home), **settings)).check(LocalLocation(home / "read.hpl")).warnings


@pytest.mark.parametrize("path", ["${IN}/a.csv", "${PROJECT_HOME}/%%IN%%.csv", "sftp://host/${IN}"])
def test_a_path_with_a_variable_that_nothing_sets_is_reported(tmp_path, path):
    (warning,) = warnings(tmp_path, path)
    assert warning.startswith("transform 'Read': a path needs ${IN}")


@pytest.mark.parametrize(
    "setter",
    [
        workflow(START, parameters={"IN": ""}),
        workflow(START, action("Set", "SET_VARIABLES", fields={"field": {"variable_name": "IN"}})),
        workflow(START, action("Set", "SET_VARIABLES", filename="${PROJECT_HOME}/a.txt", file_variable_type="JVM")),
        workflow(START, action("Set", "EVAL", script="parent_workflow.setVariable('IN', 'x')")),
        workflow(START, action("Call", "PIPELINE", parameters={"parameter": {"name": "IN", "value": "x"}})),
    ],
)
def test_one_that_a_file_of_the_project_sets_is_not(tmp_path, setter):
    assert warnings(tmp_path, "${IN}/a.csv", {"main.hwf": setter, "a.txt": "IN=x"}) == []


def test_nor_one_of_an_environment_a_run_configuration_or_the_engine(tmp_path):
    save_metadata(tmp_path, "pipeline-run-configuration", "big", configurationVariables=[{"name": "B", "value": "b"}])
    files = {"env.json": '{"variables": [{"name": "A", "value": "a"}]}'}
    path = "${A}/${B}/${Internal.Transform.CopyNr}"
    assert warnings(tmp_path, path, files, environment_files=[str(tmp_path / "env.json")]) == []
