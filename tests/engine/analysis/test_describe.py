import json
import sqlite3
from contextlib import closing

import pytest

from hopcontrol.command import main
from tests.engine.support import OUT, START, action, dummy, grid, pipeline, save, save_metadata, transform, workflow

PEOPLE = grid("People", ["name", "age:Integer"], [])
FIELDS = [{"name": "name", "type": "String"}, {"name": "age", "type": "Integer"}]
QUERY = transform("Query", "TableInput", connection="db", sql="SELECT * FROM people")


@pytest.fixture
def describe(tmp_path, capsys):
    save_metadata(tmp_path, "rdbms", "db", rdbms={"SQLITE": {"databaseName": "${PROJECT_HOME}/people.db"}})

    def described(definition, *options, name="main.hpl"):
        save(tmp_path, name, definition)
        assert main(["describe", str(tmp_path / name), *options]) == 0
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in options else printed.splitlines()

    return described


def fields_in(answer):
    return {each["name"]: each["fields"] for each in answer["transforms"]}


def test_every_transform_is_listed_with_its_fields_or_null(describe):
    steps = PEOPLE, OUT, QUERY, dummy("Off"), transform("Java", "UserDefinedJavaClass")
    answer = describe(pipeline(*steps, hops=[("People", "Out"), ("People", "Off", False)]), "--json")
    assert fields_in(answer) == {"People": FIELDS, "Out": FIELDS, "Query": None, "Off": None, "Java": None}


def test_names_without_types_are_shown_only_to_people(describe):
    definition = pipeline(QUERY, transform("Pick", "SelectValues", fields={"field": {"name": "age"}}))
    assert fields_in(describe(definition, "--json"))["Pick"] is None
    assert describe(definition) == [
        "Query (TableInput)",
        "  reads db:people",
        "  - (fields unknown)",
        "Pick (SelectValues)",
        "  - age  (type unknown)",
    ]


def test_the_database_is_asked_only_on_request(describe, tmp_path):
    with closing(sqlite3.connect(tmp_path / "people.db")) as database:
        database.execute("CREATE TABLE people (name TEXT, age INTEGER)")
    assert fields_in(describe(pipeline(QUERY, OUT), "--json")) == {"Query": None, "Out": None}
    assert fields_in(describe(pipeline(QUERY, OUT), "--json", "--connect")) == {"Query": FIELDS, "Out": FIELDS}


def test_a_query_that_the_database_refuses_says_why(describe, tmp_path):
    (tmp_path / "people.db").touch()
    [query] = describe(pipeline(QUERY), "--json", "--connect")["transforms"]
    assert (query["fields"], query["reads"]) == (None, ["db:people"])
    assert "no such table: people" in query["notes"][0]


def test_an_error_hop_is_listed_with_its_own_fields(describe):
    pick = transform("Pick", "SelectValues", fields={"field": {"name": "age"}})
    handling = {"source_transform": "Pick", "target_transform": "Out", "codes_valuename": "code"}
    assert describe(pipeline(PEOPLE, pick, OUT, errors=[handling]))[3:9] == [
        "Pick (SelectValues)",
        "  - age  Integer",
        "  to Out:",
        "    - name  String",
        "    - age   Integer",
        "    - code  String",
    ]


def test_a_workflow_lists_its_actions(describe, tmp_path):
    load = action("Load", "PIPELINE", filename=save(tmp_path, "load.hpl", pipeline(PEOPLE)))
    note = action("Note", "WRITE_TO_FILE", filename="${PROJECT_HOME}/done.txt")
    lines = ["Start (SPECIAL)", "Load (PIPELINE)", "  runs load.hpl", "Note (WRITE_TO_FILE)", "  writes done.txt"]
    assert describe(workflow(START, load, note), name="main.hwf") == lines
    answer = describe(workflow(START, note), "--json", name="main.hwf")
    assert (answer["transforms"], answer["actions"][1]["writes"]) == ([], ["done.txt"])


def test_names_cannot_steer_the_terminal(describe, tmp_path, capsys):
    definition = pipeline(grid("A\nB", ["größe\x9b2J\u202e"], []), transform("C\rok", "Unknown"))
    assert describe(definition)[:2] == ["A\\nB (DataGrid)", "  - größe\\x9b2J\\u202e  String"]
    main(["check", str(tmp_path)])
    assert "transform 'C\\rok'" in capsys.readouterr().out


def test_a_file_that_cannot_be_read_is_named(tmp_path, capsys):
    assert main(["describe", str(tmp_path / "missing.hpl")]) == 1
    assert capsys.readouterr().err == f"ERROR: {tmp_path}/missing.hpl does not exist\n"
