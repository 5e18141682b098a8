"""What each database's types become, and that values come back as they went in."""

from decimal import Decimal

import pytest

from engine.connectors.databases.columns import native_column
from engine.errors import RowError
from engine.values.field import Field
from engine.values.types import HopType
from tests.engine.connectors.databases.fixtures import id_rows, step, table_input
from tests.engine.support import grid, transform


def described(outcome):
    types = [field.type.value for field in outcome.batch("Read").layout]
    return list(zip(types, outcome.text("Read")[0], strict=True))


POSTGRESQL_VALUES = {
    "1::int2": ("Integer", "1"),
    "12.5::numeric(10,2)": ("Number", "12.5"),
    "42::numeric(9,0)": ("Integer", "42"),
    "0.00000001::numeric": ("BigNumber", "0.00000001"),
    "0.1::real": ("Number", "0.1"),
    "'-Infinity'::float8": ("Number", "-∞"),
    r"E'a\tb\\N\n\"c'": ("String", 'a\tb\\N\n"c'),
    r"'\N'::text": ("String", "\\N"),
    "''::text": ("String", ""),
    "NULL::text": ("String", None),
    "'ab'::char(4)": ("String", "ab  "),
    "false": ("Boolean", "N"),
    "'0001-02-03'::date": ("Date", "0001/02/03 00:00:00.000"),
    "'13:04:05.25'::time": ("Date", "1970/01/01 13:04:05.250"),
    "'9999-12-31 23:59:59.123456'::timestamp": ("Timestamp", "9999/12/31 23:59:59.123456000"),
    "'2024-07-05 13:04:05+00'::timestamptz": ("Timestamp", "2024/07/05 15:04:05.000000000"),
    "'24:00'::time": ("Date", "1970/01/02 00:00:00.000"),
    "'10.1.2.3/8'::inet": ("Internet Address", "10.1.2.3/8"),
    "'::1'::inet": ("Internet Address", "::1"),
    "(-1234.5)::money": ("Number", "-1234.5"),
    "'abc'::bytea": ("Binary", "abc"),
    """'{"a": [1, 2]}'::jsonb""": ("JSON", '{\n  "a" : [ 1, 2 ]\n}'),
    "ARRAY[1, 2]": ("String", "{1,2}"),
    "'1 day'::interval": ("String", "1 day"),
}


@pytest.mark.parametrize("count", [1, 100])
@pytest.mark.parametrize("bound", [False, True])
def test_postgresql_types_are_the_same_however_they_are_fetched(postgresql, count, bound):
    sql = f"SELECT {', '.join(POSTGRESQL_VALUES)} FROM generate_series(1, {'?' if bound else count})"
    steps = [grid("Count", ["n:Integer"], [[count]])] * bound + [table_input(sql)]
    outcome = postgresql.run(*steps, properties={"user.timezone": "Europe/Paris"})
    assert described(outcome) == list(POSTGRESQL_VALUES.values())
    assert len(outcome.rows("Read")) == count


def test_a_single_column_keeps_its_empty_and_null_rows(postgresql):
    assert postgresql.read("VALUES (''), (NULL), ('\ufeffa'), ('')").rows("Read") == [
        ("",),
        (None,),
        ("\ufeffa",),
        ("",),
    ]


def test_a_text_column_is_written_to_a_file_as_it_is(postgresql):
    file = {"name": "${PROJECT_HOME}/out", "extension": "txt"}
    write = transform("Write", "TextFileOutput", file=file, format="UNIX", header=False)
    postgresql.run(table_input("SELECT 'words'::text"), write)
    assert (postgresql.home / "out.txt").read_text() == "words\n"


def test_infinite_dates_go_back_as_they_came(postgresql):
    postgresql.sql("CREATE TABLE t (d date, s timestamp)")
    sql = "SELECT 'infinity'::date AS d, '-infinity'::timestamp AS s FROM generate_series(1, 40)"
    postgresql.run(table_input(sql), step("Write", "TableOutput", table="t"))
    assert postgresql.sql("SELECT DISTINCT d::text, s::text FROM t") == [("infinity", "-infinity")]


def test_a_value_that_hop_cannot_hold_names_its_column(postgresql):
    assert "Column 'n' is read as BigNumber" in postgresql.read("SELECT 'NaN'::numeric n", succeeds=False).result.reason


