import json

import pytest
from lxml import etree

from hopcontrol.command import main
from tests.engine.support import START, dummy, pipeline, save, save_metadata, say, transform, variables, workflow


def environment(file, **values):
    file.write_text(json.dumps({"variables": [{"name": name, "value": value} for name, value in values.items()]}))
    return str(file)


@pytest.fixture
def home(tmp_path):
    (home := tmp_path / "etl").mkdir()
    (home / "datasets").mkdir()
    save(home, "stage.hpl", pipeline(variables("STAGE"), dummy("Out")))
    save(home, "java.hpl", pipeline(transform("Odd", "NeedsJava")))
    mappings = [{"transform_field": "STAGE", "data_set_field": "stage"}]
    for name, stage in (("passes", "test"), ("differs <&>", "\x01hunter2-secret")):
        fields = [{"field_name": "stage", "field_type": 2}]
        save_metadata(home, "dataset", name, base_filename=f"{name}.csv", dataset_fields=fields)
        (home / "datasets" / f"{name}.csv").write_text(f"stage\n{stage}\n")
        golden = [{"transform_name": "Out", "data_set_name": name, "field_mappings": mappings}]
        save_metadata(home, "unit-test", name, pipeline_filename="./stage.hpl", golden_data_sets=golden)
    save_metadata(home, "unit-test", "refused", pipeline_filename="./java.hpl")
    return home


def test_every_test_runs_and_the_report_says_how_each_went(home, tmp_path, capsys):
    file, report = environment(tmp_path / "ci.json", STAGE="test", DB_PASSWORD="hunter2-secret"), tmp_path / "a/b.xml"
    assert main(["test", str(home), "-ef", file, "--junit", str(report)]) == 1
    out = capsys.readouterr().out
    assert "FAILED  differs <&>" in out and "ok      passes" in out and out.endswith("1 of 3 tests passed.\n")
    assert r"STAGE is [test] but should be [\x01********]" in out and "hunter2" not in out + report.read_text()

    [suite] = etree.parse(report).getroot()
    assert [suite.get(key) for key in ("name", "tests", "failures", "errors")] == ["etl", "3", "1", "1"]
    assert {case.get("name"): case[0].tag for case in suite} == {
        "differs <&>": "failure",
        "passes": "system-out",
        "refused": "error",
    }
    assert "but should be" in suite[0][0].text and "NeedsJava" in suite[2][0].text


def test_tests_are_chosen_by_name_and_none_is_no_success(home, tmp_path, capsys):
    assert main(["test", str(home), "-p", "STAGE=test", "passes"]) == 0
    assert main(["test", str(home), "passes", "pases"]) == 1
    (empty := tmp_path / "empty").mkdir()
    assert main(["test", str(empty)]) == 1
    err = capsys.readouterr().err
    assert "There is no unit test 'pases'" in err and f"There is no unit test in {empty}" in err


def test_environment_files_apply_in_order_in_every_command(home, tmp_path, capfd):
    save(home, "a.hwf", workflow(START, say("${A} ${B}", "Say")))
    files = ["-ef", environment(tmp_path / "1", A="one", B="one"), "-ef", environment(tmp_path / "2", B="two")]
    assert main(["run", "-f", str(home / "a.hwf"), *files]) == 0
    assert "one two" in capfd.readouterr().out
    (tmp_path / "2").write_text("{")
    for command, place in (("check", home / "a.hwf"), ("describe", home / "a.hwf"), ("lineage", home), ("test", home)):
        main([command, str(place), *files])
        assert f"The environment file {tmp_path}/2 is not valid JSON" in "".join(capfd.readouterr())
        with pytest.raises(SystemExit, match="2"):
            main([command, str(place), "--environment-file", "gone.json"])
