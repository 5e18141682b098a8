"""What the real driver sends to a stand-in for SQL Server, and what it makes of the answers."""

import threading
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import pytest

from engine.connectors.databases.access import open_connection
from engine.connectors.databases.session import Session
from engine.connectors.databases.statements import Statement
from engine.errors import HopError
from engine.runtime.execution import Stopped
from engine.values import sizes
from engine.values.field import Field
from engine.values.moments import from_datetime
from engine.values.types import HopType
from tests.engine.connectors.databases.fixtures import Database, id_rows, step, table_input
from tests.engine.connectors.databases.test_connections import dialect_of
from tests.engine.support import grid
from tests.engine.transforms.database.test_scripts import call, each_row
from tests.servers.tds import Call, Pause, read_literal, tds_server
from tests.servers.tds_tokens import Count, Error, Rows

MOMENT = datetime(2024, 1, 2, 3, 4, 5, 678_900)
OF_A_DATETIME = MOMENT.replace(microsecond=3000)
KEY = UUID("a985b0f2-eb75-4330-8eb0-4fa50506215b")
PATH = "C:\\in\\\nC:\\it's\\\\\r\nend\\\r"
IDS = Rows(["id int"], [(1,), (2,)])


@pytest.fixture
def server():
    with tds_server() as server:
        server.answer("@@TRANCOUNT", Rows([" int"], [(0,)]))
        server.answer(r"FROM (sys|information_schema)\.", Rows(["name nvarchar(128)"], []))
        yield server


@pytest.fixture
def database(server, tmp_path):
    url = f"jdbc:sqlserver://127.0.0.1:{server.port};encrypt=false"
    return Database("GENERIC", tmp_path, {"manualUrl": url, "username": "ann", "password": "p"}, None)


@pytest.fixture
def session(database):
    with Session(open_connection(dialect_of(database))) as session:
        yield session


def sent(session, server, sql, kind, value):
    """The type of the one parameter, and its value."""
    Statement(session, sql, [Field("a", kind)]).execute([from_datetime(value, kind) if kind.is_temporal else value])
    (made,) = server.calls
    return made.declarations.removeprefix("@hop_1 "), *made.values


def test_sql_with_parameters_arrives_as_it_was_written(database, server):
    sql = "DELETE t WHERE rate = '5%' AND id % 2 = 0 AND a LIKE '%smith%d' AND b = 1-? AND c = ?"
    database.run(grid("Rows", ["a:Integer", "b"], [[-5, "%s'"]]), each_row(sql, "a", "b", set_params=True))
    marked = sql.replace("?", " @hop_1 ", 1).replace("?", " @hop_2 ")
    assert server.calls == [Call(marked, "@hop_1 bigint, @hop_2 nvarchar(4000)", ["-5", "%s'"])]


@pytest.mark.parametrize(
    ("kind", "value", "declared", "constant"),
    [
        (HopType.STRING, PATH, "nvarchar(4000)", PATH),
        (HopType.STRING, "a\0b", "nvarchar(4000)", "a\0b".encode("utf-16-le")),
        pytest.param(HopType.STRING, "😀" * 2001, "nvarchar(max)", "😀" * 2001, id="long"),
        (HopType.BINARY, b"abc", "varbinary(8000)", b"abc"),
        (HopType.BINARY, None, "varbinary(8000)", None),
        (HopType.BOOLEAN, True, "bit", "1"),
        (HopType.NUMBER, 0.1, "float", "0.1e0"),
        (HopType.BIG_NUMBER, Decimal("99999999999999.9999"), "decimal(18,4)", "99999999999999.9999"),
        (HopType.BIG_NUMBER, Decimal("-1E-18"), "decimal(18,18)", "-0.000000000000000001"),
        (HopType.BIG_NUMBER, Decimal("1E+3"), "decimal(4,0)", "1000"),
        (HopType.BIG_NUMBER, Decimal("9." + "9" * 40), "decimal(38,36)", "10." + "0" * 36),
        (HopType.DATE, MOMENT, "datetime2", "2024-01-02T03:04:05.678"),
        (HopType.TIMESTAMP, MOMENT, "datetime2", "2024-01-02T03:04:05.678900"),
    ],
)
def test_a_value_arrives_whole(session, server, kind, value, declared, constant):
    assert sent(session, server, "EXEC p ?", kind, value) == (declared, constant)


