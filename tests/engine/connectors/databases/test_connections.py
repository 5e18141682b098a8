import re
import socket

import pytest

from engine.connectors.databases.access import open_connection
from engine.connectors.databases.checks import obstacles, try_connection
from engine.connectors.databases.kinds import find_dialect
from engine.connectors.databases.session import Session
from engine.definitions.project import load_project, project_at
from engine.errors import HopError
from engine.runtime.log import LogLevel
from engine.values.field import Field, Layout
from engine.values.types import HopType
from tests.engine.connectors.databases.fixtures import id_rows, step, table_input
from tests.engine.passwords import obscure_password
from tests.engine.support import grid


def project_of(database):
    return load_project(project_at(database.home))


def obstacle(name, project):
    return next(obstacles(name, project, project.variables, is_given=lambda variable: False), None)


def dialect_of(database, attributes=None, **stored):
    database.configure(attributes, **stored)
    project = project_of(database)
    return find_dialect("db", project, project.variables)


def test_a_tested_connection_tells_the_version(any_db):
    any_db.sql("SELECT 1")
    assert any_db.type.lower() in try_connection("db", project_of(any_db)).lower()


def test_testing_runs_no_sql_of_the_users(sqlite):
    sqlite.sql("SELECT 1")
    sqlite.configure({"SQL_CONNECT": "CREATE TABLE t (a)"})
    try_connection("db", project_of(sqlite))
    assert sqlite.sql("SELECT name FROM sqlite_master") == []


@pytest.mark.parametrize("kind", ["SQLITE", "DUCKDB"])
def test_testing_a_mistyped_file_fails_and_makes_none(sqlite, kind):
    sqlite.configure(type=kind, databaseName="${PROJECT_HOME}/mistyped.db")
    with pytest.raises(HopError, match=r"'db': the file .*/mistyped.db does not exist"):
        try_connection("db", project_of(sqlite))
    assert not (sqlite.home / "mistyped.db").exists()
    (sqlite.home / "mistyped.db").write_text("id,name\n" * 200)
    with pytest.raises(HopError, match="not a .*database"):
        try_connection("db", project_of(sqlite))


@pytest.mark.parametrize(
    ("stored", "part"),
    [
        ({"password": "${LACKING}"}, "password"),
        ({"password": "%%LACKING%%"}, "password"),
        ({"password": "${HELD}"}, "password"),
        ({"username": "${LACKING}"}, "user name"),
        ({"databaseName": "dwh_${LACKING}"}, "database"),
        ({"manualUrl": "${LACKING}"}, "URL"),
        ({"manualUrl": "jdbc:postgresql://127.0.0.1/dwh?password=${LACKING}"}, "URL"),
    ],
)
def test_no_connection_is_opened_with_a_variable_that_is_not_set(sqlite, stored, part):
    sqlite.configure(type="POSTGRESQL", hostname="127.0.0.1", **stored)
    project = project_of(sqlite)
    project.variables["HELD"] = "${LACKING}"
    cause = f"Database connection 'db': its {part} needs ${{LACKING}}, which is not set"
    assert obstacle("db", project) == cause
    with pytest.raises(HopError, match=re.escape(cause)):
        open_connection(find_dialect("db", project, project.variables))


def test_a_password_that_a_variable_holds_may_look_like_a_variable(sqlite):
    sqlite.configure(type="POSTGRESQL", password="${HELD}")
    project = project_of(sqlite)
    project.variables["HELD"] = "a${b}c"
    assert obstacle("db", project) is None and find_dialect("db", project, project.variables).password == "a${b}c"


def test_a_wrong_password_is_named_but_not_shown(postgresql):
    postgresql.configure(password="hunter2")
    with pytest.raises(HopError, match="'db' cannot be opened.*password authentication failed") as failure:
        try_connection("db", project_of(postgresql))
    assert "hunter2" not in str(failure.value)


def test_variables_and_an_encrypted_password_are_resolved(postgresql):
    postgresql.configure(hostname="${HOST}", password="${SECRET}")
    given = {"HOST": postgresql.stored["hostname"], "SECRET": obscure_password(postgresql.stored["password"])}
    assert postgresql.read("SELECT 1", parameters=given).rows("Read") == [(1,)]


@pytest.mark.parametrize("type", ["POSTGRESQL", "GENERIC", "GREENPLUM"])
def test_a_manual_url_and_its_options_win(postgresql, type):
    postgresql.sql("CREATE SCHEMA other")
    url = "jdbc:postgresql://{hostname}:{port}/{databaseName}?currentSchema=other".format(**postgresql.stored)
    postgresql.configure({"EXTRA_OPTION_POSTGRESQL.ApplicationName": "Nightly"}, type=type, manualUrl=url, port="1")
    outcome = postgresql.read("SELECT current_schema, current_setting('application_name')")
    assert outcome.rows("Read") == [("other", "Nightly")]


