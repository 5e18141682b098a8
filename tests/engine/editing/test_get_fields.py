import sqlite3
from contextlib import closing

import openpyxl
import polars as pl
import pytest

from engine.definitions.parsing import parse_definition
from engine.definitions.project import load_project, project_at
from engine.definitions.source import DefinitionSource
from engine.editing.form_rows import suggested_rows
from engine.errors import HopError
from engine.formats.samples import field_for
from engine.runtime.context import RunContext
from engine.values.convert import convert_value
from engine.values.types import HopType
from tests.engine.support import START, action, dummy, grid, pipeline, save, save_metadata, transform, workflow


@pytest.fixture
def get(tmp_path):
    def rows(definition, path, *columns, pinned=None):
        context = RunContext(
            load_project(project_at(tmp_path), source=DefinitionSource(tmp_path, pinned)), only_checks=True
        )
        found = suggested_rows(parse_definition(definition.encode()), context, "Step", path)["rows"]
        return [" ".join(row[column] for column in columns) for row in found]

    return rows


@pytest.mark.parametrize(
    ("texts", "wanted"),
    [
        ("1 -20 20240101", "Integer"),
        ("1.25 300.125", "Number"),
        ("1,25 3,50", "Number"),
        ("0.12345678901234567890123", "BigNumber"),
        ("31/01/2024 01/02/2024", "Date"),
        ("2024-01-31T10:00:00", "Date"),
        ("Y N", "Boolean"),
        ("007 12", "String"),
        ("+31", "String"),
        ("1,234 12", "String"),
        ("01/02/2024 03/04/2024", "String"),
        ("2024-02-30", "String"),
        ("12345678901234567890", "String"),
        ("", "String"),
    ],
)
def test_a_column_gets_a_type_only_if_its_values_come_out_as_they_went_in(texts, wanted):
    field = field_for(texts.split(" "))
    assert field.type.value == wanted
    for text in texts.split():
        value = convert_value(text, field.but(type=HopType.STRING), field.type)
        assert convert_value(value, field, HopType.STRING) == text


def test_a_csv_file_as_users_save_it(get, tmp_path):
    (tmp_path / "a.csv").write_text('id\t note\tID\t\r\n1\t"two\r\nlines"\t2.5\tx\r\n\r\n', "utf-16", newline="")
    step = transform("Step", "CSVInput", filename="${PROJECT_HOME}/a.csv", separator="$[09]", header="Y")
    assert get(pipeline(step), "fields", "name", "type") == [
        "id INTEGER",
        "note STRING",
        "ID_1 NUMBER",
        "field_4 STRING",
    ]
    (tmp_path / "a.csv").write_text("Müller", "latin-1")
    with pytest.raises(HopError, match="is not in the encoding utf-8"):
        get(pipeline(step), "fields")
    with pytest.raises(HopError, match=r"No file is found at /no/such\.csv"):
        get(pipeline(step | {"filename": "/no/such.csv"}), "fields")


def test_a_commits_file_that_is_not_in_the_home_yet(get, tmp_path):
    (checkout := tmp_path / "checkout").mkdir()
    (checkout / "a.csv").write_text("id\n")
    step = transform("Step", "CSVInput", filename="${PROJECT_HOME}/a.csv", header="Y")
    assert get(pipeline(step), "fields", "name", pinned=checkout) == ["id"]


def test_other_kinds_of_file(get, tmp_path):
    (tmp_path / "a.txt").write_text("1;x\n")
    (tmp_path / "a.json").write_text('{"rows": [{"n": 1, "a b": {"n": "x"}}]}')
    pl.DataFrame({"n": [1], "list": [[1]]}).write_parquet(tmp_path / "a.parquet")
    book = openpyxl.Workbook()
    for row in (["n", "x"], [1, "a"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")

    def fields(type, extension, *more, **tags):
        file = {"name": "${PROJECT_HOME}", "filemask": f".*{extension}"}
        return get(pipeline(transform("Step", type, file=file, **tags)), "fields", "name", "type", *more)

    assert fields("TextFileInput2", "txt") == ["field_1 INTEGER", "field_2 STRING"]
    assert fields("ExcelInput", "xlsx", header="Y") == ["n NUMBER", "x STRING"]
    assert fields("JsonInput", "json", "path") == ["n INTEGER $.rows[*].n", "n_1 STRING $.rows[*]['a b'].n"]
    assert fields("ParquetFileInput", "", metadata_filename="${PROJECT_HOME}/a.parquet") == ["n INTEGER"]


def test_each_list_gets_the_fields_of_its_own_hop(get):
    steps = grid("Names", ["key", "n:Integer"], []), grid("Main", ["id"], [])
    lookup = transform("Step", "StreamLookup", **{"from": "Names"})
    definition = pipeline(*steps, lookup, hops=[("Names", "Step"), ("Main", "Step")])
    assert get(definition, "keys", "field") == ["id"]
    assert get(definition, "values", "name", "type") == ["key STRING", "n INTEGER"]
    with pytest.raises(HopError, match="No hop brings fields here"):
        get(pipeline(transform("Step", "SortRows")), "keys")


def test_a_database_tells_the_fields_of_a_query_and_of_what_follows_it(get, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.execute("create table orders (id integer, name text)")
    save_metadata(tmp_path, "rdbms", "shop", rdbms={"SQLITE": {"databaseName": str(tmp_path / "shop.db")}})
    query = transform("Step", "TableInput", connection="shop", sql="select * from orders")
    assert get(pipeline(query), "fields", "name") == ["id", "name"]
    lookup = transform("Step", "DBLookup", connection="shop", lookup={"table": "orders"})
    assert get(pipeline(lookup), "values", "column") == ["id", "name"]
    written = pipeline(query | {"name": "Query"}, dummy("Between"), transform("Step", "TableOutput"))
    assert get(written, "fields", "column", "field") == ["id id", "name name"]
    with pytest.raises(HopError, match=r"not known before a run\. 'Query': .*no such table"):
        get(written.replace("orders", "gone"), "fields")


def test_the_pipeline_action_gets_the_files_parameters(get, tmp_path):
    called = save(tmp_path, "called.hpl", pipeline(dummy("Nothing"), parameters={"DAY": "3"}))
    assert get(workflow(START, action("Step", "PIPELINE", filename=called)), "parameters", "name") == ["DAY"]
