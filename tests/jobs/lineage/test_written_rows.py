import pytest

from jobs.models import Occurrence, Schedule, Status
from tests.engine.support import OUT, START, action, grid, pipeline, save, save_metadata, transform, workflow
from tests.jobs.lineage.support import call, insert, read, script, write

SOURCE = read("in.csv", "id", "Größe")


def test_tables_and_files_of_nested_runs_add_up_and_reach_the_occurrence(run, project, make_job, api):
    schedule = Schedule.objects.create(project=project, file="all.hwf", name="Nightly", cron="0 2 * * *")
    job = make_job(Status.RUNNING, file="all.hwf", schedule=schedule, due_at="2026-01-01T02:00Z")
    job.refresh_from_db()
    run("all.hwf", job)
    assert api.get(f"/api/jobs/{job.pk}/").json()["rows_written"] == Occurrence.objects.get().rows_written == 3 + 1


@pytest.mark.parametrize(
    ("steps", "rows"),
    [
        ([SOURCE, OUT], 0),
        ([SOURCE, write("part", splitevery=2)], 3),
        ([SOURCE, write("twice"), insert("orders")], 6),
        ([grid("None", ["id"], []), insert("orders")], 0),
        ([grid("Bad", ["id"], [["1"]]), write("kept"), insert("missing")], 1),
        ([transform("Copy", "ExecSql", connection="dwh", sql="INSERT INTO orders SELECT * FROM orders")], 3),
    ],
)
def test_each_row_that_a_pipeline_writes_counts_once(run, home, steps, rows):
    run("all.hwf")
    save(home, "each.hpl", pipeline(*steps))
    assert run("each.hpl").rows_written == rows


@pytest.mark.parametrize(
    ("step", "rows"),
    [
        (script("UPDATE orders SET id = 'x' WHERE id > '1'; INSERT INTO orders VALUES (1, 2); DELETE FROM orders"), 3),
        (script("DELETE FROM orders"), 0),
        (script("CREATE TABLE copied AS SELECT * FROM orders"), None),
        (action("Program", "SHELL", insertScript=True, script="true"), None),
    ],
)
def test_a_script_has_the_count_of_the_database_and_unseen_work_is_not_zero(run, home, step, rows):
    run("all.hwf")
    save(home, "each.hwf", workflow(START, step))
    assert run("each.hwf").rows_written == rows


def test_rows_that_were_rolled_back_are_left_out(run, home):
    run("all.hwf")
    whole = {"Local": {"transactional": True}}
    save_metadata(home, "workflow-run-configuration", "whole", engineRunConfiguration=whole)
    save(home, "undone.hwf", workflow(START, call("load.hpl"), call("report.hpl"), action("Give up", "ABORT")))
    assert run("undone.hwf", run_configuration="whole").rows_written == 1
    assert run("all.hwf", run_configuration="whole").rows_written == 4
