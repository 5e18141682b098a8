"""Transactional run configurations, and being stopped."""

import pytest

from engine.values.sizes import BATCH_ROWS
from tests.engine.connectors.databases.fixtures import id_rows, step, table_input
from tests.engine.support import START, action, pipeline, prepare, save_metadata, transform, wait_until, workflow

ENDLESS = {
    "POSTGRESQL": "SELECT pg_sleep(600)",
    **dict.fromkeys(["MYSQL", "MARIADB"], "SELECT sleep(600) FROM (SELECT 1 UNION SELECT 2) t"),
    "SQLITE": "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT count(*) FROM r",
    "DuckDB": "SELECT sum(hash(range)) FROM range(10000000000000)",
}
TRANSACTIONAL = {"run_configuration": "together"}


def make_transactional(database):
    for kind in ("pipeline", "workflow"):
        engine = {"Local": {"transactional": True}}
        save_metadata(database.home, f"{kind}-run-configuration", "together", engineRunConfiguration=engine)
    database.sql("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (0)")


def load(*ids, **options):
    return id_rows(ids), step("Write", "TableOutput", table="t", commit=1, **options)


def test_a_transactional_pipeline_commits_only_if_it_succeeds(any_db):
    make_transactional(any_db)
    any_db.run(*load(1, 2, 2, truncate=True), succeeds=False, **TRANSACTIONAL)
    assert any_db.sql("SELECT id FROM t") == [(0,)]
    any_db.run(*load(1, 2, truncate=True), **TRANSACTIONAL)
    assert any_db.sql("SELECT id FROM t ORDER BY id") == [(1,), (2,)]


def test_a_reader_and_a_writer_share_the_transaction(postgresql):
    make_transactional(postgresql)
    count = 2 * BATCH_ROWS + 1
    steps = table_input(f"SELECT generate_series(1, {count}) AS id"), step("Write", "TableOutput", table="t")
    postgresql.run(*steps, **TRANSACTIONAL)
    assert postgresql.sql("SELECT count(*) FROM t") == [(count + 1,)]


def test_a_workflows_children_see_its_changes_and_fall_with_it(postgresql):
    make_transactional(postgresql)
    (postgresql.home / "load.hpl").write_text(pipeline(*load(2)))
    steps = [
        step("Insert", "SQL", sql="INSERT INTO t VALUES (1)"),
        action("Load", "PIPELINE", filename="${PROJECT_HOME}/load.hpl", run_configuration="local"),
        step("Count", "EVAL_TABLE_CONTENT", tablename="t", success_condition="rows_count_equal", limit=3),
        action("Abort", "ABORT"),
    ]
    assert postgresql.act(*steps, succeeds=False, **TRANSACTIONAL).visited[-1] == "Abort"
    assert postgresql.sql("SELECT id FROM t") == [(0,)]


@pytest.mark.parametrize("kind", ["postgresql", "duckdb"])
def test_a_spoiled_transaction_is_not_reported_as_committed(request, kind):
    database = request.getfixturevalue(kind)
    make_transactional(database)
    steps = step("Insert", "SQL", sql="INSERT INTO t VALUES (1); INSERT INTO t VALUES (1)"), action("Fine", "SUCCESS")
    hops = [("Start", "Insert", "always"), ("Insert", "Fine", "failure")]
    assert "The commit failed" in database.act(*steps, hops=hops, succeeds=False, **TRANSACTIONAL).result.reason


def test_a_stopped_transactional_workflow_is_rolled_back(postgresql):
    make_transactional(postgresql)
    steps = step("Insert", "SQL", sql="INSERT INTO t VALUES (1)"), step("Wait", "SQL", sql=ENDLESS["POSTGRESQL"])
    execution = prepare(workflow(START, *steps), home=postgresql.home, **TRANSACTIONAL).execution
    execution.start()
    wait_until(lambda: postgresql.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))
    execution.stop()
    assert execution.wait(30).stopped
    assert postgresql.sql("SELECT id FROM t") == [(0,)]


def test_a_stop_breaks_off_a_running_query(any_db):
    execution = prepare(pipeline(table_input(ENDLESS[any_db.type])), home=any_db.home).execution
    execution.start()
    assert execution.wait(0.3) is None
    execution.stop()
    result = execution.wait(30)
    assert (result.stopped, result.errors) == (True, 0)


def test_rows_that_were_written_before_a_stop_are_kept(postgresql):
    postgresql.sql("CREATE TABLE t (id int)")
    rows, _ = load(1, 2)
    write = step("Write", "TableOutput", table="t", commit=100, use_batch=False)
    postgresql.run(rows, write, transform("Abort", "Abort", abort_option="ABORT_WITH_ERROR"), succeeds=False)
    assert postgresql.sql("SELECT count(*) FROM t") == [(2,)]