def test_mysql_types(any_mysql):
    any_mysql.sql(
        "SET sql_mode = ''",
        "CREATE TABLE t (a tinyint(1), b bigint unsigned, c decimal(8,2), d datetime(3), e date, f time, g text,"
        " h blob, i bit(1), j year, k date)",
        "INSERT INTO t VALUES (1, 18446744073709551615, 1.5, '2024-01-02 03:04:05.678', '2024-01-02', '03:04:05',"
        " 'é%', 'x', 0, 2024, '0000-00-00')",
    )
    assert described(any_mysql.read("SELECT * FROM t")) == [
        ("Boolean", "Y"),
        ("BigNumber", "18446744073709551615.0"),
        ("Number", "1.5"),
        ("Timestamp", "2024/01/02 03:04:05.678000000"),
        ("Date", "2024/01/02 00:00:00.000"),
        ("Date", "1970/01/01 03:04:05.000"),
        ("String", "é%"),
        ("Binary", "x"),
        ("Boolean", "N"),
        ("Date", "2024/01/01 00:00:00.000"),
        ("Date", None),
    ]


def test_mysql_values_at_the_edges(any_mysql):
    any_mysql.sql("CREATE TABLE t (b bit(64), y year)", f"INSERT INTO t VALUES ({2**64 - 1}, 0), (5, 1901)")
    outcome = any_mysql.run(
        table_input("SELECT * FROM t"),
        step(
            "Write",
            "TableOutput",
            table="t",
            specify_fields=True,
            fields={"field": [{"column_name": "b", "stream_name": "b"}]},
        ),
    )
    assert outcome.text("Read")[:2] == [("18446744073709551615", None), ("5", "1901/01/01 00:00:00.000")]
    assert any_mysql.sql("SELECT count(*) FROM t WHERE b = ~0") == [(2,)]


@pytest.mark.parametrize("value", ["TIME '25:00:00'", "TIME '-01:00:00'"])
def test_a_mysql_time_that_is_no_time_of_day_names_its_column(any_mysql, value):
    assert "Column 'v' is read as Date" in any_mysql.read(f"SELECT {value} v", succeeds=False).result.reason


def test_addresses_with_masks_are_sorted_and_copied(postgresql):
    postgresql.sql("CREATE TABLE t (a inet)")
    read = table_input("SELECT unnest('{10.0.0.1/8, 9.0.0.1}'::inet[]) a")
    ordered = transform("Sort", "SortRows", fields={"field": [{"name": "a"}]})
    postgresql.run(read, ordered, step("Write", "TableOutput", table="t"))
    assert postgresql.sql("SELECT a::text FROM t") == [("9.0.0.1/32",), ("10.0.0.1/8",)]


def test_bytes_that_are_no_text_are_not_replaced(sqlite):
    assert "Column 'b' is read as String" in sqlite.read("SELECT x'ff' b", succeeds=False).result.reason


def test_redshift_gets_no_cast_that_would_cut_a_value(postgresql):
    postgresql.configure(type="REDSHIFT")
    rows = grid("Rows", ["b:BigNumber", "s"], [["1.25", "text"]])
    [(*values, sent)] = postgresql.run(rows, table_input("SELECT ?, ?, current_query()")).rows("Read")
    assert values == [Decimal("1.25"), "text"] and "::" not in sent


@pytest.mark.parametrize(("type", "unsized"), [("MYSQL", ("BigNumber", 22, -1)), ("MARIADB", ("Number", -1, -1))])
def test_mysql_floating_columns_have_the_sizes_that_hop_sees(any_mysql, type, unsized):
    any_mysql.configure(type=type)
    any_mysql.sql("CREATE TABLE t (a double, b double(10,2), c double(20,4), d float(7,2))")
    sizes = [
        (each.type.value, each.length, each.precision)
        for each in any_mysql.read("SELECT * FROM t").batch("Read").layout
    ]
    assert sizes == [unsized, ("Number", 8, 2), ("BigNumber", 16, 4), ("Number", 5, 2)]


@pytest.mark.parametrize("count", [1, 40])
def test_mysql_rounds_and_spells_a_number_as_it_does_for_hop(any_mysql, count):
    any_mysql.sql("CREATE TABLE t (a int, b text)")
    any_mysql.run(
        grid("Rows", ["a:Number", "b:Number"], [["2.5", "3"]] * count), step("Write", "TableOutput", table="t")
    )
    assert any_mysql.sql("SELECT DISTINCT * FROM t") == [(3, "3.0")]


