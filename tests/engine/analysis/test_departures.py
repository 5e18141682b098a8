import json
from pathlib import Path

import pytest

from engine.analysis.departures import departures_by_subject, page
from engine.connectors.databases.kinds import DATABASES
from engine.connectors.databases.settings import METADATA_KEY
from engine.definitions.options import DEFINITION, INPUT, MASK, PATH
from engine.runtime.plugin_ids import known_types
from hopcontrol.command import main
from tests.engine.support import START, action, dummy, pipeline, save_metadata, transform, workflow

ROWS = dummy("Rows")
OF_NO_STEP = ("Any run", "The /hop/* servlets and Remote runs")


@pytest.fixture
def touching(tmp_path, capsys):
    def checked(definition, name="one.hpl"):
        (tmp_path / name).write_text(definition)
        main(["check", str(tmp_path / name), "--departures", "--json"])
        [file] = json.loads(capsys.readouterr().out)["files"]
        return {each["where"]: each["steps"] for each in file["departures"]}

    return checked


def test_the_manual_has_the_page():
    written = (Path(__file__).parents[3] / "docs/departures.md").read_text()
    assert written == page(), "Run: python -m engine.analysis.departures > docs/departures.md"


def test_each_departure_names_real_types_or_kinds_of_option():
    for subject, departures in departures_by_subject().items():
        for each in departures:
            assert bool(each.transforms or each.actions or each.options) == (subject not in OF_NO_STEP), each
            assert set(each.transforms) <= set(known_types("transform")), each
            assert set(each.actions) <= set(known_types("action")), each
            assert set(each.options) <= {DEFINITION, INPUT, MASK, PATH, METADATA_KEY}, each
            assert all(map(DATABASES.find, each.databases)), each


def test_a_step_is_touched_by_its_type_in_any_letter_case_unless_it_never_runs(touching):
    steps = transform("A", "sortrows"), transform("B", "SortRows"), transform("Off", "CloneRow")
    hops = [("Rows", "A"), ("A", "B"), ("B", "Off", False)]
    assert touching(pipeline(ROWS, *steps, hops=hops)) == {"Sort rows": ["A", "B"]}


def test_an_action_is_not_taken_for_the_transform_of_its_id(touching):
    found = touching(workflow(START, action("Tell", "MAIL")), "one.hwf")
    assert found["Mail with TLS"] == ["Tell"]
    assert "Mail transform" not in found


def test_a_kind_of_option_touches_only_a_step_that_fills_it(touching):
    unset = "A variable that is not set"
    assert unset not in touching(workflow(START, action("Make", "CREATE_FOLDER")), "one.hwf")
    assert touching(workflow(START, action("Make", "CREATE_FOLDER", foldername="out")), "one.hwf")[unset] == ["Make"]


def test_a_databases_departures_touch_its_connections_and_those_of_an_unknown_type(touching, tmp_path):
    save_metadata(tmp_path, "rdbms", "lite", rdbms={"SQLITE": {"databaseName": "a.db"}})
    save_metadata(tmp_path, "rdbms", "dwh", rdbms={"POSTGRESQL": {"hostname": "db"}})
    reads = [transform(name, "TableInput", connection=name, sql="select 1") for name in ("lite", "dwh", "missing")]
    found = touching(pipeline(*reads, hops=[]))
    assert found["SQLite"] == ["lite", "missing"]
    assert found["A PostgreSQL `text` column"] == ["dwh", "missing"]
    assert found["Table and column names"] == ["lite", "dwh", "missing"]


def test_what_cannot_run_or_be_read_has_none(touching):
    assert touching(pipeline(transform("Mine", "UserDefinedJavaClass"))) == {}
    assert touching("<pipeline>") == {}


def test_they_are_listed_only_on_request_and_change_no_exit_status(tmp_path, capsys):
    (tmp_path / "plain.hpl").write_text(pipeline(ROWS, dummy("Out")))
    (tmp_path / "sorts.hpl").write_text(pipeline(ROWS, transform("Order", "SortRows")))
    assert main(["check", str(tmp_path), "--json"]) == 0
    assert list(json.loads(capsys.readouterr().out)["files"][1]) == ["path", "runnable", "problems", "warnings"]

    assert main(["check", str(tmp_path), "--departures"]) == 0
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()][:5] == [
        "ok plain.hpl",
        "ok sorts.hpl",
        "- departure: Sort rows (at 'Order')",
        "In Hop: Reorders ties once it spills to disk, and fails if the sort folder is missing",
        "Here: Keeps the order of ties, and falls back to the system's temporary folder",
    ]


def test_a_file_that_is_no_definition_is_a_bad_argument(tmp_path, capsys):
    (tmp_path / "orders.csv").touch()
    with pytest.raises(SystemExit, match="2"):
        main(["check", str(tmp_path / "orders.csv")])
    assert "is not a folder, nor an .hpl or .hwf file" in capsys.readouterr().err