@pytest.mark.parametrize(
    ("sql", "kind", "value", "declared"),
    [
        ("INSERT INTO t (a) VALUES (?)", HopType.NUMBER, 1234567.89, "decimal(9,2)"),
        ("INSERT INTO t (a) VALUES (? / 3)", HopType.NUMBER, 1234567.89, "float"),
        ("INSERT INTO t (a) VALUES (?)", HopType.NUMBER, 0.1 + 0.2, "float"),
        ("DELETE t WHERE a = ?", HopType.TIMESTAMP, OF_A_DATETIME, "varchar(23)"),
        ("UPDATE t SET a = ? WHERE b = 1", HopType.TIMESTAMP, OF_A_DATETIME, "datetime2"),
        ("DELETE t WHERE a >= ?", HopType.TIMESTAMP, OF_A_DATETIME, "datetime2"),
    ],
)
def test_a_value_that_meets_a_column_has_a_type_that_keeps_it(session, server, sql, kind, value, declared):
    assert sent(session, server, sql, kind, value)[0] == declared


def test_jtds_compares_the_value_of_a_datetime_column_as_one(database, server):
    with Session(
        open_connection(dialect_of(database, manualUrl=f"jdbc:jtds:sqlserver://127.0.0.1:{server.port}"))
    ) as own:
        assert sent(own, server, "DELETE t WHERE a > ?", HopType.DATE, OF_A_DATETIME)[0] == "datetime"


@pytest.mark.parametrize(("text", "declared"), [("Lodz", "varchar(4000)"), ("Łódź", "nvarchar(4000)")])
def test_text_is_a_varchar_on_request_where_no_letter_is_lost(database, server, text, declared):
    dialect = dialect_of(database, {"EXTRA_OPTION_GENERIC.sendStringParametersAsUnicode": "false"})
    with Session(open_connection(dialect)) as own:
        assert sent(own, server, "EXEC p ?", HopType.STRING, text) == (declared, text)


@pytest.mark.parametrize(("kind", "value"), [(HopType.NUMBER, float("inf")), (HopType.BIG_NUMBER, Decimal("1E38"))])
def test_a_number_that_the_server_cannot_hold_is_an_error(session, server, kind, value):
    with pytest.raises(HopError, match="cannot hold the number"):
        sent(session, server, "EXEC p ?", kind, value)


def test_sql_is_never_sent_cut_short(session, server):
    with pytest.raises(HopError, match="U\\+0000"):
        Statement(session, "DELETE t\0 WHERE id = 1").execute()
    assert not any("DELETE" in request for request in server.requests)


@pytest.mark.parametrize(
    ("mark", "text", "prefix"), [("'?'", "C:\\in\\\nend", "'"), ("?", "C:\\it's\\\nend", "'"), ("?", "Łódź", "N'")]
)
def test_text_that_is_pasted_into_a_script_arrives_whole(database, server, mark, text, prefix):
    database.run(grid("Rows", ["a"], [[text]]), each_row(f"PRINT {mark}", "a", quoteString=True))
    literal = server.requests[-1].removeprefix("PRINT ")
    assert literal.startswith(prefix) and read_literal(literal) == text


def test_jdbcs_call_becomes_exec(database, server):
    database.run(id_rows([7]), each_row("{call [my db].dbo.p(?, 'a)')}", "id", set_params=True))
    assert server.calls[0].sql == "EXEC [my db].dbo.p  @hop_1 , 'a)'"


