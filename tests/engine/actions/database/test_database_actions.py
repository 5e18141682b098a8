import pytest

from tests.engine.connectors.databases.fixtures import step
from tests.engine.support import START, action, prepare, wait_until, workflow


@pytest.fixture
def filled(sqlite):
    sqlite.sql("CREATE TABLE t (a text, b text)", "INSERT INTO t VALUES ('u', NULL), ('t', NULL)")
    return sqlite


def test_a_script_keeps_what_it_did_before_it_failed(any_db):
    sql = "CREATE TABLE t (a varchar(9)); INSERT INTO t VALUES ('${X}?%'); INSERT INTO nowhere VALUES (1)"
    outcome = any_db.act(
        step("Run", "SQL", sql=sql, useVariableSubstitution="T"), parameters={"X": "x"}, succeeds=False
    )
    assert "nowhere" in outcome.result.reason
    assert any_db.sql("SELECT a FROM t") == [("x?%",)]


def test_a_script_file_is_read_in_its_encoding_or_refused(sqlite):
    (sqlite.home / "a.sql").write_bytes("CREATE TABLE t AS SELECT 'é'".encode("cp1252"))
    run = step("Run", "SQL", sqlfromfile="T", sqlfilename="${PROJECT_HOME}/a.sql")
    assert "a.sql is not utf-8 text" in sqlite.act(run, succeeds=False).result.reason
    sqlite.act({**run, "sqlfilename_encoding": "windows-1252"})
    assert sqlite.sql("SELECT * FROM t") == [("é",)]


@pytest.mark.parametrize(
    ("kind", "sql"),
    [
        ("postgresql", "DO 'BEGIN INSERT INTO t VALUES (1); END'; INSERT INTO t VALUES (2)"),
        ("mariadb", "BEGIN NOT ATOMIC INSERT INTO t VALUES (1); INSERT INTO t VALUES (2); END"),
        ("sqlite", "CREATE TRIGGER g AFTER INSERT ON t BEGIN INSERT INTO t VALUES (1); END; INSERT INTO t VALUES (2)"),
    ],
)
def test_a_script_can_be_sent_as_one_statement(request, kind, sql):
    database = request.getfixturevalue(kind)
    database.sql("CREATE TABLE t (a int)")
    database.act(step("Run", "SQL", sql=sql, sendOneStatement=True))
    assert database.sql("SELECT a FROM t ORDER BY a") == [(1,), (2,)]


def test_every_connection_is_checked(sqlite):
    def check(*names, **wait):
        return action(
            "Check", "CHECK_DB_CONNECTIONS", connections={"connection": [{"name": name, **wait} for name in names]}
        )

    sqlite.configure(name="broken", databaseName=str(sqlite.home / "no" / "folder.db"))
    sqlite.act(check("db", waitfor=1, waittime="Milliseconds"))
    result = sqlite.act(check("broken", "db", "unknown"), succeeds=False).result
    assert result.errors == 2 and "'broken' cannot be opened" in result.reason and "'unknown'" in result.reason


def test_a_missing_table_is_false_without_an_error(filled):
    filled.act(step("Ask", "TABLE_EXISTS", tablename="t"))
    assert filled.act(step("Ask", "TABLE_EXISTS", tablename="u"), succeeds=False).result.errors == 0


def test_missing_columns_are_named(filled):
    def ask(*names):
        return step("Ask", "COLUMNS_EXIST", tablename="t", fields={"field": [{"name": name} for name in names]})

    filled.act(ask("a", "B"))
    assert "lacks the columns: c, d" in filled.act(ask("c", "a", "d"), succeeds=False).result.reason


@pytest.mark.parametrize(
    ("condition", "holds"),
    {"equal": 1, "different": 0, "smaller": 0, "smaller_equal": 1, "greater": 0, "greater_equal": 1}.items(),
)
def test_a_tables_rows_are_counted(filled, condition, holds):
    count = step("Count", "EVAL_TABLE_CONTENT", tablename="t", limit=2, success_condition=f"rows_count_{condition}")
    assert filled.act(count, succeeds=bool(holds)).result.lines.read == 2


def test_tables_named_by_result_rows_are_truncated(filled):
    filled.sql("CREATE TABLE u AS SELECT 1")
    names = step("List", "EVAL_TABLE_CONTENT", is_custom_sql=True, custom_sql="SELECT * FROM t", add_rows_result=True)
    outcome = filled.act(names, step("Empty", "TRUNCATE_TABLES", arg_from_previous=True))
    assert (outcome.result.lines.deleted, filled.sql("SELECT * FROM u UNION SELECT a FROM t")) == (2, [])


@pytest.mark.parametrize(("options", "kept"), [({}, 2), ({"clear_result_rows": True}, 1)])
def test_earlier_result_rows_are_cleared_only_if_asked(filled, options, kept):
    count = step("List", "EVAL_TABLE_CONTENT", is_custom_sql=True, custom_sql="SELECT 1", add_rows_result=True)
    assert len(filled.act(count, {**count, "name": "Again", **options}).result_rows) == kept


def test_truncating_ends_at_a_missing_table(any_db):
    any_db.sql("CREATE TABLE t AS SELECT 1 AS a", "CREATE TABLE u AS SELECT 1 AS a")
    tables = {"field": [{"name": name} for name in ("t", "missing", "u")]}
    assert "missing" in any_db.act(step("Empty", "TRUNCATE_TABLES", fields=tables), succeeds=False).result.reason
    assert (any_db.sql("SELECT * FROM t"), any_db.sql("SELECT * FROM u")) == ([], [(1,)])


def test_waiting_outlasts_a_table_that_is_not_there_yet(sqlite):
    options = {"is_custom_sql": True, "custom_sql": "SELECT * FROM t", "add_rows_result": True, "check_cycle_time": 1}
    outcome = prepare(workflow(START, step("Wait", "WAIT_FOR_SQL", **options)), home=sqlite.home)
    outcome.execution.start()
    wait_until(lambda: "no such table" in outcome.log)
    sqlite.sql("CREATE TABLE t AS SELECT 'here'")
    assert outcome.execution.wait(30).rows[0].rows() == [("here",)]


@pytest.mark.parametrize("succeeds", [False, True])
def test_waiting_ends_at_the_timeout(filled, succeeds):
    wait = step(
        "Wait", "WAIT_FOR_SQL", tablename="t", rows_count_value=5, maximum_timeout=1, success_on_timeout=succeeds
    )
    assert filled.act(wait, succeeds=succeeds).result.errors == (not succeeds)
