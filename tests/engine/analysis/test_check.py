import json

import pytest

from engine.analysis.masks import doubts_about
from hopcontrol.command import main
from tests.engine.support import START, action, grid, pipeline, transform, workflow

FINE = pipeline(grid("Rows", ["a"], [["x"]]))
JAVA = pipeline(transform("Mine", "UserDefinedJavaClass"))


@pytest.fixture
def check(tmp_path, capsys):
    def checked(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        status = main(["check", str(tmp_path), "--json"])
        report = {file["path"]: file for file in json.loads(capsys.readouterr().out)["files"]}
        assert status == (0 if all(file["runnable"] for file in report.values()) else 1)
        return report

    return checked


def calling(name, **options):
    return workflow(START, action("Call", "WORKFLOW" if name.endswith("hwf") else "PIPELINE", filename=name, **options))


def test_each_file_gets_its_own_verdict(check):
    report = check({"a/fine.hpl": FINE, "java.hpl": JAVA, "cut.hwf": "<workflow>", ".git/old.hpl": JAVA})
    assert {path: file["runnable"] for path, file in report.items()} == {
        "a/fine.hpl": True,
        "cut.hwf": False,
        "java.hpl": False,
    }
    assert report["java.hpl"]["problems"] == ["transform 'Mine': the type 'UserDefinedJavaClass' is not supported"]
    assert "not well-formed XML" in report["cut.hwf"]["problems"][0]


def test_a_unit_test_cannot_run_unless_it_replaces_what_needs_java(check):
    bypass = [{"transformName": "Mine", "tweak": "BYPASS_TRANSFORM"}]
    files = {"java.hpl": JAVA}
    for name, tweaks in (("whole", []), ("bypassed", bypass)):
        files[f"metadata/unit-test/{name}.json"] = {"pipeline_filename": "java.hpl", "trans_test_tweaks": tweaks}
        tests = action("Tests", "RunPipelineTests", test_names={"test_name": {"name": name}})
        files[f"{name}.hwf"] = workflow(START, tests)
    report = check(files)
    assert report["bypassed.hwf"]["runnable"]
    assert report["whole.hwf"]["problems"] == [
        "action 'Tests': in java.hpl, transform 'Mine': the type 'UserDefinedJavaClass' is not supported"
    ]


def test_a_variable_resolver_is_an_obstacle_in_any_option(check):
    uses = pipeline(transform("Rows", "RowGenerator", limit="#{vault:limits:rows}"))
    other = pipeline(grid("Rows", ["a"], [["#{no:resolver}"]]))
    report = check({"uses.hpl": uses, "other.hpl": other, "metadata/variable-resolver/vault.json": {"name": "vault"}})
    assert report["uses.hpl"]["problems"] == ["transform 'Rows': The variable resolver 'vault' needs Apache Hop"]
    assert report["other.hpl"]["runnable"]


def test_a_workflow_cannot_run_if_what_it_calls_cannot(check):
    report = check(
        {
            "etl/java.hpl": JAVA,
            "etl/main.hwf": calling("${Internal.Entry.Current.Folder}/java.hpl"),
            "gone.hwf": calling("${PROJECT_HOME}/gone.hpl"),
        }
    )
    assert report["etl/main.hwf"]["problems"] == ["action 'Call': it calls etl/java.hpl, which cannot run"]
    assert "gone.hpl does not exist" in report["gone.hwf"]["problems"][0]


def test_workflows_that_call_each_other_are_checked(check):
    report = check({"a.hwf": calling("${PROJECT_HOME}/b.hwf"), "b.hwf": calling("${PROJECT_HOME}/a.hwf")})
    assert [file["runnable"] for file in report.values()] == [True, True]


def test_a_name_that_is_set_only_at_run_time_is_a_warning(check):
    (file,) = check({"a.hwf": calling("${NEXT}.hpl")}).values()
    assert file["runnable"]
    assert "a path needs ${NEXT}" in file["warnings"][0]


@pytest.mark.parametrize(("path", "cause"), [(r"C:\etl\a.csv", "Windows path"), ("azure://box/a.csv", "azure")])
def test_a_path_that_cannot_be_reached_is_named(check, path, cause):
    (file,) = check({"a.hpl": pipeline(transform("Read", "CSVInput", filename=path))}).values()
    assert file["problems"][0].startswith("transform 'Read': ")
    assert cause in file["problems"][0]


def test_several_projects_in_one_folder_each_use_their_own_variables(check):
    files = {"sales/x.hpl": FINE}
    for home in ("sales", "hr"):
        files[f"{home}/project-config.json"] = {"config": {"variables": [{"name": "NEXT", "value": "x.hpl"}]}}
        files[f"{home}/main.hwf"] = calling("${PROJECT_HOME}/${NEXT}")
    report = check(files)
    assert (report["sales/main.hwf"]["runnable"], report["hr/main.hwf"]["runnable"]) == (True, False)


def test_an_unlikely_mask_is_pointed_out_but_runs(check):
    (file,) = check({"a.hpl": pipeline(grid("Days", ["day:Date:yyyy-mm-dd"], []))}).values()
    assert file["runnable"]
    assert file["warnings"] == ["transform 'Days': in the mask 'yyyy-mm-dd', 'mm' is minutes, and the month is 'MM'"]


@pytest.mark.parametrize("mask", ["YYYY-MM-dd", "yyyy-MM-DD", "yyyy-MM-dd hh:mm", "HH:MM:ss", "HH:mm:SS"])
def test_common_slips_in_masks_are_doubted(mask):
    assert len(list(doubts_about(mask))) == 1


@pytest.mark.parametrize(
    "mask", ["yyyy-MM-dd'T'HH:mm:ss.SSS", "YYYY-'W'ww", "hh:mm aa", "mm:ss", "#,##0.00", "yyyyDDD"]
)
def test_sound_masks_are_not(mask):
    assert not list(doubts_about(mask))


def test_the_text_report_ends_with_a_count(tmp_path, capsys):
    (tmp_path / "fine.hpl").write_text(FINE)
    (tmp_path / "java.hpl").write_text(JAVA)
    assert main(["check", str(tmp_path)]) == 1
    assert capsys.readouterr().out.endswith("is not supported\n\n1 of 2 files can run.\n")


def reading_from(connection):
    return pipeline(transform("Read", "TableInput", connection=connection, sql="select 1"))


def test_a_connection_that_is_missing_or_needs_java_is_named(check):
    report = check(
        {
            "metadata/rdbms/cloud.json": {"name": "cloud", "rdbms": {"SNOWFLAKE": {"hostname": "x"}}},
            "a.hpl": reading_from("dwh"),
            "b.hpl": reading_from("cloud"),
        }
    )
    assert "no rdbms named 'dwh'" in report["a.hpl"]["problems"][0]
    assert "SNOWFLAKE" in report["b.hpl"]["problems"][0]


def test_a_connections_unset_variable_is_a_problem_unless_a_caller_sets_it(check):
    connection = {"name": "dwh", "rdbms": {"POSTGRESQL": {"hostname": "${DB_HOST}", "databaseName": "dwh"}}}
    report = check({"metadata/rdbms/dwh.json": connection, "a.hpl": reading_from("dwh")})
    assert "its host needs ${DB_HOST}, which is not set" in report["a.hpl"]["problems"][0]

    setter = action("Set", "SET_VARIABLES", fields={"field": [{"variable_name": "DB_HOST", "variable_value": "db"}]})
    assert not check({"main.hwf": workflow(START, setter)})["a.hpl"]["runnable"]
    report = check({"main.hwf": workflow(START, setter, action("A", "PIPELINE", filename="${PROJECT_HOME}/a.hpl"))})
    assert report["a.hpl"]["runnable"] and not report["a.hpl"]["warnings"]


@pytest.mark.parametrize("key", ["pipeline-run-configuration", "pipeline-log", "pipeline-probe"])
def test_metadata_that_every_pipeline_reads_is_a_problem_of_each_if_it_is_broken(check, key):
    report = check({f"metadata/{key}/local.json": "{ bad", "a.hpl": FINE, "b.hwf": workflow(START)})
    assert f"{key}/local.json is not valid JSON" in report["a.hpl"]["problems"][0]
    assert report["b.hwf"]["runnable"]


def test_an_unknown_tag_is_a_warning(check):
    report = check({"later.hpl": pipeline(transform("Rows", "RowGenerator", limit=1, shuffle=True))})
    assert report["later.hpl"]["runnable"]
    assert report["later.hpl"]["warnings"] == [
        "transform 'Rows': <shuffle> is set, but it is not known here and is ignored"
    ]


def test_a_script_s_bare_test_of_a_field_is_a_warning(check):
    script = {"jsScript": {"jsScript_type": 0, "jsScript_script": "if (flag) x = 1"}}
    report = check({"script.hpl": pipeline(transform("Script", "ScriptValueMod", jsScripts=script))})
    [warning] = report["script.hpl"]["warnings"]
    assert warning.startswith("transform 'Script': ")
    assert "the field 'flag' counts as true" in warning
