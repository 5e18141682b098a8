"""A statement that gives rows and then works on runs to its end, and its failure fails the run."""

import pytest

from tests.engine.connectors.databases.fixtures import step, table_input
from tests.engine.support import grid
from tests.engine.transforms.database.test_scripts import call

# More rows than are fetched at a time.
MYSQL = """
    CREATE PROCEDURE p (n int) BEGIN
        SELECT a.id FROM digits a, digits b, digits c; SELECT 'more'; DO SLEEP(0.02); {};
    END
"""
POSTGRESQL = """
    CREATE FUNCTION p (n bigint) RETURNS SETOF int LANGUAGE plpgsql AS $$ BEGIN
        RETURN QUERY SELECT generate_series(1, 1000); {};
    END $$
"""
USES = {
    "procedure": lambda sql: call("p", "id IN Integer"),
    "script": lambda sql: step("Run", "ExecSql", sql=sql.format(1)),
    "row script": lambda sql: step("Run", "ExecSqlRow", sql_field="sql"),
    "input": lambda sql: table_input(sql.format(1)),
    "input with a limit": lambda sql: table_input(sql.format(1), limit=1),
    "join": lambda sql: step("Join", "DBJoin", sql=sql.format("?"), rowlimit=1, parameter={"field": [{"name": "id"}]}),
    "action": None,
}


@pytest.fixture(params=["postgresql", "mariadb", "mysql"])
def database(request):
    database = request.getfixturevalue(request.param)
    database.sql(
        "CREATE TABLE done (id int)",
        "CREATE TABLE digits (id int)",
        "INSERT INTO digits VALUES " + ", ".join(f"({digit})" for digit in range(10)),
    )
    return database


def use(database, name, last_statement, **settings):
    is_postgresql = database.type == "POSTGRESQL"
    database.sql((POSTGRESQL if is_postgresql else MYSQL).format(last_statement))
    sql = "SELECT * FROM p({})" if is_postgresql else "CALL p({})"
    if name == "action":
        return database.act(step("SQL", "SQL", sql=sql.format(1)), **settings)
    return database.run(grid("Rows", ["id:Integer", "sql"], [[1, sql.format(1)]]), USES[name](sql), **settings)


@pytest.mark.parametrize("name", USES)
def test_the_work_after_the_rows_is_done(database, name):
    use(database, name, "INSERT INTO done VALUES (n)")
    assert database.sql("SELECT id FROM done") == [(1,)]


@pytest.mark.parametrize("name", USES)
def test_a_failure_after_the_rows_fails_the_run(database, name):
    assert "missing" in use(database, name, "INSERT INTO missing VALUES (n)", succeeds=False).result.reason


@pytest.mark.parametrize("kind", ["postgresql", "sqlite", "duckdb"])
def test_a_limit_does_not_undo_the_change_whose_rows_it_cuts(request, kind):
    database = request.getfixturevalue(kind)
    database.sql("CREATE TABLE t (id int)")
    numbers = "WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 500)"
    outcome = database.run(table_input(f"{numbers} INSERT INTO t SELECT id FROM n RETURNING id", limit=1))
    assert (len(outcome.rows("Read")), database.sql("SELECT count(*) FROM t")) == (1, [(500,)])


@pytest.mark.parametrize("single", [False, True])
def test_a_scripts_query_that_fails_on_a_late_row_fails_the_run(sqlite, single):
    sql = "WITH n (a) AS (VALUES ('1'), ('2'), ('3'), ('{')) SELECT json(a) FROM n"
    outcome = sqlite.run(step("Run", "ExecSql", sql=sql, single_statement=single), succeeds=False)
    assert "malformed JSON" in outcome.result.reason
