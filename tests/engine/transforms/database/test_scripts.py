"""Execute SQL script, Execute row SQL script and Call DB procedure."""

import pytest

from tests.engine.connectors.databases.fixtures import step
from tests.engine.support import grid

COUNTS = {"insert_field": "i", "update_field": "u", "delete_field": "d", "read_field": "r"}
TRICKY = "it's \\'); DROP TABLE t; -- 100%?"


@pytest.fixture
def empty(any_db):
    any_db.sql("CREATE TABLE t (id int PRIMARY KEY, label varchar(50))")
    return any_db


def each_row(sql, *names, **options):
    arguments = {"argument": [{"name": name} for name in names]}
    return step("Run", "ExecSql", sql=sql, execute_each_row=True, arguments=arguments, **options)


def test_a_script_runs_once_and_counts_its_rows(empty):
    sql = """
        INSERT INTO t VALUES (1, 'a;'), (2, '${X}'), (3, '%'); -- it's a comment
        UPDATE t SET label = label WHERE id > 1; DELETE FROM t WHERE id = 3; SELECT * FROM t;
    """
    outcome = empty.run(step("Run", "ExecSql", sql=sql, replace_variables=True, **COUNTS), parameters={"X": "b"})
    assert dict(zip(outcome.names("Run"), outcome.rows("Run")[0], strict=True)) == {"u": 2, "i": 3, "d": 1, "r": 2}
    assert empty.sql("SELECT label FROM t ORDER BY id") == [("a;",), ("b",)]


@pytest.mark.parametrize(
    ("marks", "options"), [("?, ?", {"set_params": True}), ("?, ?", {"quoteString": True}), ("?, '?'", {})]
)
def test_a_fields_text_stays_text(empty, marks, options):
    rows = grid("Rows", ["id:Integer", "label"], [[1, TRICKY]])
    empty.run(rows, each_row(f"INSERT INTO t VALUES ({marks})", "id", "label", **options))
    assert empty.sql("SELECT * FROM t") == [(1, TRICKY)]


@pytest.mark.parametrize(("kind", "form"), [("postgresql", "{0}; {0}"), ("mariadb", "BEGIN NOT ATOMIC {0}; {0}; END")])
def test_a_single_statement_of_several_parts_shares_its_parameters_out(request, kind, form):
    database = request.getfixturevalue(kind)
    database.sql("CREATE TABLE t (id int)")
    run = each_row(form.format("INSERT INTO t VALUES (?)"), "a", "b", set_params=True, single_statement=True)
    database.run(grid("Rows", ["a:Integer", "b:Integer"], [[1, 2]]), run)
    assert database.sql("SELECT id FROM t ORDER BY id") == [(1,), (2,)]


def test_a_field_can_name_the_table_and_be_escaped_already(sqlite):
    sqlite.sql("CREATE TABLE t (label text)")
    sqlite.run(grid("Rows", ["a", "b"], [["t", "it''s"]]), each_row("INSERT INTO ? VALUES ('?')", "a", "b"))
    assert sqlite.sql("SELECT * FROM t") == [("it's",)]


def test_a_failing_row_takes_the_error_hop(empty):
    insert = each_row("INSERT INTO t (id) VALUES (?)", "id", set_params=True, insert_field="i")
    outcome = empty.run_with_error_hop(grid("Rows", ["id:Integer"], [[1], [1], [2]]), insert)
    assert (outcome.rows("Good"), outcome.rows("Bad")[0][-1]) == ([(1, 1), (2, 1)], "ExecSql001")


def test_row_scripts_commit_after_the_first_row_and_then_by_size(empty):
    rows = grid("Rows", ["sql"], [[f"INSERT INTO t (id) VALUES ({id})"] for id in (1, 2, 3, 4, 4)])
    empty.run(rows, step("Run", "ExecSqlRow", sql_field="sql", commit=2), succeeds=False)
    assert empty.sql("SELECT id FROM t ORDER BY id") == [(1,), (2,), (3,)]


def test_row_scripts_can_come_from_files(postgresql):
    (postgresql.home / "a.sql").write_text("CREATE TABLE t (a int); INSERT INTO t VALUES (1), (2)")
    rows = grid("Rows", ["file"], [[str(postgresql.home / name)] for name in ("a.sql", "missing.sql")])
    run = step("Run", "ExecSqlRow", sql_field="file", sqlFromfile=True, commit=1, insert_field="i")
    outcome = postgresql.run_with_error_hop(rows, run)
    assert outcome.rows("Good")[0][1:] == (2,)
    assert "missing.sql" in outcome.rows("Bad")[0][-2]


def call(procedure, *arguments, **options):
    listed = [dict(zip(("name", "direction", "type"), argument.split(), strict=True)) for argument in arguments]
    return step("Call", "DBProc", procedure=procedure, lookup={"arg": listed}, **options)


def test_a_function_is_called_once_when_nothing_feeds_it(postgresql):
    assert postgresql.run(call("pi", result={"name": "pi", "type": "Integer"})).rows("Call") == [(3,)]


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("postgresql", "LANGUAGE plpgsql AS 'BEGIN b := a + b; c := upper(''done''); END'"),
        ("mariadb", "BEGIN SET b = a + b; SET c = 'DONE'; END"),
    ],
)
def test_a_procedure_replaces_and_adds_fields(request, kind, body):
    database = request.getfixturevalue(kind)
    database.sql(f"CREATE PROCEDURE p (IN a bigint, INOUT b bigint, OUT c varchar(9)) {body}")
    step = call("p", "a IN Integer", "b INOUT Integer", "c OUT String")
    assert database.run(grid("Rows", ["a:Integer", "b:Integer"], [[1, 2]]), step).rows("Call") == [(1, 3, "DONE")]