def test_sql_on_connect_runs_first(any_db):
    any_db.configure({"SQL_CONNECT": "CREATE TEMPORARY TABLE t (a int); INSERT INTO t VALUES (7);"})
    assert any_db.read("SELECT a FROM t").rows("Read") == [(7,)]


@pytest.mark.parametrize(
    ("kind", "option"), [("mariadb", "sslMode=REQUIRED"), ("mariadb", "useSsl=true"), ("postgresql", "ssl")]
)
def test_required_tls_is_not_given_up(request, kind, option):
    database = request.getfixturevalue(kind)
    database.configure(
        manualUrl="jdbc:{}://{hostname}:{port}/{databaseName}?{}".format(kind, option, **database.stored)
    )
    assert "SSL" in database.read("SELECT 1", succeeds=False).result.reason


@pytest.mark.parametrize("type", ["POSTGRESQL", "MYSQL", "MSSQLNATIVE", "ORACLE"])
def test_a_server_that_is_not_there_is_a_plain_error(sqlite, type):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        port = str(unanswered.getsockname()[1])
        sqlite.configure(type=type, hostname="127.0.0.1", port=port, databaseName="d", username="u", password="p")
        with pytest.raises(HopError, match="(?i)'db' cannot be opened: .*refused"):
            try_connection("db", project_of(sqlite))


@pytest.mark.parametrize("kind", ["postgresql", "mariadb", "duckdb"])
def test_a_sequence_gives_its_values_in_order(request, kind):
    database = request.getfixturevalue(kind)
    database.sql("CREATE SEQUENCE s START WITH 5")
    with Session(open_connection(dialect_of(database))) as session:
        assert [session.next_value("", "s"), *session.next_values("", "s", 3)] == [5, 6, 7, 8]


def test_a_lost_connection_fails_the_run_even_with_an_error_hop(postgresql):
    end = step("End", "ExecSql", sql="SELECT pg_terminate_backend(pg_backend_pid())", execute_each_row=True)
    outcome = postgresql.run_with_error_hop(grid("Rows", ["a"], [["x"], ["y"]]), end, succeeds=False)
    assert "terminating connection" in outcome.result.reason


@pytest.mark.parametrize(
    ("stored", "reason"),
    [
        ({"type": "SNOWFLAKE"}, "is of the type SNOWFLAKE, which is not supported"),
        ({"type": "GENERIC", "manualUrl": "jdbc:h2:mem:x;PASSWORD=secret"}, "has a URL for jdbc:h2, which is not"),
        ({"type": "GENERIC"}, "needs a manual URL"),
        ({"type": "POSTGRESQL", "hostname": "${NOWHERE}"}, "its host needs ${NOWHERE}, which is not set"),
        ({"type": "POSTGRESQL", "port": "abc"}, "the port should be a number"),
        ({"type": "POSTGRESQL", "sshTunnelEnabled": True}, "SSH tunnel"),
        ({"type": "MSSQLNATIVE", "usingIntegratedSecurity": True}, "is supported only as false"),
        ({"type": "ORACLE", "tlsCredentialType": "WALLET"}, "wallet"),
    ],
)
def test_an_obstacle_is_found_without_connecting(sqlite, stored, reason):
    sqlite.configure(**stored)
    project = project_of(sqlite)
    found = obstacle("db", project)
    assert reason in found and "secret" not in found


def test_a_usable_connection_has_no_obstacle_and_a_missing_one_is_named(sqlite):
    project = project_of(sqlite)
    assert obstacle("db", project) is None
    assert "no rdbms named 'sales'" in obstacle("sales", project)


@pytest.mark.parametrize(
    ("url", "place", "options"),
    [
        ("jdbc:postgresql://[::1]:5,b:6/my%20db?ssl=true", ("::1,b", "5,6", "my db"), {"ssl": "true"}),
        ("jdbc:postgresql:sales", ("", "", "sales"), {}),
        ("jdbc:mysql://h/d?useSSL=false&user=me", ("h", "", "d"), {"usessl": "false", "user": "me"}),
        ("jdbc:sqlserver://h\\i;password={a;}}b}", ("h", "", ""), {"password": "a;}b", "instancename": "i"}),
        ("jdbc:jtds:sqlserver://h:14/d", ("h", "14", "d"), {}),
        ("jdbc:oracle:thin:me/pw@//h:1521/svc", ("h", "1521", "/svc"), {"user": "me", "password": "pw"}),
        ("jdbc:oracle:thin:@h:1521:sid", ("h", "1521", ":sid"), {}),
        ("jdbc:sqlite:/a/b.db?journal_mode=WAL", ("", "", "/a/b.db"), {"journal_mode": "WAL"}),
        ("jdbc:duckdb:/a/b.db;threads=1", ("", "", "/a/b.db"), {"threads": "1"}),
    ],
)
def test_jdbc_urls_are_read(sqlite, url, place, options):
    address = dialect_of(sqlite, type="GENERIC", manualUrl=url).address
    assert ((address.host, address.port, address.database), address.options) == (place, options)


