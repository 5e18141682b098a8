import sqlite3
from contextlib import closing

import pytest

from engine.errors import UnsupportedError
from tests.engine.support import (
    START,
    action,
    grid,
    pipeline,
    prepare,
    run,
    save,
    save_metadata,
    transform,
    variables,
    workflow,
)

FIELDS = [{"field_name": "key", "field_type": 2}, {"field_name": "amount", "field_type": 1}]
MAPPINGS = [{"transform_field": "k", "data_set_field": "key"}, {"transform_field": "x", "data_set_field": "amount"}]
SOURCE = grid("In", ["k", "x:Number"], [["b", "2.5"], [None, "1"]])
OUT = transform("Out", "NeedsJava")


@pytest.fixture
def attach(tmp_path):
    def attaching(name, csv, order=("key",)):
        save_metadata(tmp_path, "dataset", name, base_filename=f"{name}.csv", dataset_fields=FIELDS)
        (tmp_path / "datasets").mkdir(exist_ok=True)
        (tmp_path / "datasets" / f"{name}.csv").write_text(f"key,amount\n{csv}")
        return [{"transform_name": name, "data_set_name": name, "field_mappings": MAPPINGS, "field_order": list(order)}]

    return attaching


@pytest.fixture
def check(tmp_path):
    def checking(definition, **test):
        save(tmp_path, "tested.hpl", definition)
        save_metadata(tmp_path, "unit-test", "unit", pipeline_filename="./tested.hpl", **test)
        tests = action("Tests", "RunPipelineTests", test_names={"test_name": {"name": "unit"}})
        return prepare(workflow(START, tests), home=tmp_path).execution.run()

    return checking


def test_rows_match_in_any_order_within_a_millionth_and_with_null_for_empty(attach, check):
    result = check(pipeline(SOURCE, OUT), golden_data_sets=attach("Out", "b,2.5000001\n\n,1\n"))
    assert result.success, result.reason


def test_what_needs_java_is_refused_before_the_workflow_starts(check):
    with pytest.raises(UnsupportedError, match=r"tested\.hpl cannot run: transform 'Out': the type 'NeedsJava'"):
        check(pipeline(SOURCE, OUT))


def test_without_sort_fields_the_order_counts(attach, check):
    assert not check(pipeline(SOURCE, OUT), golden_data_sets=attach("Out", ",1\nb,2.5\n", order=())).success


def test_a_failure_shows_the_values_that_differ(attach, check):
    result = check(pipeline(SOURCE, OUT), golden_data_sets=attach("Out", "b,2.6\n,1\n"))
    assert result.errors == 1
    assert "Transform 'Out' differs from golden data set 'Out'" in result.reason
    assert "Row 2 ([b], [2.5]): x is [2.5] but should be [2.6]" in result.reason


def test_a_failure_shows_missing_and_unexpected_rows(attach, check):
    reason = check(pipeline(SOURCE, OUT), golden_data_sets=attach("Out", ",1\nc,3\nd,4\n")).reason
    assert [line.strip() for line in reason.splitlines()[1:]] == [
        "It has 3 rows, and the transform got 2",
        "Missing: [c], [3.0]",
        "Missing: [d], [4.0]",
        "Unexpected: [b], [2.5]",
    ]


def test_an_input_data_set_stands_in_for_a_transform_and_is_sorted(attach, check):
    inputs, golden = attach("In", "z,1\na,2\n"), attach("Out", "a,2\nz,1\n", order=())
    result = check(pipeline(transform("In", "NeedsJava"), OUT), input_data_sets=inputs, golden_data_sets=golden)
    assert result.success, result.reason


def test_transforms_are_bypassed_and_removed(attach, check):
    fail = {"abort_option": "ABORT_WITH_ERROR"}
    steps = (SOURCE, transform("Skip", "Abort", **fail), transform("Gone", "Abort", **fail), OUT)
    definition = pipeline(*steps, hops=[("In", "Skip"), ("In", "Gone"), ("Skip", "Out")])
    golden = attach("Out", "b,2.5\n,1\n")
    tweaks = [
        {"transformName": "Skip", "tweak": "BYPASS_TRANSFORM"},
        {"transformName": "Gone", "tweak": "REMOVE_TRANSFORM"},
    ]
    assert check(definition, golden_data_sets=golden, trans_test_tweaks=tweaks).success
    assert not check(definition, golden_data_sets=golden).success


def test_the_tests_variables_set_parameters_and_variables(attach, check):
    definition = pipeline(variables("k", "x"), OUT, parameters={"k": "default"})
    values = [{"key": "k", "value": "a"}, {"key": "x", "value": "7.0"}]
    result = check(definition, variableValues=values, golden_data_sets=attach("Out", "a,7\n"))
    assert result.success, result.reason


