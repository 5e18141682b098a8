"""Oracle without its server: the real driver against a listener, and results as the driver's manual gives them."""

import json
from array import array
from ctypes.util import find_library
from datetime import datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

import oracledb
import pytest

from engine.connectors.databases.checks import try_connection
from engine.connectors.databases.dialects.oracle_connection import OracleConnection
from engine.connectors.databases.procedures import Argument, procedure_call
from engine.connectors.databases.session import Session
from engine.connectors.databases.statements import Statement
from engine.errors import HopError
from engine.values.convert import convert_value
from engine.values.field import Field
from engine.values.types import HopType
from tests.engine.connectors.databases.test_connections import dialect_of, obstacle, project_of
from tests.servers.tns import NEEDS_NATIVE_ENCRYPTION, accepting, refusing, tns_listener


def failure_of(database, listener, place, project=None):
    url = "jdbc:oracle:thin:" + place.format(port=listener.port, home=database.home)
    database.configure(type="ORACLE", manualUrl=url, username="ann", password="p")
    with pytest.raises(HopError) as failure:
        try_connection("db", project or project_of(database))
    return str(failure.value)


@pytest.mark.parametrize(
    ("place", "asked"),
    [
        ("@sales?TNS_ADMIN={home}", "(SERVICE_NAME=of_alias)"),
        ("@127.0.0.1:{port}:orcl", "(SID=orcl)"),
        ("@//127.0.0.1:{port}/sales?connect_timeout=5", "(SERVICE_NAME=sales)"),
        ("@127.0.0.1:{port}/sales:dedicated", "(SERVICE_NAME=sales)(SERVER=dedicated)"),
        ("@tcp://127.0.0.1:{port}/sales?v$session.program=Nightly", "(PROGRAM=Nightly)"),
    ],
)
def test_the_listener_is_asked_for_what_the_url_names(sqlite, place, asked):
    with tns_listener(refusing()) as listener:
        address = f"(ADDRESS=(PROTOCOL=tcp)(HOST=127.0.0.1)(PORT={listener.port}))"
        (sqlite.home / "tnsnames.ora").write_text(
            f"sales=(DESCRIPTION={address}(CONNECT_DATA=(SERVICE_NAME=of_alias)))"
        )
        assert "is not registered" in failure_of(sqlite, listener, place)
    assert asked in listener.descriptors[0]


@pytest.mark.parametrize(
    ("answer", "cause"), [(accepting(314), "older than 12.1"), (accepting(318, NEEDS_NATIVE_ENCRYPTION), "encryption")]
)
def test_a_server_beyond_thin_mode_is_explained(sqlite, answer, cause):
    with tns_listener(answer) as listener:
        reason = failure_of(sqlite, listener, "@127.0.0.1:{port}/s")
    assert cause in reason and "ORACLE_THICK_MODE" in reason


@pytest.mark.skipif(find_library("clntsh"), reason="Oracle's client is installed, and cannot be unloaded")
def test_thick_mode_asks_for_oracles_client(sqlite):
    project = project_of(sqlite)
    project.variables["ORACLE_THICK_MODE"] = "Y"
    with tns_listener(refusing()) as listener:
        reason = failure_of(sqlite, listener, "@127.0.0.1:{port}/s", project)
    assert "LD_LIBRARY_PATH" in reason and "DPI-1047" in reason and not listener.descriptors


@pytest.mark.parametrize(
    ("option", "value", "reason"),
    [
        ("oracle.net.encryption_client", "REQUIRED", "SQLNET.ENCRYPTION_CLIENT"),
        ("oracle.net.wallet_location", "/w", "'oracle.net.wallet_location' is not supported"),
        ("fixedString", "true", "'fixedString' is not supported"),
        ("readOnly", "true", "'readOnly' is supported only as false"),
        ("oracle.jdbc.ReadTimeout", "5", ""),
    ],
)
def test_an_option_that_cannot_be_honoured_is_named(sqlite, option, value, reason):
    sqlite.configure({f"EXTRA_OPTION_ORACLE.{option}": value}, type="ORACLE", hostname="h")
    project = project_of(sqlite)
    found = obstacle("db", project)
    assert reason in found if reason else found is None


def column(name, kind, precision=0, scale=0):
    kind = getattr(oracledb, f"DB_TYPE_{kind}")
    return SimpleNamespace(name=name, type_code=kind, precision=precision, scale=scale, display_size=4000)