def test_a_lenient_mysql_server_still_cuts_no_text(any_mysql):
    [(mode,)] = any_mysql.sql("CREATE TABLE t (a char(2))", "SELECT @@GLOBAL.sql_mode")
    any_mysql.sql("SET GLOBAL sql_mode = ''")
    try:
        outcome = any_mysql.run(
            grid("Rows", ["a"], [["long"]]), step("Write", "TableOutput", table="t"), succeeds=False
        )
    finally:
        any_mysql.sql(f"SET GLOBAL sql_mode = '{mode}'")
    assert "too long" in outcome.result.reason


def test_a_table_without_transactions_cuts_no_text_in_a_later_row(any_mysql):
    any_mysql.sql("CREATE TABLE t (id varchar(2)) ENGINE = MyISAM")
    outcome = any_mysql.run(id_rows(range(60, 101), "String"), step("Write", "TableOutput", table="t"), succeeds=False)
    assert "Data too long" in outcome.result.reason


def test_mysql_timestamps_are_stored_in_the_connections_time_zone(any_mysql):
    any_mysql.configure({"EXTRA_OPTION_MYSQL.serverTimezone": "UTC"}, type="MYSQL")
    any_mysql.sql("CREATE TABLE t (s datetime)")
    paris = {"properties": {"user.timezone": "Europe/Paris"}}
    any_mysql.run(
        grid("Rows", ["s:Timestamp"], [["2024-01-02 03:00:00"]]), step("Write", "TableOutput", table="t"), **paris
    )
    assert any_mysql.sql("SELECT hour(s) FROM t") == [(2,)]
    assert any_mysql.read("SELECT s FROM t", **paris).text("Read") == [("2024/01/02 03:00:00.000000000",)]


def test_sqlite_types_follow_the_declaration_or_else_the_values(sqlite):
    sqlite.sql(
        "CREATE TABLE t (a bigint, b real, c date, d datetime, e boolean, f numeric)",
        "INSERT INTO t VALUES (1, 2, '2024-01-02', 86400000, 1, 3), (2, 2, NULL, NULL, 0, 3.5)",
    )
    assert described(sqlite.read("SELECT *, a + 1, date(c) FROM t")) == [
        ("Integer", "1"),
        ("Number", "2.0"),
        ("Date", "2024/01/02 00:00:00.000"),
        ("Date", "1970/01/02 00:00:00.000"),
        ("Boolean", "Y"),
        ("Number", "3.0"),
        ("Integer", "2"),
        ("String", "2024-01-02"),
    ]


def test_a_whole_number_that_is_too_large_names_its_column():
    column = native_column(Field("n", HopType.INTEGER))
    with pytest.raises(RowError, match="'n' is read as Integer"):
        column.read_all([1, 2**63])


def test_sqlite_text_in_a_number_column_is_an_error_and_not_zero(sqlite):
    sqlite.sql("CREATE TABLE t (a integer)", "INSERT INTO t VALUES ('many')")
    assert "'a' is read as Integer, but holds [many]" in sqlite.read("SELECT a FROM t", succeeds=False).result.reason


def test_duckdb_nanoseconds_are_read(duckdb):
    outcome = duckdb.read("SELECT TIMESTAMP_NS '2024-01-02 03:04:05.12345678', TIMESTAMP_NS '2024-01-02'")
    assert outcome.text("Read") == [("2024/01/02 03:04:05.123456780", "2024/01/02 00:00:00.000000000")]


def test_duckdb_types(duckdb):
    sql = "SELECT sum(1), INTERVAL 1 MONTH, ['a'], 1.5, TIME '01:02:03',"
    sql += " '{\"a\": 1}'::json, TIMESTAMPTZ '2024-01-02 03:04:05+01'"
    assert described(duckdb.read(sql, properties={"user.timezone": "UTC"})) == [
        ("String", "1"),
        ("String", "1 month"),
        ("String", "[a]"),
        ("Number", "1.5"),
        ("Date", "1970/01/01 01:02:03.000"),
        ("JSON", '{\n  "a" : 1\n}'),
        ("Timestamp", "2024/01/02 02:04:05.000000000"),
    ]