def test_a_missing_file_or_field_fails_by_name(tmp_path, attach, check):
    golden = attach("Out", "b,1\n")
    assert (
        "Field 'x' is not in the stream"
        in check(pipeline(grid("In", ["k"], [["b"]]), OUT), golden_data_sets=golden).reason
    )
    (tmp_path / "datasets/Out.csv").unlink()
    assert "Out.csv: No such file" in check(pipeline(SOURCE, OUT), golden_data_sets=golden).reason


def test_a_connection_is_replaced_for_the_test_alone(tmp_path, attach, check):
    for name in ("live", "spare"):
        file = tmp_path / f"{name}.db"
        with closing(sqlite3.connect(file)) as database:
            database.executescript(f"CREATE TABLE t (k TEXT, x REAL); INSERT INTO t VALUES ('{name}', 1)")
        save_metadata(tmp_path, "rdbms", name, rdbms={"SQLITE": {"databaseName": str(file)}})
    definition = pipeline(transform("In", "TableInput", connection="live", sql="SELECT k, x FROM t"), OUT)
    replacements = [{"original_connection": "live", "replacement_connection": "spare"}]
    result = check(definition, golden_data_sets=attach("Out", "spare,1\n"), database_replacements=replacements)
    assert result.success, result.reason
    assert check(definition, golden_data_sets=attach("Out", "live,1\n")).success


@pytest.mark.parametrize(("csv", "passes"), [("y,1\nz,2\n", True), ("y,1\n", False)])
def test_with_no_mapped_field_only_the_rows_are_counted(attach, check, csv, passes):
    golden = [{**attach("Out", csv, order=())[0], "field_mappings": []}]
    assert check(pipeline(SOURCE, OUT), golden_data_sets=golden).success is passes


def test_the_changed_pipeline_is_saved_where_the_test_says(tmp_path, attach, check):
    definition = pipeline(SOURCE, OUT, transform("Gone", "Abort"))
    tweaks = [{"transformName": "Gone", "tweak": "REMOVE_TRANSFORM"}]
    saving = {"persist_filename": "${PROJECT_HOME}/saved.hpl", "trans_test_tweaks": tweaks}
    assert check(definition, golden_data_sets=attach("Out", "b,2.5\n,1\n"), **saving).success
    saved = run(tmp_path / "saved.hpl")
    assert list(saved.written) == ["In", "Out"]
    assert saved.rows("Out") == [("b", 2.5), (None, 1.0)]


def test_the_transform_gives_rows_for_the_tests_of_a_type_or_for_those_that_it_is_sent(tmp_path, attach):
    tested = save(tmp_path, "tested.hpl", pipeline(SOURCE, OUT))
    golden = attach("Out", "b,2.5\n,1\n")
    unit = {"pipeline_filename": tested, "test_type": "UNIT_TEST"}
    save_metadata(tmp_path, "unit-test", "good", golden_data_sets=golden, **unit)
    save_metadata(tmp_path, "unit-test", "unsorted", golden_data_sets=[{**golden[0], "field_order": []}], **unit)
    save_metadata(tmp_path, "unit-test", "lost", pipeline_filename="./lost.hpl")
    save_metadata(tmp_path, "unit-test", "bare", pipeline_filename=save(tmp_path, "bare.hpl", pipeline(SOURCE)))
    (tmp_path / "datasets/Out.csv").write_text("key,amount\n,1\nb,2.5\n")
    names = {
        f"{each}_field": each
        for each in ["pipeline_name", "unit_test_name", "data_set_name", "transform_name", "error", "comment"]
    }
    tests = transform("Tests", "ExecuteTests", type_to_execute="UNIT_TEST", test_name_input_field="test", **names)

    *passed, failed = run(pipeline(tests), home=tmp_path).rows("Tests")
    assert passed == [
        ("tested", "good", "Out", "Out", False, "Test passed successfully against golden data set"),
        ("tested", "good", None, None, False, "Unit test was successfully executed."),
    ]
    assert failed[:5] == ("tested", "unsorted", "Out", "Out", True)
    assert "x is [2.5] but should be [1.0]" in failed[5]
    lost, bare = run(pipeline(grid("Names", ["test"], [["lost"], ["bare"]]), tests), home=tmp_path).rows("Tests")
    assert bare[4:] == (False, "No transform output result data found to validate against")
    assert lost[:5] == (None, "lost", None, None, True)
    assert "lost.hpl" in lost[5]


def test_the_transform_is_refused_beforehand_if_one_of_its_tests_needs_java(tmp_path):
    save_metadata(tmp_path, "unit-test", "unit", pipeline_filename=save(tmp_path, "tested.hpl", pipeline(SOURCE, OUT)))
    with pytest.raises(UnsupportedError, match=r"tested\.hpl cannot run"):
        prepare(pipeline(transform("Tests", "ExecuteTests")), home=tmp_path)
