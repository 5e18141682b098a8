import os
import subprocess
from importlib import resources
from json import loads
from pathlib import Path

import pytest

from tests.engine.support import OUT, dummy, grid, pipeline, run, save, transform, xml

COLUMNS = grid("Columns", ["name", "type"], [["a", "String"], ["b", "Integer"]])


def mapping(target, key, field, source=""):
    return {
        "target_transform_name": target,
        "target_attribute_key": key,
        "source_field": field,
        "source_transform": source,
    }


def injecting(home, template, *mappings, **options):
    filename = save(home, "template.hpl", pipeline(*template))
    last = template[-1]["name"]
    return transform(
        "Inject",
        "MetaInject",
        filename=filename,
        mappings={"mapping": list(mappings)},
        source_transform=last,
        **options,
    )


def csv_reader(home, **options):
    (home / "data.csv").write_text("x|1\ny|2\n")
    return injecting(
        home,
        [transform("Read", "CSVInput", separator=",", header=False, fields={"field": [{"name": n} for n in "pqr"]})],
        mapping("Read", "FILENAME", "${PROJECT_HOME}/data.csv"),
        mapping("Read", "DELIMITER", "|"),
        mapping("Read", "INPUT_NAME", "name", "Columns"),
        mapping("Read", "FIELD_TYPE", "type", "Columns"),
        **options,
    )


def test_constants_and_rows_fill_in_the_template(tmp_path):
    outcome = run(pipeline(COLUMNS, csv_reader(tmp_path), OUT), home=tmp_path)
    assert (outcome.names("Out"), outcome.rows("Out")) == (["a", "b"], [("x", 1), ("y", 2)])


def test_the_injected_pipeline_can_be_saved_instead_and_run_later(tmp_path):
    saving = csv_reader(
        tmp_path, no_execution=True, target_file="${PROJECT_HOME}/out/made.hpl", create_parent_folder=True
    )
    assert run(pipeline(COLUMNS, saving, OUT), home=tmp_path).copy("Out").counters.read == 0
    assert run(tmp_path / "out/made.hpl").rows("Read") == [("x", 1), ("y", 2)]


def test_without_rows_to_inject_nothing_runs(tmp_path):
    outcome = run(pipeline(grid("Columns", ["name", "type"], []), csv_reader(tmp_path)), home=tmp_path)
    assert "pipeline [template]" not in outcome.log


def test_rows_stream_through_the_template_and_a_constant_fills_every_item(tmp_path):
    inject = injecting(
        tmp_path,
        [transform("First", "Injector"), transform("Sort", "SortRows")],
        mapping("Sort", "NAME", "name", "Columns"),
        mapping("Sort", "SORT_ASCENDING", "Y"),
        stream_source_transform="Data",
        stream_target_transform="First",
    )
    data = grid("Data", ["a", "b:Integer"], [["y", 1], ["x", 2], ["x", 1]])
    definition = pipeline(
        COLUMNS, data, inject, OUT, hops=[("Columns", "Inject"), ("Data", "Inject"), ("Inject", "Out")]
    )
    assert run(definition, home=tmp_path).rows("Out") == [("x", 1), ("x", 2), ("y", 1)]


def test_grid_lines_and_a_condition_are_injected_as_text(tmp_path):
    condition = xml("condition", {"leftvalue": "a", "function": "=", "rightvalue": "b"})
    inject = injecting(
        tmp_path,
        [grid("Grid", ["a", "b"], []), transform("Keep", "FilterRows")],
        mapping("Grid", "injectionDatalines", "line", "Lines"),
        mapping("Grid", "splitter", ";"),
        mapping("Keep", "CONDITION", condition),
        mapping("Keep", "NO_SUCH_KEY", "x"),
    )
    outcome = run(pipeline(grid("Lines", ["line"], [["x;y"], ["<&>;<&>"]]), inject, OUT), home=tmp_path)
    assert outcome.rows("Out") == [("<&>", "<&>")]
    assert "Transform 'Keep' has no injection key NO_SUCH_KEY" in outcome.log


def test_a_transform_without_keys_is_passed_over(tmp_path):
    inject = injecting(tmp_path, [grid("Rows", ["a"], [["x"]]), OUT], mapping("Out", "FILENAME", "f"))
    outcome = run(pipeline(inject), home=tmp_path)
    assert outcome.rows("Inject") == [("x",)]
    assert "Transform 'Out' has no injection key FILENAME" in outcome.log


def test_the_keys_of_newer_versions_of_hop_are_known_too(tmp_path):
    inner = save(tmp_path, "inner.hpl", pipeline(transform("In", "MappingInput"), transform("Out", "MappingOutput")))
    keys = {"filename": inner, "OUTPUT_SOURCE_FIELD": "a", "OUTPUT_TARGET_FIELD": "b"}
    template = [grid("Rows", ["a"], [["x"]]), transform("Map", "SimpleMapping")]
    inject = injecting(tmp_path, template, *(mapping("Map", *each) for each in keys.items()))
    assert run(pipeline(inject), home=tmp_path).names("Inject") == ["b"]


def test_it_takes_over_the_counts_of_the_template(tmp_path):
    template = [transform("Rows", "RowGenerator"), dummy("Last")]
    lines = run(pipeline(injecting(tmp_path, template, mapping("Rows", "limit", "7"))), home=tmp_path).result.lines
    assert (lines.read, lines.written) == (7, 7)


def test_a_failure_of_the_template_fails_the_transform(tmp_path):
    inject = injecting(tmp_path, [transform("Rows", "RowGenerator")], mapping("Rows", "limit", "many"))
    assert "not 'many'" in run(pipeline(inject), home=tmp_path, succeeds=False).result.reason


@pytest.mark.skipif("HOP_HOME" not in os.environ, reason="needs Apache Hop")
def test_the_injection_keys_are_hops(tmp_path):
    table = resources.files("engine.transforms.nested").joinpath("injection_keys.jsonl").read_text().splitlines()
    java = Path(os.environ["JAVA_HOME"], "bin/java") if "JAVA_HOME" in os.environ else "java"
    folders = [f"-D{name}={tmp_path}" for name in ("HOP_CONFIG_FOLDER", "HOP_AUDIT_FOLDER")]
    program = Path(__file__).with_name("InjectionKeys.java")
    command = [java, *folders, "-cp", "lib/core/*", program, *(loads(line)["id"] for line in table)]
    printed = subprocess.run(command, cwd=os.environ["HOP_HOME"], capture_output=True, text=True, check=True).stdout
    assert [line for line in printed.splitlines() if line.startswith("{")] == table
