import json

import pytest

from engine.analysis.lineage import lineage_of
from engine.definitions.project import load_project, project_at
from engine.locations import LocalLocation
from engine.runtime.context import RunContext
from hopcontrol.command import main
from tests.engine.support import (
    FROM_RESULT,
    START,
    TO_RESULT,
    action,
    dummy,
    grid,
    pipeline,
    save,
    save_metadata,
    transform,
    workflow,
)


def fields(*names):
    return {"field": [{"name": name, "type": "String"} for name in names]}


def read(name, *columns):
    return transform(f"Read {name}", "CSVInput", filename=f"${{PROJECT_HOME}}/{name}", fields=fields(*columns))


def write(name, *columns):
    file = {"name": f"${{PROJECT_HOME}}/{name}", "extention": ""}
    return transform(f"Write {name}", "TextFileOutput", file=file, fields=fields(*columns))


def query(sql):
    return transform("Query", "TableInput", connection="dwh", sql=sql)


def rename(old, new):
    return transform("Rename", "SelectValues", fields={"field": {"name": old, "rename": new}})


def keep_filled(field):
    return transform("Filter", "FilterRows", compare={"condition": {"leftvalue": field, "function": "IS NOT NULL"}})


@pytest.fixture
def lineage(tmp_path, capsys):
    save_metadata(tmp_path, "rdbms", "dwh", rdbms={"POSTGRESQL": {"hostname": "localhost", "databaseName": "dwh"}})

    def edges(**files):
        for name, definition in files.items():
            save(tmp_path, f"{name}.{'hpl' if definition.startswith('<pipeline') else 'hwf'}", definition)
        assert main(["lineage", str(tmp_path), "--json"]) == 0
        printed = capsys.readouterr()
        edges.gaps = printed.err.splitlines()
        found = json.loads(printed.out)["edges"]
        return sorted(
            (edge["file"], *edge["from"].values(), *edge["to"].values()) for edge in found if edge["to"]["column"]
        ), {
            (edge["file"], edge["from"]["dataset"], edge["to"]["dataset"]) for edge in found if not edge["to"]["column"]
        }

    return edges


def test_a_column_is_followed_through_a_rename_and_a_dropped_one_is_not(lineage):
    load = pipeline(read("in.csv", "id", "secret"), rename("id", "key"), write("out.csv"))
    assert lineage(load=load) == ([("load.hpl", "in.csv", "id", "out.csv", "key")], set())


def test_a_column_that_only_picks_rows_links_the_datasets_as_wholes(lineage):
    load = pipeline(read("in.csv", "id", "status"), keep_filled("status"), write("out.csv", "id"))
    assert lineage(load=load) == ([("load.hpl", "in.csv", "id", "out.csv", "id")], {("load.hpl", "in.csv", "out.csv")})


def test_a_filter_on_another_branch_has_no_part_in_it(lineage):
    steps = read("in.csv", "id", "status"), keep_filled("status"), write("out.csv", "id")
    load = pipeline(*steps, hops=[("Read in.csv", "Filter"), ("Read in.csv", "Write out.csv")])
    assert lineage(load=load) == ([("load.hpl", "in.csv", "id", "out.csv", "id")], set())


def test_unknown_columns_link_wholes_unless_they_are_named_later(lineage):
    everything = query("SELECT * FROM orders")
    files = {
        "all": pipeline(everything, write("all.csv")),
        "one": pipeline(everything, rename("id", "n"), write("one.csv")),
    }
    assert lineage(**files) == (
        [("one.hpl", "dwh:orders", "id", "one.csv", "n")],
        {("all.hpl", "dwh:orders", "all.csv")},
    )


def test_a_column_has_one_spelling_across_files(lineage):
    first = pipeline(read("in.csv", "Id"), write("mid.csv"))
    columns, _ = lineage(a=first, b=pipeline(read("mid.csv", "ID"), write("out.csv")))
    assert columns == [("a.hpl", "in.csv", "Id", "mid.csv", "Id"), ("b.hpl", "mid.csv", "Id", "out.csv", "ID")]


def test_rows_are_followed_into_a_mapping_and_back(lineage):
    mapped = pipeline(
        transform("In", "MappingInput"), rename("id", "key"), write("log.csv"), transform("Out", "MappingOutput")
    )
    caller = pipeline(
        read("in.csv", "id"), transform("Map", "SimpleMapping", filename="${PROJECT_HOME}/mapped.hpl"), write("out.csv")
    )
    assert lineage(caller=caller, mapped=mapped) == (
        [("caller.hpl", "in.csv", "id", "out.csv", "key"), ("mapped.hpl", "in.csv", "id", "log.csv", "key")],
        set(),
    )