@pytest.mark.parametrize("describes", [True, False])
def test_columns_become_hops_fields(database, server, describes):
    zoned = MOMENT.replace(tzinfo=timezone(-timedelta(hours=5, minutes=30)))
    columns = {
        "bigint": (-(2**63), "Integer", -(2**63)),
        "bit": (True, "Boolean", True),
        "float": (0.1, "Number", 0.1),
        "varchar(9)": ("é€", "String", "é€"),
        "varbinary(9)": (b"\0a", "Binary", b"\0a"),
        "uniqueidentifier": (KEY, "UUID", str(KEY)),
        "datetimeoffset(7)": (zoned, "String", "2024-01-02 03:04:05.6789000 -05:30"),
        "datetime2(6)": (MOMENT, "Timestamp", from_datetime(MOMENT, HopType.TIMESTAMP)),
        "datetime": (OF_A_DATETIME, "Timestamp", from_datetime(OF_A_DATETIME, HopType.TIMESTAMP)),
        "date": (date(2024, 1, 2), "Date", from_datetime(date(2024, 1, 2))),
        "time(0)": (time(3, 4), "Date", from_datetime(datetime(1970, 1, 1, 3, 4))),
    }
    stored, types, values = zip(*columns.values(), strict=True)
    named = [f"c{number} {kind}" for number, kind in enumerate(columns)]
    server.answer("everything", Rows(named, [stored, [None] * len(stored)]), describes=describes)
    with Session(open_connection(dialect_of(database))) as session:
        statement = Statement(session, "EXEC everything")
        assert statement.fetch() == [values, (None,) * len(values)]
    assert tuple(field.type.value for field in statement.layout) == types


def test_a_later_value_fits_a_column_that_began_with_nulls_and_was_not_described(session, server):
    statement, columns = Statement(session, "EXEC p"), ["a bigint", "b datetime", "c varbinary(9)"]
    server.answer("EXEC p", Rows(columns, []), describes=False)
    statement.fetch()
    server.answer("EXEC p", Rows(columns, [(2**62 + 1, OF_A_DATETIME, b"\xff")]), describes=False)
    assert statement.fetch() == [(2**62 + 1, from_datetime(OF_A_DATETIME, HopType.TIMESTAMP), "FF")]


@pytest.mark.parametrize(
    ("kind", "digits"), [("decimal(18,4)", "99999999999999.9999"), ("money", "-922337203685477.5807")]
)
def test_an_amount_is_copied_with_its_digits(database, server, kind, digits):
    server.answer("FROM (source|t WHERE)", Rows([f"amount {kind}"], [(Decimal(digits),)]))
    database.run(table_input("SELECT amount FROM source"), step("Write", "TableOutput", table="t"))
    assert [made.values for made in server.calls] == [[digits]]


def test_large_rows_come_in_batches_of_bounded_size(session, server, monkeypatch):
    monkeypatch.setattr("engine.connectors.databases.fetching.BATCH_BYTES", 2**20)
    monkeypatch.setattr(sizes, "BATCH_BYTES", 2**20)
    server.answer("large", Rows(["a varchar(max)"], [("x" * 100_000,)] * 50))
    lengths = [len(batch) for batch in Statement(session, "SELECT a FROM large").read()]
    assert sum(lengths) == 50 and max(lengths) <= 21


