"""Each JDBC option is honoured, harmless or refused."""

import re
import socket

import pytest

from engine.definitions.project import load_project, project_at
from tests.engine.connectors.databases.fixtures import id_rows, step
from tests.engine.connectors.databases.test_connections import obstacle
from tests.engine.connectors.databases.test_transactions import TRANSACTIONAL, make_transactional


def set_options(database, **options):
    database.configure({f"EXTRA_OPTION_{database.type}.{name}": value for name, value in options.items()})


def obstacle_of(database):
    project = load_project(project_at(database.home))
    return obstacle("db", project)


@pytest.mark.parametrize(
    ("kind", "option"),
    [
        ("postgresql", "readOnly=true"),
        ("pgbouncer", "readOnly=true"),
        ("mysql", "readOnly=true"),
        ("mariadb", "readOnly=true"),
        ("sqlite", "open_mode=1"),
        ("sqlite", "mode=ro"),
        ("sqlite", "query_only=on"),
        ("duckdb", "duckdb.read_only=true"),
        ("duckdb", "access_mode=read_only"),
    ],
)
def test_a_read_only_connection_reads_and_changes_nothing(request, tmp_path, kind, option):
    database = request.getfixturevalue(kind)
    database.sql("CREATE TABLE t (id int)", "INSERT INTO t VALUES (1)")
    if kind == "duckdb":
        # The fixture holds its own file open for writing.
        database.sql("CHECKPOINT")
        (tmp_path / "copy.duckdb").write_bytes((tmp_path / "data.duckdb").read_bytes())
        database.stored["databaseName"] = str(tmp_path / "copy.duckdb")
    set_options(database, **dict([option.split("=")]))
    for change in (
        [step("Run", "ExecSql", sql="DELETE FROM t")],
        [step("Run", "ExecSql", sql="DROP TABLE t")],
        [id_rows(range(40)), step("Write", "TableOutput", table="t", commit="10")],
    ):
        assert re.search("(?i)read.?only", database.run(*change, succeeds=False).result.reason)
    assert database.read("SELECT id FROM t").rows("Read") == [(1,)]


def test_options_may_follow_the_name_of_the_database(sqlite):
    sqlite.sql("CREATE TABLE t (id int)")
    sqlite.configure(databaseName=sqlite.stored["databaseName"] + "?open_mode=1")
    assert "readonly" in sqlite.run(step("Run", "ExecSql", sql="DELETE FROM t"), succeeds=False).result.reason


def test_sqlite_in_memory_makes_no_file(sqlite):
    sqlite.configure(databaseName=":memory:")
    assert sqlite.read("SELECT length(file) FROM pragma_database_list LIMIT 1").rows("Read") == [(0,)]


def test_a_transactional_run_reads_a_read_only_file(sqlite):
    make_transactional(sqlite)
    set_options(sqlite, open_mode="1")
    assert sqlite.read("SELECT id FROM t", **TRANSACTIONAL).rows("Read") == [(0,)]


def test_an_unknown_option_is_refused_by_name(any_db):
    any_db.stored["databaseName"] += "_unopened"
    set_options(any_db, guardTheRows="hunter2")
    reason = any_db.read("SELECT 1", succeeds=False).result.reason
    assert "guardtherows" in reason.lower() and "hunter2" not in reason


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("mysql://h/d?maxRows=10", "'maxRows' is supported only as -1 or 0"),
        ("mysql://h/d?sslMode=VERIFY", "'sslMode' is supported only as"),
        ("mariadb://h/d?keyStore=/k", "'keyStore' is not supported"),
        ("postgresql://h/d?socketFactory=a.B", "'socketFactory' is not supported"),
        ("postgresql://h/d?readOnly=maybe", "'readOnly' is supported only as true or false"),
        ("sqlite:/a.db?date_class=text", "'date_class' is not supported"),
        ("sqlite:/a.db?open_mode=ro", "'open_mode' should be a number"),
    ],
)
def test_check_and_a_run_name_an_option_that_is_refused(sqlite, url, reason):
    sqlite.configure(type="GENERIC", manualUrl=f"jdbc:{url}")
    assert reason in obstacle_of(sqlite)
    assert reason in sqlite.read("SELECT 1", succeeds=False).result.reason


def test_options_that_people_copy_around_do_no_harm(any_db):
    usual = {"defaultFetchSize": "500", "useCursorFetch": "true", "zeroDateTimeBehaviorValue": "CONVERT_TO_NULL"}
    set_options(any_db, **usual, useSSL="false", characterEncoding="UTF-8", rewriteBatchedStatements="true")
    assert any_db.read("SELECT 'é'").rows("Read") == [("é",)]


def test_an_option_of_the_connections_former_type_is_passed_over(any_db):
    any_db.configure({"EXTRA_OPTION_MSSQLNATIVE.encrypt": "false"})
    assert any_db.read("SELECT 1").rows("Read") == [(1,)]


def test_mysql_sessions_are_set_up_as_the_options_say(any_mysql):
    any_mysql.stored["databaseName"] += "_new"
    set_options(
        any_mysql,
        createDatabaseIfNotExist="true",
        connectionCollation="utf8_bin",
        sessionVariables="div_precision_increment=7;group_concat_max_len=99",
        initSql="SET @a = 'set'",
        connectionTimeZone="GMT+05:30",
        forceConnectionTimeZoneToSession="true",
        transactionIsolation="READ-COMMITTED",
    )
    sql = "SELECT database(), @@collation_connection, @@group_concat_max_len, @a, @@time_zone"
    assert any_mysql.read(sql).rows("Read") == [(any_mysql.stored["databaseName"], "utf8mb4_bin", 99, "set", "+05:30")]


def test_a_zero_date_is_read_as_the_connection_says(mysql):
    mysql.sql("SET sql_mode = ''", "CREATE TABLE t (d date)", "INSERT INTO t VALUES ('0000-00-00')")
    set_options(mysql, zeroDateTimeBehavior="ROUND")
    assert mysql.read("SELECT d FROM t").text("Read") == [("0001/01/01 00:00:00.000",)]
    set_options(mysql, zeroDateTimeBehavior="EXCEPTION")
    assert "holds [0000-00-00]" in mysql.read("SELECT d FROM t", succeeds=False).result.reason


@pytest.mark.parametrize(("mode", "read_only"), [("", 1), ("loadbalance:", 0)])
def test_mysql_goes_on_to_the_next_host(mysql, mode, read_only):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        hosts = f"127.0.0.1:{unanswered.getsockname()[1]},127.0.0.1:{mysql.server.port}"
        mysql.configure(manualUrl=f"jdbc:mysql:{mode}//{hosts}/")
        assert mysql.read("SELECT @@transaction_read_only").rows("Read") == [(read_only,)]


def test_mysql_is_encrypted_where_it_can_be_and_trusted_by_its_own_authority(mysql):
    def cipher(**options):
        set_options(mysql, **options)
        return mysql.read("SHOW STATUS LIKE 'Ssl_cipher'").rows("Read")[0][1]

    assert cipher() and cipher(sslMode="VERIFY_CA", serverSslCert=str(mysql.server.data / "ca.pem"))
    assert not cipher(sslMode="DISABLED")
    set_options(mysql, sslMode="VERIFY_CA")
    assert "CERTIFICATE_VERIFY_FAILED" in mysql.read("SELECT 1", succeeds=False).result.reason
