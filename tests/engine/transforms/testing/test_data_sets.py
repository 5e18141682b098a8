import json

import pytest

from tests.engine.support import grid, pipeline, run, save_metadata, transform

READ = pipeline(transform("Read", "DataSetInput", dataSetName="set"))


@pytest.fixture
def file(tmp_path):
    fields = [{"field_name": name, "field_type": kind} for name, kind in (("s", 2), ("n", 5), ("d", 3))]
    save_metadata(tmp_path, "dataset", "set", base_filename="set.csv", dataset_fields=fields)
    (tmp_path / "datasets").mkdir()
    return tmp_path / "datasets/set.csv"


def write(fields, rows, **options):
    return pipeline(grid("In", fields, rows), transform("Write", "DataSetOutput", dataSetName="set", **options))


def test_columns_go_by_position_and_short_rows_get_nulls(tmp_path, file):
    file.write_bytes('\ufeffx,y,z\r\n"a,""é""\nb",1,19700101-000001.000\r\n\r\n c \r\n'.encode())
    outcome = run(READ, home=tmp_path, properties={"user.timezone": "UTC"})
    assert outcome.rows("Read") == [('a,"é"\nb', 1, 1000), (" c ", None, None)]


@pytest.mark.parametrize(("content", "cause"), [('s\n"open', "unexpected end of data"), ("s,n\na,x", "[x] to Integer")])
def test_a_damaged_file_is_named_with_the_cause(tmp_path, file, content, cause):
    file.write_text(content)
    reason = run(READ, home=tmp_path, succeeds=False).result.reason
    assert str(file) in reason
    assert cause in reason


def test_a_data_set_without_a_file_has_no_rows_yet(tmp_path, file):
    assert run(READ, home=tmp_path).names("Read") == ["s", "n", "d"]


def test_written_rows_read_back_the_same(tmp_path):
    written = run(write(["s", "x:Number"], [['a,"b"', "1.2345"], ["#c ", None]]), home=tmp_path).rows("Write")
    assert (tmp_path / "datasets/set.csv").read_bytes() == b's,x\r\n"a,""b""",1.2345\r\n"#c ",\r\n'
    assert json.loads((tmp_path / "metadata/dataset/set.json").read_text())["base_filename"] == "set.csv"
    assert run(READ, home=tmp_path).rows("Read") == written


def test_a_row_of_one_null_is_not_lost(tmp_path):
    run(write(["n:Integer"], [[None], [1]]), home=tmp_path)
    assert run(READ, home=tmp_path).rows("Read") == [(None,), (1,)]


def test_an_existing_data_set_is_filled_by_name_or_validated(tmp_path, file):
    run(write(["N:Integer", "s"], [[1, "a"]], recreateDataSet=False), home=tmp_path)
    assert file.read_bytes() == b"s,n,d\r\na,1,\r\n"
    refused = run(write(["s"], [["b"]], recreateDataSet=False, validateDataSet=True), home=tmp_path, succeeds=False)
    assert "but the input has (s String)" in refused.result.reason
    assert file.read_bytes() == b"s,n,d\r\na,1,\r\n"


def test_a_project_may_have_a_comma_in_its_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    home = tmp_path / "Acme, Inc"
    run(write(["s"], [["x"]]), home=home)
    assert run(READ, home=home).rows("Read") == [("x",)]


@pytest.mark.parametrize(
    ("bad", "cause"), [("Smith,1,,John", "row 5 has more than 3 values"), ("a,1,never\na,x", "row 5: ")]
)
def test_the_rows_before_a_bad_one_move_on(tmp_path, file, bad, cause):
    file.write_text("s,n,d\n" + "a,1,,\n" * 4 + bad)
    outcome = run(READ, home=tmp_path, succeeds=False)
    assert outcome.rows("Read") == [("a", 1, None)] * 4
    assert cause in outcome.result.reason


def test_a_file_may_have_more_columns_than_its_data_set(tmp_path, file):
    file.write_text("s,n,d,note\na,1,,left out")
    assert run(READ, home=tmp_path).rows("Read") == [("a", 1, None)]


def test_the_detailed_level_names_the_file(tmp_path, file):
    for definition in (write(["s"], [["x"]]), READ):
        assert f"Path: {file}" in run(definition, home=tmp_path, level="Detailed").log


def test_a_folder_with_an_unset_variable_is_not_taken_for_no_rows(tmp_path):
    save_metadata(tmp_path, "dataset", "set", folder_name="${SETS}", base_filename="set.csv")
    assert "SETS" in run(READ, home=tmp_path, succeeds=False).result.reason