def test_table_output_sends_many_rows_in_a_request(database, server):
    count = min(2500, 20 * sizes.BATCH_ROWS)
    database.run(id_rows(range(count)), step("Write", "TableOutput", table="t", commit=1000))
    assert [made.values for made in server.calls] == [[str(id)] for id in range(count)]
    assert sum("INSERT" in request for request in server.requests) == -(-count // min(1000, sizes.BATCH_ROWS))
    assert server.requests[-1] == "COMMIT"


def test_an_error_among_many_rows_fails_the_run_before_the_commit(database, server):
    server.answer("INSERT", Count(1), IDS, Error("Violation of PRIMARY KEY", 2627), Count(1))
    outcome = database.run(id_rows(range(40)), step("Write", "TableOutput", table="t", commit=1000), succeeds=False)
    assert "Violation of PRIMARY KEY" in outcome.result.reason and "COMMIT" not in server.requests


def test_a_generated_key_is_asked_for_in_the_inserts_own_scope(database, server):
    server.answer("SCOPE_IDENTITY", Count(1), IDS, Rows([" decimal(38,0)"], [(Decimal(41),)]))
    outcome = database.run(id_rows([7]), step("Write", "TableOutput", table="t", return_keys=True, return_field="key"))
    assert outcome.rows("Write") == [(7, 41)]
    assert server.calls[0].sql.endswith("; SELECT SCOPE_IDENTITY()")


@pytest.mark.parametrize("bound", [True, False])
def test_changed_rows_are_counted(database, server, bound):
    server.answer("UPDATE", Count(3))
    update = each_row("UPDATE t SET a = ?", "id", set_params=bound, update_field="u")
    assert database.run(id_rows([7]), update).rows("Run") == [(7, 3)]


USES = {
    "procedure": lambda: call("p", "id IN Integer"),
    "function": lambda: call("p", "id IN Integer", result={"name": "r", "type": "Integer"}),
    "script": lambda: step("Run", "ExecSql", sql="EXEC p"),
    "script of a query": lambda: step("Run", "ExecSql", sql="SELECT * FROM p"),
    "row script": lambda: step("Run", "ExecSqlRow", sql_field="sql"),
    "input": lambda: table_input("EXEC p"),
    "input with a limit": lambda: table_input("SELECT 1 EXEC p", limit=1),
    "join": lambda: step("Join", "DBJoin", sql="EXEC p ?", rowlimit=1, parameter={"field": [{"name": "id"}]}),
    "action": None,
}


def use(database, name, **settings):
    if name == "action":
        return database.act(step("SQL", "SQL", sql="EXEC p"), **settings)
    return database.run(grid("Rows", ["id:Integer", "sql"], [[1, "EXEC p"]]), USES[name](), **settings)


@pytest.mark.parametrize("name", USES)
def test_a_procedure_that_returns_rows_runs_to_its_end(database, server, name):
    server.answer(r"\bp\b", Count(1), IDS, Rows(["other int"], [(3,)]), Pause(0.02), Count(1))
    use(database, name)
    assert server.cancelled == []
    assert len([request for request in server.finished if " p" in request and "describe" not in request]) == 1


@pytest.mark.parametrize("name", USES)
def test_a_procedure_that_fails_after_its_rows_fails_the_run(database, server, name):
    server.answer(r"\bp\b", IDS, IDS, Count(1), Error("The books do not balance"))
    assert "The books do not balance" in use(database, name, succeeds=False).result.reason


def test_only_the_first_result_is_read(database, server):
    server.answer("EXEC p", Count(5), IDS, Rows(["id int"], [(3,)]))
    assert database.read("EXEC p").rows("Read") == [(1,), (2,)]


def test_an_error_in_the_middle_of_the_rows_fails_the_run(database, server):
    server.answer("FROM t", Rows(["id int"], [(1,)], Error("Divide by zero error encountered.", 8134)))
    assert (
        "Divide by zero error encountered. (in: SELECT"
        in database.read("SELECT * FROM t", succeeds=False).result.reason
    )


def test_a_limit_breaks_off_a_plain_query(database, server):
    server.answer("FROM t", Rows(["id int"], [(1,)] * 5), Pause(60))
    statement = step("Join", "DBJoin", sql="SELECT * FROM t", rowlimit=1)
    assert database.run(id_rows([7, 8]), statement).rows("Join") == [(7, 1), (8, 1)]
    assert len(server.cancelled) == 2


@pytest.mark.parametrize("left_open", [0, 1])
def test_an_error_hop_goes_on_only_if_the_failure_left_no_transaction_open(database, server, left_open):
    server.answer("@@TRANCOUNT", Rows([" int"], [(left_open,)]))
    server.answer("EXEC p 1", Error("Refused"))
    outcome = database.run_with_error_hop(id_rows([1, 2]), each_row("EXEC p ?", "id"), succeeds=not left_open)
    assert ("EXEC p 2" in server.requests, "Refused (the SQL left" in outcome.result.reason) == (
        not left_open,
        bool(left_open),
    )


@pytest.mark.parametrize("before", [(), (IDS,)])
def test_a_stop_ends_the_statement(session, server, before):
    server.answer("slow", *before, Pause(60))
    threading.Timer(0.1, session.stop).start()
    with pytest.raises(Stopped):
        Statement(session, "EXEC slow").execute()
    assert "EXEC slow" not in server.finished


def test_a_stop_between_two_rows_does_not_pass_for_their_end(session, server):
    server.answer("FROM t", IDS)
    with pytest.raises(Stopped), session.running() as connection, connection.cursor() as cursor:
        cursor.execute("SELECT id FROM t")
        cursor.fetchone()
        session.stop()
        cursor.fetchall()


def test_two_dots_can_stand_between_a_database_and_its_table(sqlite):
    assert dialect_of(sqlite, {"MSSQL_DOUBLE_DECIMAL_SEPARATOR": "Y"}, type="MSSQL").table("d", "t") == "d..t"
