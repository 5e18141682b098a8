from engine.masking import MASK
from jobs import limits
from jobs.models import JobDataset
from tests.engine.connectors.databases.fixtures import postgresql  # noqa: F401
from tests.engine.support import OUT, START, action, dummy, grid, pipeline, save, save_metadata, transform, workflow
from tests.jobs.lineage.support import call, insert, query, read, script, write
from tests.servers.web import answer, web_server


def test_nested_runs_give_real_names_and_counts_without_headers(run, home, api, admin_client):
    job = run("all.hwf")
    [stamped] = (f"out/{file.name}" for file in (home / "out").iterdir())
    assert job.touched == {
        ("Script", "wrote", "dwh:orders"): None,
        ("Read", "read", "in.csv"): 3,
        ("Insert", "wrote", "dwh:orders"): 3,
        ("Query", "read", "dwh:orders"): 1,
        ("Write", "wrote", stamped): 1,
    }
    listed = api.get(f"/api/jobs/{job.pk}/datasets/").json()["results"]
    assert {(each["file"], each["rows"]) for each in listed if each["step"] == "Insert"} == {("load.hpl", 3)}
    assert stamped in admin_client.get(f"/jobs/{job.pk}/").text
    job.delete()
    assert not JobDataset.objects.exists()


def test_a_failed_job_keeps_what_it_touched_and_nothing_that_never_ran(run, home):
    save(home, "copy.hpl", pipeline(read("in.csv", "id", "size"), write("copy")))
    steps = (call("copy.hpl"), script("DELETE FROM missing"), call("report.hpl"))
    save(home, "fails.hwf", workflow(START, *steps))
    job = run("fails.hwf")
    assert (job.status, job.touched) == ("failed", {("Read", "read", "in.csv"): 3, ("Write", "wrote", "copy.csv"): 3})


def test_no_count_is_claimed_for_one_of_several_files_and_their_number_is_bounded(run, home, monkeypatch):
    save(home, "split.hpl", pipeline(read("in.csv", "id", "size"), write("part", splitevery=2)))
    parts = {key: rows for key, rows in run("split.hpl").touched.items() if key[0] == "Write"}
    assert {name for _, _, name in parts} == {file.name for file in home.glob("part*")}
    assert len(parts) > 2 and set(parts.values()) == {None}
    monkeypatch.setattr(limits, "STEP_DATASETS", 2)
    job = run("split.hpl")
    assert (len(job.touched), job.datasets_omitted) == (3, True)


def test_a_row_that_takes_two_hops_counts_once_and_runs_add_up(run, home):
    source = read("in.csv", "id", "size") | {"distribute": False}
    save(home, "twice.hpl", pipeline(source, OUT, dummy("Other"), hops=[("Read", "Out"), ("Read", "Other")]))
    save(home, "twice.hwf", workflow(START, call("twice.hpl"), call("twice.hpl") | {"name": "Again"}))
    assert run("twice.hwf").touched == {("Read", "read", "in.csv"): 6}


def test_tables_are_those_of_the_launch_and_a_join_has_no_count(run, home):
    create = script("CREATE TABLE a (id TEXT); CREATE TABLE b (id TEXT); CREATE TABLE c (id TEXT)")
    save(home, "create.hwf", workflow(START, create))
    save(home, "join.hpl", pipeline(query("SELECT * FROM a JOIN ${T} USING (id)"), OUT, parameters={"T": "b"}))
    assert len(run("create.hwf").touched) == 3
    assert run("join.hpl", T="c").touched == {("Query", "read", "dwh:a"): None, ("Query", "read", "dwh:c"): None}


def test_postgresql_shows_the_table_that_copy_loads_and_no_catalog(run, home, postgresql):  # noqa: F811
    postgresql.sql("CREATE TABLE loaded (id text, size text)")
    save_metadata(home, "rdbms", "dwh", rdbms={"POSTGRESQL": postgresql.stored})
    (home / "many.csv").write_text("id,size\n" + "1,2\n" * 300)
    save(home, "copy.hpl", pipeline(read("many.csv", "id", "size"), insert("Loaded")))
    assert run("copy.hpl").touched == {("Read", "read", "many.csv"): 300, ("Insert", "wrote", "dwh:loaded"): 300}


def test_rows_that_were_rolled_back_are_not_counted(run, home):
    run("all.hwf")
    save_metadata(
        home, "workflow-run-configuration", "whole", engineRunConfiguration={"Local": {"transactional": True}}
    )
    save(home, "undone.hwf", workflow(START, call("load.hpl"), action("Give up", "ABORT")))
    assert run("undone.hwf").touched["Insert", "wrote", "dwh:orders"] == 3
    assert run("undone.hwf", run_configuration="whole").touched["Insert", "wrote", "dwh:orders"] is None


def test_a_statement_for_each_row_is_read_once(run, home, monkeypatch):
    run("all.hwf")
    monkeypatch.setattr(limits, "JOB_SQL_CHARACTERS", 200)
    statements = [[f"INSERT INTO orders VALUES ({number}, 'x{number}')"] for number in range(20)]
    each = transform("Each", "ExecSqlRow", connection="dwh", sql_field="sql", commit=100)
    save(home, "each.hpl", pipeline(grid("SQL", ["sql"], [*statements, ["CREATE TABLE late (id TEXT)"]]), each))
    job = run("each.hpl")
    assert ({name for _, _, name in job.touched}, job.datasets_omitted) == ({"dwh:orders", "dwh:late"}, False)


def test_a_moved_file_and_a_url_are_recorded_without_secrets(run, home):
    with web_server() as server:
        server.answers = [answer("id\n1\n")]
        url = server.url.replace("//", "//ann:pw@") + "/feed/tiger-42?key=abc"
        fetch = action("Fetch", "HTTP", url=url, targetfilename="${PROJECT_HOME}/got.csv")
        moved = {"source_filefolder": "${PROJECT_HOME}/got.csv", "destination_filefolder": "${PROJECT_HOME}/tiger-42"}
        move = action("Move", "MOVE_FILES", destination_is_a_file=True, fields={"field": moved})
        save(home, "get.hwf", workflow(START, fetch, move))
        job = run("get.hwf", secrets=["tiger-42"])
    assert set(job.touched) == {
        ("Fetch", "read", f"{server.url}/feed/{MASK}"),
        ("Fetch", "wrote", "got.csv"),
        ("Move", "read", "got.csv"),
        ("Move", "wrote", MASK),
    }
    assert not any(word in str(list(job.datasets.values())) for word in ("tiger", "pw@", "abc"))