class Replay:
    """In place of the driver's connection and cursor. A query in brackets gives its timestamps as text."""

    rowcount = 0

    def __init__(self, columns=(), rows=()):
        self.columns, self.rows, self.executed = columns, list(rows), []

    def cursor(self):
        return self

    def close(self):
        pass

    def parse(self, sql):
        if "TO_CHAR" in sql and "FOR UPDATE" in sql:
            raise oracledb.DatabaseError("ORA-00907: missing right parenthesis")
        self.description = [column(each.name, "VARCHAR") if "TO_CHAR" in sql else each for each in self.columns]

    def execute(self, sql, values=()):
        self.parse(sql)
        self.executed.append(sql)

    def fetchall(self):
        rows, self.rows = self.rows, []
        return rows

    def fetchmany(self, size):
        return self.fetchall()

    def var(self, kind, size):
        return SimpleNamespace(getvalue=lambda: kind("2.50"))


def session_on(database, replay):
    return Session(OracleConnection(dialect_of(database, type="ORACLE"), replay))


def test_a_timestamp_keeps_its_offset_or_its_zones_name(sqlite):
    texts = [("a", "2024-01-02 03:04:05.670000000 -05:30"), ("b", "2024-07-02 03:04:00.000000000 Europe/Paris")]
    replay = Replay([column("ID", "VARCHAR"), column("At", "TIMESTAMP_TZ")], texts)
    statement = Statement(session_on(sqlite, replay), "SELECT * FROM t -- all")
    assert statement.fetch() == [("a", "2024-01-02 03:04:05.67 -05:30"), ("b", "2024-07-02 03:04:00.0 Europe/Paris")]
    listed = """"ID", TO_CHAR("At", 'YYYY-MM-DD HH24:MI:SS.FF9 TZR') "At\""""
    assert replay.executed == [f"SELECT {listed} FROM (SELECT * FROM t -- all\n)"]


def test_a_zone_that_cannot_be_read_is_an_error(sqlite):
    session = session_on(sqlite, Replay([column("AT", "TIMESTAMP_LTZ")]))
    with pytest.raises(HopError, match="Column 'AT' has a time zone.*TO_CHAR"):
        Statement(session, "SELECT at FROM t FOR UPDATE").fetch()


def test_a_json_column_is_json(sqlite):
    document = {"a": True, "é": None, "n": Decimal("1.25"), "more": [datetime(2024, 1, 2), b"\xab"]}
    statement = Statement(session_on(sqlite, Replay([column("DOC", "JSON")], [(document,)])), "SELECT doc FROM t")
    ((value,),), (field,) = statement.fetch(), statement.layout
    assert field.type is HopType.JSON
    text = convert_value(value, field, HopType.STRING)
    assert json.loads(text) == {"a": True, "é": None, "n": 1.25, "more": ["2024-01-02T00:00:00", "AB"]}


@pytest.mark.parametrize(
    ("described", "value", "text"),
    [
        (column("A", "INTERVAL_DS"), -timedelta(1, 7384, 50_000), "-1 2:3:4.05"),
        (column("A", "INTERVAL_YM"), oracledb.IntervalYM(0, -2), "-0-2"),
        (column("A", "VECTOR"), array("d", [1.5, 2]), "[1.5,2.0]"),
        (column("A", "RAW"), b"\x0a\xff", "0AFF"),
    ],
)
def test_a_value_has_its_sql_text_and_not_pythons(sqlite, described, value, text):
    ((read,),) = Statement(session_on(sqlite, Replay([described], [(value,)])), "SELECT a FROM t").fetch()
    assert str(read) == text


def test_an_amount_is_bound_with_the_digits_that_it_was_read_with(sqlite):
    amount = Decimal("99999999999999.9999")
    session = session_on(sqlite, Replay([column("A", "NUMBER", 18, 4)], [(amount,)]))
    (batch,) = Statement(session, "SELECT a FROM t").read()
    assert Statement(session, "INSERT INTO u VALUES (?)", batch.layout.fields).bind_all(batch) == [(amount,)]


def test_an_object_is_an_error(sqlite):
    session = session_on(sqlite, Replay([column("SHAPE", "OBJECT")], [(object(),)]))
    with pytest.raises(HopError, match="Column 'SHAPE'.*Cast it"):
        Statement(session, "SELECT shape FROM t").fetch()


@pytest.mark.parametrize(
    ("result", "sql", "returned"),
    [(None, "BEGIN p(:1); END;", []), (HopType.NUMBER, "BEGIN :result := p(:1); END;", [Decimal("2.5")])],
)
def test_a_routine_is_called_in_a_block_which_hides_no_error(sqlite, result, sql, returned):
    replay = Replay()
    call = procedure_call(session_on(sqlite, replay), "p", [Argument(Field("a"), True, False)], result)
    assert ([value for value, _ in call.run(["x"])], replay.executed) == (returned, [sql])
