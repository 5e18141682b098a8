import json

import pytest

from engine.definitions.discovery import discover_project
from engine.definitions.project import load_project, project_at
from engine.definitions.run_configuration import find_run_configuration
from engine.definitions.source import DefinitionSource
from engine.errors import DefinitionError


def write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))


def variables(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


@pytest.fixture
def installation(tmp_path, monkeypatch):
    """Projects `base` and its child `sales`, and an environment `prod` for the child."""
    projects = [{"projectName": name, "projectHome": f"${{HOP_CONFIG_FOLDER}}/{name}"} for name in ("base", "sales")]
    prod = {"name": "prod", "projectName": "sales", "configurationFiles": ["${PROJECT_HOME}/prod.json"]}
    write(
        tmp_path / "hop-config.json",
        {
            "variables": variables(A="config", B="config", C="config", D="config"),
            "projectsConfig": {"projectConfigurations": projects, "lifecycleEnvironments": [prod]},
        },
    )
    write(tmp_path / "base/project-config.json", {"config": {"variables": variables(B="base", C="base", D="base")}})
    write(tmp_path / "sales/prod.json", {"variables": variables(C="prod", D="prod")})
    write(
        tmp_path / "sales/project-config.json",
        {"parentProjectName": "base", "config": {"variables": variables(D="sales")}},
    )
    monkeypatch.setenv("HOP_CONFIG_FOLDER", str(tmp_path))
    return tmp_path


def test_variables_follow_hops_precedence(installation):
    project = discover_project("x.hpl", environment="prod", system_properties={"A": "given", "E": "given"})
    assert [project.variables[name] for name in "ABCDE"] == ["config", "base", "prod", "sales", "given"]
    assert project.variables["PROJECT_HOME"] == str(installation / "sales")
    assert project.variables["PARENT_PROJECT_HOME"] == str(installation / "base")


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("sales/prod.json", None, "The environment file .*/sales/prod.json does not exist"),
        ("sales/prod.json", "{ bad", "The environment file .*/sales/prod.json is not valid JSON"),
        ("sales/prod.json", '{"DB_HOST": "prod"}', "prod.json has no list of variables"),
        ("sales/project-config.json", '{"parentProjectName": "shared"}', "The parent project 'shared' is not found"),
        ("sales/project-config.json", '{"metadataBaseFolder": "${PROJECT_HOME}/meta"}', "folder .*/meta does not"),
        ("base", None, "The project's home .*/base does not exist"),
    ],
)
def test_a_project_is_not_opened_without_the_settings_that_it_names(installation, file, content, cause):
    (installation / file).rename(installation / "renamed")
    if content:
        (installation / file).write_text(content)
    with pytest.raises(DefinitionError, match=cause):
        discover_project("x.hpl", environment="prod")


def test_a_projects_metadata_overrides_its_parents(installation):
    write(installation / "base/metadata/rdbms/dwh.json", {"owner": "base"})
    write(installation / "base/metadata/rdbms/crm.json", {"owner": "base"})
    write(installation / "sales/metadata/rdbms/dwh.json", {"owner": "sales"})
    metadata = discover_project("x.hpl", project="sales").metadata
    assert [metadata.require("rdbms", name)["owner"] for name in ("dwh", "CRM")] == ["sales", "base"]
    with pytest.raises(DefinitionError, match="no rdbms named 'erp'. It has: crm, dwh"):
        metadata.require("rdbms", "erp")


def test_an_unknown_project_is_named_with_the_known_ones(installation):
    with pytest.raises(DefinitionError, match="no project 'hr'. It has: base, sales"):
        discover_project("x.hpl", project="hr")


def test_projects_that_are_each_others_parents_are_refused(installation):
    write(installation / "base/project-config.json", {"parentProjectName": "sales"})
    with pytest.raises(DefinitionError, match="sales -> base -> sales"):
        discover_project("x.hpl", project="sales")


def test_the_nearest_project_above_the_file_is_used_though_its_parent_is_missing(tmp_path):
    write(tmp_path / "project-config.json", {})
    write(tmp_path / "inner/project-config.json", {"parentProjectName": "default"})
    write(tmp_path / "inner/daily/a.hpl", "")
    assert discover_project(str(tmp_path / "inner/daily/a.hpl")).variables["PROJECT_HOME"] == str(tmp_path / "inner")


def test_a_broken_project_file_is_named(tmp_path):
    (tmp_path / "project-config.json").write_text("{,}")
    with pytest.raises(DefinitionError, match="project-config.json is not valid JSON"):
        load_project(project_at(tmp_path))


def test_local_exists_in_every_project_and_other_names_must_be_defined(tmp_path):
    write(tmp_path / "metadata/pipeline-run-configuration/big.json", {"name": "big", "defaultSelection": True})
    metadata = load_project(project_at(tmp_path)).metadata
    assert find_run_configuration(metadata, "pipeline", "").name == "big"
    assert find_run_configuration(metadata, "pipeline", "local").engine.name == "Local"
    with pytest.raises(DefinitionError, match="named 'small'. It has: big, local"):
        find_run_configuration(metadata, "pipeline", "small")


@pytest.mark.parametrize("name", [r"C:\etl\in\a.csv", "c:/ETL/in/a.csv", "file:///C:/etl/in/a.csv"])
def test_a_path_prefix_is_remapped_however_it_is_spelled(tmp_path, name):
    project = load_project(project_at(tmp_path))
    project.path_prefixes.append(("C:\\etl\\", "${PROJECT_HOME}/"))
    assert project.locate(name).local_path == tmp_path / "in/a.csv"


