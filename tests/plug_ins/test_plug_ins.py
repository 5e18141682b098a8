"""Another package adds a transform, an action, a database and a file scheme. A broken one harms nothing else."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from engine.api import HopError, Pipeline
from engine.connectors.databases.checks import try_connection
from engine.definitions.project import load_project, project_at
from engine.locations import locate
from engine.values.sizes import BATCH_ROWS
from hopcontrol.commands import check, describe
from jobs.api.project_serializers import ConnectionSerializer
from jobs.graph.icons import icon_of
from jobs.pages.project_settings import ConnectionForm
from tests.engine.support import OUT, START, action, grid, pipeline, run, save, save_metadata, transform, workflow

WORDS = grid("In", ["word"], [["hey"], ["you"]])
SHOUT = transform("Loud", "shout", in_field="word")


def reading(connection, sql="SELECT 'hey' AS word"):
    return transform("In", "TableInput", connection=connection, sql=sql)


def writing(name):
    return action("Write", "WRITE_TO_FILE", filename=name, content="text")


@pytest.fixture
def home(installed, tmp_path):
    (tmp_path / "project-config.json").write_text("{}")
    for kind in ("POCKET", "LEAVES", "UNFINISHED", "SQLITE"):
        save_metadata(tmp_path, "rdbms", kind, rdbms={kind: {"databaseName": "${PROJECT_HOME}/data.db"}})
    return tmp_path


def verdicts(home, capsys):
    check.main([str(home), "--json"])
    return {file["path"]: file for file in json.loads(capsys.readouterr().out)["files"]}


def described(file, capsys):
    assert describe.main([str(file), "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    return answer["transforms"] or answer["actions"]


def test_the_example_s_four_plug_ins_work_together(home, capsys):
    with closing(sqlite3.connect(home / "data.db")) as database, database:
        database.execute("CREATE TABLE words (word TEXT, n INTEGER)")
        database.execute("CREATE TABLE loud (word TEXT, n INTEGER, shouted TEXT)")
        database.executemany("INSERT INTO words VALUES (?, ?)", ((f"w{n}", n) for n in range(BATCH_ROWS + 1)))
    store = transform("Store", "TableOutput", connection="POCKET", table="loud", commit=0)
    rows = pipeline(reading("POCKET", "SELECT * FROM words"), SHOUT, store)
    folder = action("Folder", "CREATE_FOLDER", foldername="shelf://top/logs")
    stamp = action("Stamp", "STAMP", filename="shelf://top/logs/stamps.txt")
    call = action("Rows", "PIPELINE", filename=save(home, "rows.hpl", rows), wait_until_finished=True)
    save(home, "all.hwf", workflow(START, call, folder, stamp, stamp | {"name": "Again", "text": "again"}))

    assert [(each["problems"], each["warnings"]) for each in verdicts(home, capsys).values()] == [([], [])] * 2
    assert described(home / "all.hwf", capsys)[-1]["writes"] == ["shelf://top/logs/stamps.txt"]
    run(home / "all.hwf")
    with closing(sqlite3.connect(home / "data.db")) as database:
        last = database.execute("SELECT count(*), max(n), shouted FROM loud").fetchone()
    assert last == (BATCH_ROWS + 1, BATCH_ROWS, f"W{BATCH_ROWS}!")
    [file] = locate("shelf://top/logs").children()
    assert file.read_bytes() == (home / "shelves/top/logs/stamps.txt").read_bytes() == b"done\nagain\n"


def test_a_plug_in_describes_itself_or_is_unknown_and_runs(home, capsys):
    save(home, "rows.hpl", pipeline(WORDS, SHOUT, transform("Twice", "Undescribed"), OUT))
    fields = [
        step["fields"] and [each["name"] for each in step["fields"]] for step in described(home / "rows.hpl", capsys)
    ]
    assert fields == [["word"], ["word", "shouted"], None, None]
    assert verdicts(home, capsys)["rows.hpl"]["runnable"]
    assert run(home / "rows.hpl").rows("Out") == [("hey", "HEY!")] * 2 + [("you", "YOU!")] * 2


def test_a_generic_connection_finds_a_plug_in_by_its_url(home):
    sqlite3.connect(home / "data.db").close()
    save_metadata(home, "rdbms", "Any", rdbms={"GENERIC": {"manualUrl": f"jdbc:pocket://localhost/{home}/data.db"}})
    assert try_connection("Any", load_project(project_at(home))) == f"Pocket {sqlite3.sqlite_version}"


def test_the_python_api_takes_a_plug_in_s_class(home):
    from hop_example.shout import Shout, ShoutOptions

    save(home, "rows.hpl", pipeline(WORDS, OUT))
    built = Pipeline.load(home / "rows.hpl")
    built.add("Loud", Shout, ShoutOptions(source="word"))
    built.hop("Out", "Loud")
    assert built.preview("Loud").frame()["shouted"].to_list() == ["HEY!", "YOU!"]


def test_the_pages_offer_plug_ins_without_loading_them(installed):
    assert ("POCKET", "Pocket") in ConnectionForm().fields["type"].choices
    assert ConnectionSerializer(data={"name": "Any", "type": "POCKET"}).is_valid()
    assert not ConnectionSerializer(data={"name": "Any", "type": "NONE"}).is_valid()
    assert icon_of("Shout") == icon_of("stamp") != icon_of("NoSuchType")
    assert "hop_example" not in sys.modules


def with_type(name):
    return pipeline(WORDS, transform("It", name))


BROKEN = {
    "absent.hpl": (with_type("Absent"), "'Absent' (hop_faulty.absent:Absent of hop-faulty 0.1) cannot be loaded: Mod"),
    "leaves.hpl": (with_type("Leaves"), "cannot be loaded: SystemExit: No licence"),
    "stranger.hpl": (with_type("Stranger"), "cannot be loaded: it is no subclass of Transform"),
    "untitled.hpl": (with_type("Untitled"), "cannot be loaded: it lacks title"),
    "refusals.hpl": (with_type("BadRefusals"), "failed: AttributeError"),
    "options.hpl": (with_type("BadOptions"), "failed: TypeError"),
    "twins.hpl": (with_type("Twin"), "claim the same name"),
    "action.hwf": (workflow(START, action("It", "Leaves")), "SystemExit: No licence"),
    "database.hpl": (pipeline(reading("LEAVES"), OUT), "SystemExit: No licence"),
    "unfinished.hpl": (pipeline(reading("UNFINISHED"), OUT), "it lacks connect, number_type, other_types, text_type"),
    "scheme.hwf": (workflow(START, writing("leaves://server/file")), "SystemExit: No licence"),
}


def reason_of(file):
    try:
        return run(file, succeeds=False).result.reason
    except HopError as refusal:
        return str(refusal)


def test_a_broken_plug_in_is_named_and_stops_only_the_files_that_use_it(home, capsys):
    for name, (definition, _) in BROKEN.items():
        save(home, name, definition)
    save(home, "sound.hpl", pipeline(WORDS, SHOUT))
    found = verdicts(home, capsys)
    for name, (_, cause) in BROKEN.items():
        [problem] = found[name]["problems"]
        for text in (problem, reason_of(home / name)):
            assert cause in text and "of hop-faulty 0.1" in text, name
        assert described(home / name, capsys)
    assert "No licence" in str(described(home / "leaves.hpl", capsys)[1]["notes"])
    assert found["sound.hpl"] == {"path": "sound.hpl", "runnable": True, "problems": [], "warnings": []}
    assert len(run(home / "sound.hpl").rows("Loud")) == 2


def test_a_plug_in_that_exits_while_it_runs_only_fails_its_run(home, capsys):
    save(home, "late.hpl", with_type("LeavesLater"))
    save(home, "late.hwf", workflow(START, action("It", "LeavesLater")))
    assert len(verdicts(home, capsys)) == 2
    assert reason_of(home / "late.hpl") == "Transform 'It': SystemExit: Too late"
    assert reason_of(home / "late.hwf") == "Action 'It': SystemExit: Too late"


def test_our_own_names_stay_ours_and_the_check_says_so(home, capsys):
    save(home, "rows.hpl", pipeline(reading("SQLITE"), OUT))
    save(home, "file.hwf", workflow(START, writing(f"file://{home}/out.txt")))
    warnings = [warning for each in verdicts(home, capsys).values() for warning in each["warnings"]]
    assert [warning.partition("is not used, since ")[2] for warning in warnings] == [
        f"Hop Control has a '{name}' of its own" for name in ("file", "SQLITE", "Dummy")
    ]
    assert run(home / "rows.hpl").rows("Out") == [("hey",)]
    assert run(home / "file.hwf") and (home / "out.txt").read_text() == "text"


OWN_TYPES_THEN_A_PLUG_IN = """
import sys
sys.path.append(sys.argv[1])
from engine.type_registry import installed_plug_ins
from jobs.process.warm import import_common_types
from hopcontrol.commands.run import main

import_common_types()
for file in sys.argv[2:]:
    status = main(["--file", file, "--level", "Nothing"])
    print(status, installed_plug_ins.cache_info().misses, *(name for name in sys.modules if name.startswith("hop_")))
"""


def test_neither_the_warm_process_nor_a_run_of_our_own_types_even_looks_for_plug_ins(home, site):
    save(home, "own.hpl", pipeline(reading("SQLITE"), OUT))
    save(home, "added.hpl", pipeline(WORDS, SHOUT))
    program = [sys.executable, "-c", OWN_TYPES_THEN_A_PLUG_IN, site, home / "own.hpl", home / "added.hpl"]
    done = subprocess.run(program, capture_output=True, text=True, timeout=60)
    assert done.stdout.splitlines() == ["0 0", "0 1 hop_example hop_example.shout"], done.stderr