@pytest.mark.parametrize(
    ("attributes", "name", "quoted"),
    [
        ({}, "Price", "Price"),
        ({}, "Year", '"Year"'),
        ({"PRESERVE_RESERVED_WORD_CASE": "N"}, "Year", '"year"'),
        ({}, "unit price", '"unit price"'),
        ({}, 's."My table"', 's."My table"'),
        ({}, "\ufeffName", "\ufeffName"),
        ({}, "a#b", '"a#b"'),
        ({}, "a\nFROM\nb", '"a\nFROM\nb"'),
        ({}, "a;DROP", '"a;DROP"'),
        ({}, 'a"; DROP TABLE "b"', '"a""; DROP TABLE ""b"""'),
        ({"QUOTE_ALL_FIELDS": "Y"}, "Price", '"Price"'),
        ({"FORCE_IDENTIFIERS_TO_UPPERCASE": "Y"}, "Price", "PRICE"),
        ({"PREFERRED_SCHEMA_NAME": "dwh"}, "t", "dwh.t"),
    ],
)
def test_names_are_quoted_where_hop_quotes_them_and_stay_names(sqlite, attributes, name, quoted):
    assert dialect_of(sqlite, attributes, type="POSTGRESQL").table("", name) == quoted


@pytest.mark.parametrize("name", ["\ufeffName", "Price€", "Cafe\u0301", "Name\r", "\tName", "Name\xa0"])
def test_a_name_that_hop_leaves_bare_reaches_the_same_column(any_db, name):
    any_db.sql(f"CREATE TABLE t ({name} int)")
    with Session(open_connection(dialect_of(any_db))) as session:
        assert session.has_column("t", name)


@pytest.mark.parametrize("blank", ["\xa0", "\ufeff", "\u2003", "\x85", "\n"])
def test_no_kind_of_space_turns_a_name_into_more_sql(any_db, blank):
    any_db.sql("CREATE TABLE t (a int)")
    with Session(open_connection(dialect_of(any_db))) as session:
        assert not session.has_column("t", f"a{blank}AS{blank}b")


def test_the_log_shows_the_target_and_then_the_sql_without_secrets(postgresql):
    sql = "CREATE ROLE reader PASSWORD 'hunter2'; DROP ROLE reader; SELECT 'host=h password=hunter3', 's3cret pass'"
    script = step("Run", "ExecSql", sql=sql)
    target = "Database connection 'db': POSTGRESQL {databaseName} on {hostname}:{port} as hop".format(
        **postgresql.stored
    )
    basic, detailed, debug = (postgresql.run(script, level=level).log for level in list(LogLevel)[3:6])
    assert target not in basic and target in detailed and "ROLE" not in detailed
    assert "SQL on 'db': CREATE ROLE reader PASSWORD '********'" in debug and "DROP ROLE reader" in debug
    assert "hunter" not in debug and "s3cret" not in debug


def test_sql_for_each_row_is_logged_once(sqlite):
    outcome = sqlite.run(id_rows(range(5)), table_input("SELECT ?", execute_each_row=True), level=LogLevel.DEBUG)
    assert outcome.log.count("SQL on 'db': SELECT ?") == 1


@pytest.mark.parametrize(
    ("type", "types"),
    [
        ("POSTGRESQL", ["VARCHAR(20)", "BIGINT", "NUMERIC(12, 2)", "TIMESTAMP", "UUID"]),
        ("MYSQL", ["VARCHAR(20)", "BIGINT", "DOUBLE", "DATETIME", "VARCHAR(36)"]),
        ("MSSQLNATIVE", ["VARCHAR(20)", "BIGINT", "DECIMAL(10,2)", "DATETIME", "UNIQUEIDENTIFIER"]),
        ("ORACLE", ["VARCHAR2(20)", "INTEGER", "NUMBER(10, 2)", "DATE", "VARCHAR2(36)"]),
    ],
)
def test_fields_get_the_column_types_of_each_database(sqlite, type, types):
    fields = Layout(
        [
            Field("a", length=20),
            Field("b", HopType.INTEGER, 15, 0),
            Field("c", HopType.NUMBER, 10, 2),
            Field("d", HopType.DATE),
            Field("e", HopType.UUID),
        ]
    )
    assert list(map(dialect_of(sqlite, type=type).column_type, fields)) == types


@pytest.mark.parametrize(
    ("stored", "place"),
    [
        ({}, {"protocol": "tcp", "host": "h", "port": 1521, "sid": "d"}),
        ({"connectionType": "SERVICE_NAME"}, {"protocol": "tcp", "host": "h", "port": 1521, "service_name": "d"}),
        ({"useTcps": True, "databaseName": "/d"}, {"protocol": "tcps", "host": "h", "port": 2484, "service_name": "d"}),
        ({"connectionType": "TNS_ALIAS"}, {"dsn": "d"}),
    ],
)
def test_oracle_is_reached_as_its_connection_says(sqlite, stored, place):
    assert dialect_of(sqlite, type="ORACLE", **{"hostname": "h", "databaseName": "d"} | stored).place() == place