@pytest.mark.parametrize("count", [1, 40])
def test_values_come_back_as_they_were_written(any_db, count):
    moment = "timestamp" if any_db.type not in ("MYSQL", "MARIADB") else "datetime(3)"
    any_db.sql(f"CREATE TABLE t (s varchar(40), i bigint, n double precision, b decimal(30,5), f boolean, d {moment})")
    fields = ["s", "i:Integer", "n:Number", "b:BigNumber", "f:Boolean", "d:Timestamp"]
    full = ['it\'s 100% "?"\\\n\\.', -(2**63), "0.1", "12.125", "Y", "2024-03-31 03:30:00.123"]
    rows = grid("Rows", fields, [full, [None] * 6] * count)
    zone = {"user.timezone": "Europe/Paris"}
    written = any_db.run(rows, step("Write", "TableOutput", table="t"), properties=zone).rows("Rows")
    assert written[0][3] == Decimal("12.125")
    read = any_db.read("SELECT * FROM t", properties=zone).rows("Read")
    assert [(*row[:2], row[2] and float(row[2]), *row[3:]) for row in read] == written


def test_postgresql_converts_many_rows_as_it_converts_one(postgresql):
    columns = "a int, b numeric, c text, d text, e date, f timestamptz, g numeric(6,2), h bytea, i text, j jsonb"
    fields = [
        *("a:Number", "b:Number", "c:Number", "d:Date:yyyy-MM-dd HH:mm", "e:Date:yyyy-MM-dd HH:mm", "f:Timestamp"),
        {"name": "g", "type": "Number", "precision": 1},
        *("h:Binary", {"name": "i", "type": "String", "trim_type": "both"}, "j:JSON"),
    ]
    row = ["2.5", "0.30000000000000004", "2", "2024-01-02 03:00", "2024-01-02 23:59", "2024-07-01 01:02:03.0000006"]
    row += ["1.25", "é\\", " NULL ", '{"a": "\\"b\\\\"}']
    stored = []
    for count in (1, 40):
        postgresql.sql("DROP TABLE IF EXISTS t", f"CREATE TABLE t ({columns})")
        steps = grid("Rows", fields, [row] * count), step("Write", "TableOutput", table="t")
        postgresql.run(*steps, properties={"user.timezone": "Asia/Kolkata"})
        stored.append(postgresql.sql("SELECT DISTINCT * FROM t"))
    assert stored[0] == stored[1]
    assert stored[0][0][:4] + stored[0][0][6:7] == (2, Decimal("0.3"), "2", "2024-01-02 03:00:00+05:30", Decimal("1.2"))


def test_booleans_and_timestamps_fall_back_where_the_connection_lacks_them(postgresql):
    postgresql.configure({"SUPPORTS_BOOLEAN_DATA_TYPE": "N", "SUPPORTS_TIMESTAMP_DATA_TYPE": "N"})
    outcome = postgresql.run(grid("Rows", ["f:Boolean"], [["Y"]]), table_input("SELECT ?, '2024-01-02'::timestamp"))
    assert described(outcome) == [("String", "Y"), ("Date", "2024/01/02 00:00:00.000")]


@pytest.mark.parametrize("fields", [["a"], ["a", "b"]])
def test_text_that_looks_like_the_signs_of_copy_stays_text(postgresql, fields):
    postgresql.sql("CREATE TABLE t (n serial, a text, b text)")
    texts = r"ARRAY['\.', '\N', E'a\n\\.\nb', 'a,b', chr(34), ' ', chr(13), '', NULL]"
    source = f"FROM generate_series(1, 5) n, unnest({texts}) WITH ORDINALITY u (v, place) ORDER BY n, place"
    read = table_input(f"SELECT {', '.join(f'v AS {name}' for name in fields)} {source}")
    postgresql.run(
        read, step("Write", "TableOutput", table="t"), properties={"HOP_EMPTY_STRING_DIFFERS_FROM_NULL": "Y"}
    )
    assert postgresql.sql("SELECT a FROM t ORDER BY n") == postgresql.sql(f"SELECT v {source}")


def test_a_fields_comment_is_its_columns_name(sqlite):
    assert [field.comments for field in sqlite.read("SELECT 1 AS a, 'x' AS b").batch("Read").layout] == ["a", "b"]