def test_definitions_come_from_the_pinned_folder_and_data_from_the_home(tmp_path):
    home, pinned = tmp_path / "home", tmp_path / "commit"
    write(home / "project-config.json", {"config": {"variables": variables(V="newer")}})
    write(pinned / "project-config.json", {"config": {"variables": variables(V="pinned")}})
    project = load_project(project_at(home), source=DefinitionSource(home, pinned))
    assert project.variables["V"] == "pinned"
    assert project.variables["PROJECT_HOME"] == str(home)


def test_a_prefix_matches_whole_folders_also_in_an_escaped_uri(tmp_path):
    project = load_project(project_at(tmp_path))
    project.path_prefixes.append(("/home/ana/my etl", "${PROJECT_HOME}"))
    assert project.locate("file:///home/ana/my%20etl/a%20b.csv").local_path == tmp_path / "a b.csv"
    assert str(project.locate("/home/ana/my etl2/a.csv")) == "/home/ana/my etl2/a.csv"


def test_blank_settings_leave_a_blank_variable_and_the_parents_folder(installation):
    config = json.loads((installation / "hop-config.json").read_text())
    write(installation / "hop-config.json", {**config, "variables": variables(BLANK="")})
    write(installation / "sales/project-config.json", {"parentProjectName": "base", "dataSetsCsvFolder": ""})
    resolved = discover_project("x.hpl", project="sales").variables.resolve("[${BLANK}] ${HOP_DATASETS_FOLDER}")
    assert resolved == f"[] {installation}/base/datasets"


def test_a_parents_folder_that_hop_would_copy_is_pointed_out(installation):
    folders = [{"folder": name, "copyOnce": True} for name in ("present", "absent")]
    write(installation / "sales/project-config.json", {"parentProjectName": "base", "parentProjectFolders": folders})
    (installation / "sales/present").mkdir()
    (warning,) = discover_project("x.hpl", project="sales").warnings
    assert "folder 'absent' is not copied" in warning


def test_the_password_encoder_is_taken_from_the_environment(installation, monkeypatch):
    monkeypatch.setenv("HOP_PASSWORD_ENCODER_PLUGIN", "AES2")
    assert discover_project("x.hpl", project="sales").variables["HOP_PASSWORD_ENCODER_PLUGIN"] == "AES2"


def test_the_attribute_files_of_macos_are_no_metadata(tmp_path):
    write(tmp_path / "metadata/pipeline-run-configuration/local.json", {"name": "local"})
    (tmp_path / "metadata/pipeline-run-configuration/._local.json").write_bytes(b"\0\5\x16\7")
    assert find_run_configuration(load_project(project_at(tmp_path)).metadata, "pipeline", "").name == "local"


def test_the_readable_metadata_is_that_of_the_folders_and_what_is_added(tmp_path):
    write(tmp_path / "metadata/rdbms/dwh.json", {"name": "dwh"})
    (tmp_path / "metadata/rdbms/broken.json").write_text("{")
    (tmp_path / "metadata/empty").mkdir()
    metadata = load_project(project_at(tmp_path)).metadata
    metadata.add("neo4j-connection", {"name": "graph"})
    assert [each[:2] for each in metadata.readable()] == [("neo4j-connection", "graph"), ("rdbms", "dwh")]


def test_the_user_has_a_name_where_the_environment_gives_none(tmp_path, monkeypatch):
    for name in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(name, raising=False)
    assert load_project(project_at(tmp_path)).variables["user.name"] == tmp_path.owner()


def test_the_default_project_beats_a_nearer_one_only_for_the_files_that_it_holds(installation):
    config = json.loads((installation / "hop-config.json").read_text())
    config["projectsConfig"]["defaultProject"] = "sales"
    write(installation / "hop-config.json", config)
    for folder in ("sales/inner", "sales-old"):
        write(installation / folder / "project-config.json", {})
        write(installation / folder / "a.hpl", "")
    (installation / "link").symlink_to(installation / "sales")
    files = [installation / folder / "a.hpl" for folder in ("sales/inner", "link/inner", "sales-old")]
    assert [discover_project(str(file)).variables["HOP_PROJECT_NAME"] for file in files] == [
        "sales",
        "sales",
        "sales-old",
    ]


def test_hop_options_gives_system_properties_which_yield_to_those_of_the_command(installation, monkeypatch):
    monkeypatch.delenv("HOP_CONFIG_FOLDER")
    options = f"-Xmx2g -DHOP_CONFIG_FOLDER={installation}\n -DURL=a=b\\c -DFLAG -DA=option -DE=option -DF=1 -DF=2"
    monkeypatch.setenv("HOP_OPTIONS", options)
    project = discover_project("x.hpl", project="sales", system_properties={"E": "given"})
    assert [project.variables[name] for name in ("URL", "FLAG", "A", "E", "F")] == [
        "a=b\\c",
        "",
        "config",
        "given",
        "2",
    ]
    assert project.system_properties["A"] == "option"


def test_the_missing_parent_default_is_named_where_something_of_it_may_be_missed(tmp_path):
    write(tmp_path / "project-config.json", {"parentProjectName": "default"})
    write(tmp_path / "metadata/pipeline-run-configuration/local.json", {"name": "local"})
    project, named = load_project(project_at(tmp_path)), "The parent project 'default' is not found"
    with pytest.raises(DefinitionError, match=f"no rdbms named 'dwh'. It has: none. {named}"):
        project.metadata.require("rdbms", "dwh")
    with pytest.raises(DefinitionError, match=named):
        find_run_configuration(project.metadata, "pipeline", "big")
    assert named in project.explained("${FOLDER}/a.csv does not exist")
    assert project.explained("Division by zero") == "Division by zero"
