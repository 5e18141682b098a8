"""Values stay right whatever a server is set to, and whichever of its sessions a pool lends."""

from contextlib import closing

import pytest

from tests.engine.connectors.databases.fixtures import id_rows, step, table_input
from tests.engine.support import grid

IN_OTHER = {"EXTRA_OPTION_POSTGRESQL.currentSchema": "Other, public"}


@pytest.fixture
def pooled(pgbouncer):
    """Two tables named t, and a pool with three sessions that it lends in turn."""
    pgbouncer.sql(
        "CREATE SCHEMA other; CREATE TABLE other.t (id int); INSERT INTO other.t VALUES (1);"
        "CREATE TABLE t (id int); INSERT INTO t VALUES (-1)"
    )
    clients = [pgbouncer.server.connect(pgbouncer.stored["databaseName"]) for _ in range(3)]
    for client in clients:
        client.execute("BEGIN; SELECT 1")
    for client in clients:
        with closing(client):
            client.execute("COMMIT")
    return pgbouncer


def settings_left_in(pool):
    with pool.server.connect(pool.stored["databaseName"]) as client:
        sql = "SELECT current_schema, current_setting('default_transaction_read_only')"
        return {client.execute(sql, prepare=False).fetchone() for _ in range(6)}


@pytest.mark.parametrize("attributes", [IN_OTHER, {"SQL_CONNECT": "SET search_path TO other; SELECT 1"}])
def test_a_schema_holds_behind_a_pool_and_stays_ours(pooled, attributes):
    pooled.configure(attributes)
    each = table_input("SELECT id FROM t WHERE ? >= 0", execute_each_row=True)
    assert pooled.run(id_rows(range(8)), each).rows("Read") == [(1,)] * 8
    assert pooled.read("SELECT id FROM t").rows("Read") == [(1,)]
    for commit in ("1", "10"):
        pooled.run(id_rows(range(40)), step("Write", "TableOutput", table="t", commit=commit))
    assert pooled.sql("SELECT count(*) FROM other.t") == [(81,)]
    assert settings_left_in(pooled) == {("public", "off")}


def test_a_statement_that_repeats_is_not_prepared_behind_a_pool(pooled):
    add = step(
        "Add",
        "ExecSql",
        sql="INSERT INTO t VALUES (?)",
        execute_each_row=True,
        set_params=True,
        arguments={"argument": [{"name": "id"}]},
    )
    pooled.run(id_rows(range(12)), add)
    assert pooled.sql("SELECT count(*) FROM t") == [(13,)]


@pytest.mark.parametrize("single", [False, True])
def test_a_scripts_own_transactions_hold_behind_a_pool(pooled, single):
    pooled.configure(IN_OTHER)
    sql = "BEGIN; DELETE FROM t; ROLLBACK; BEGIN; INSERT INTO t VALUES (2); COMMIT; INSERT INTO t VALUES (3)"
    pooled.run(step("Run", "ExecSql", sql=sql, single_statement=single))
    assert pooled.sql("SELECT id FROM other.t") == [(1,), (2,), (3,)]


def test_a_statement_that_takes_no_transaction_is_told_the_way_out(pooled):
    pooled.configure(IN_OTHER)
    pooled.run(step("Run", "ExecSql", sql="VACUUM other.t"))
    outcome = pooled.run(step("Run", "ExecSql", sql="CREATE INDEX CONCURRENTLY ON t (id)"), succeeds=False)
    assert "ALTER ROLE" in outcome.result.reason


@pytest.mark.parametrize("kind", ["postgresql", "pgbouncer"])
def test_postgresql_values_do_not_depend_on_how_the_server_writes_text(request, kind):
    database = request.getfixturevalue(kind)
    odd = ["bytea_output = escape", "DateStyle = German", "extra_float_digits = -3", "client_encoding = LATIN1"]
    name = database.stored["databaseName"] + f"_{kind}"
    database.sql(f"CREATE DATABASE {name}", *(f"ALTER DATABASE {name} SET {setting}" for setting in odd))
    database.configure(databaseName=name)
    sql = r"SELECT '\x5c7830ff00'::bytea, 0.1::float8 + 0.2, 'Łé', date '1970-01-02' FROM generate_series(1, 30)"
    rows = database.read(sql, properties={"user.timezone": "UTC"}).rows("Read")
    assert set(rows) == {(b"\\x0\xff\0", 0.1 + 0.2, "Łé", 86_400_000)}


def test_a_script_cannot_garble_the_text_that_follows(postgresql):
    postgresql.sql("CREATE TABLE t (a text)")
    postgresql.configure({"SQL_CONNECT": "SET client_encoding = LATIN1; SET DateStyle = German"})
    postgresql.run(table_input("SELECT 'é' a FROM generate_series(1, 40)"), step("Write", "TableOutput", table="t"))
    assert postgresql.sql("SELECT DISTINCT a FROM t") == [("é",)]
    assert postgresql.read("SELECT date '2024-01-02'").text("Read") == [("2024/01/02 00:00:00.000",)]


@pytest.mark.parametrize(
    ("kind", "setting"),
    [
        ("postgresql", "standard_conforming_strings = off"),
        ("postgresql", "standard_conforming_strings = on"),
        ("mysql", "sql_mode = 'NO_BACKSLASH_ESCAPES'"),
        ("mariadb", "sql_mode = 'NO_BACKSLASH_ESCAPES'"),
    ],
)
def test_text_in_a_literal_stays_text_however_the_server_reads_backslashes(request, kind, setting):
    database, text = request.getfixturevalue(kind), "a\\n\\'); --\\"
    database.sql("CREATE TABLE t (a text)")
    database.configure({"SQL_CONNECT": f"SET {setting}"})
    add = step(
        "Add",
        "ExecSql",
        sql="INSERT INTO t VALUES ('?')",
        execute_each_row=True,
        arguments={"argument": [{"name": "a"}]},
    )
    database.run(grid("Rows", ["a"], [[text]]), add, step("Write", "TableOutput", table="t"))
    assert database.sql("SELECT a FROM t") == [(text,), (text,)]