def call(name, **parameters):
    listed = {"parameter": [{"name": key, "value": value} for key, value in parameters.items()]}
    return action(f"{name} {parameters}", "PIPELINE", filename=f"${{PROJECT_HOME}}/{name}.hpl", parameters=listed)


def test_the_rows_of_a_result_pass_other_actions_on_their_way(lineage):
    note = action("Note", "WRITE_TO_FILE", filename="${PROJECT_HOME}/note.txt")
    found = lineage(
        give=pipeline(read("in.csv", "id"), TO_RESULT),
        take=pipeline(FROM_RESULT | {"fields": fields("id")}, write("out.csv")),
        flow=workflow(START, call("give"), note, call("take")),
    )
    assert found == ([("take.hpl", "in.csv", "id", "out.csv", "id")], set())


def test_a_caller_names_the_dataset_of_a_parameter(lineage):
    copy = pipeline(read("${NAME}.csv", "id"), write("out.csv"), parameters={"NAME": ""})
    assert lineage(copy=copy)[0] == [("copy.hpl", "${NAME}.csv", "id", "out.csv", "id")]
    columns, _ = lineage(flow=workflow(START, call("copy", NAME="a"), call("copy", NAME="b")))
    assert columns == [("copy.hpl", name, "id", "out.csv", "id") for name in ("a.csv", "b.csv")]


def test_an_action_has_edges_too(lineage):
    fill = action("Fill", "SQL", connection="dwh", sql="INSERT INTO totals (total) SELECT sum(amount) FROM orders")
    assert lineage(flow=workflow(START, fill))[0] == [("flow.hwf", "dwh:orders", "amount", "dwh:totals", "total")]


def test_a_folder_is_linked_to_the_files_in_it(lineage):
    pair = {"source_filefolder": "${PROJECT_HOME}/inbox", "destination_filefolder": "${PROJECT_HOME}/work"}
    fetch = workflow(START, action("Copy", "COPY_FILES", fields={"field": pair}))
    _, wholes = lineage(
        fetch=fetch, load=pipeline(read("work/a.csv", "id"), dummy("End")), other=pipeline(read("works/a.csv", "id"))
    )
    assert wholes == {("fetch.hwf", "inbox", "work/*"), ("load.hpl", "work/*", "work/a.csv")}


def test_what_cannot_be_followed_is_named_and_the_rest_is_kept(lineage):
    java = pipeline(read("in.csv", "id"), transform("Mine", "UserDefinedJavaClass"), write("out.csv", "x"))
    assert lineage(java=java, cut="<pipeline>") == ([], {("java.hpl", "in.csv", "out.csv")})
    broken, unsupported = lineage.gaps
    assert broken.startswith("Not followed: cut.hpl: is not well-formed XML")
    assert unsupported == "Not followed: java.hpl: transform 'Mine': the type 'UserDefinedJavaClass' is not supported"


def test_workflows_that_each_call_the_next_twice_come_to_an_end(lineage, monkeypatch):
    monkeypatch.setattr("engine.analysis.streams.MAX_CALLS", 5)
    files = {
        f"w{n}": workflow(
            START, *(action(name, "WORKFLOW", filename=f"${{PROJECT_HOME}}/w{(n + 1) % 30}.hwf") for name in "ab")
        )
        for n in range(30)
    }
    assert lineage(**files, load=pipeline(read("in.csv", "id"), write("out.csv")))[0] == [
        ("load.hpl", "in.csv", "id", "out.csv", "id")
    ]


def test_a_write_from_nothing_and_a_read_to_nowhere_are_known_too(tmp_path):
    steps = read("in.csv", "id"), grid("Rows", ["n"], []), write("out.csv")
    save(tmp_path, "load.hpl", pipeline(*steps, hops=[("Rows", "Write out.csv")]))
    found = lineage_of([LocalLocation(tmp_path / "load.hpl")], RunContext(load_project(project_at(tmp_path))))
    assert not found.edges
    assert [(str(each.column.dataset), each.column.name, each.writes) for each in found.accesses] == [
        ("in.csv", "*", False),
        ("in.csv", "id", False),
        ("out.csv", "*", True),
        ("out.csv", "n", True),
    ]


def test_people_get_each_written_dataset_with_what_feeds_it(tmp_path, capsys):
    save(tmp_path, "load.hpl", pipeline(read("in.csv", "id", "status"), keep_filled("status"), write("out.csv", "id")))
    main(["lineage", str(tmp_path)])
    lines = ["out.csv, in load.hpl", "  (as a whole) <- in.csv", "  id <- in.csv [id]"]
    assert capsys.readouterr().out.splitlines() == lines
