"""Whatever a column's type, a statement for many rows stores and finds what a statement for one does."""

from decimal import Decimal

import pytest

from engine.connectors.databases.search import Search
from engine.connectors.databases.table import Condition, Insert, Parameter, Update
from engine.errors import RowError
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType
from tests.engine.connectors.databases.fixtures import id_rows, step, table_input
from tests.engine.support import grid, pipeline, prepare
from tests.engine.transforms.database.steps import KEY, fill, lookup

UNSPECIFIED = {"EXTRA_OPTION_POSTGRESQL.stringtype": "unspecified"}
TYPES = """
    CREATE DOMAIN code AS varchar(5); CREATE DOMAIN inner_code AS code CHECK (VALUE <> 'no');
    CREATE DOMAIN padded AS char(3); CREATE DOMAIN price AS numeric(4, 1); CREATE DOMAIN flags AS bit(3);
    CREATE DOMAIN codes AS varchar(2)[]; CREATE DOMAIN second AS timestamp(0); CREATE DOMAIN c_text AS text COLLATE "C";
    CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE TYPE pair AS (a varchar(2), b int); CREATE EXTENSION citext;
    CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)
"""
WORDS = ["ABCDE", "ABCDEFGH", "abcde", "AB    ", "A_ ", "no", 'a"\\b']
NUMBERS = ["1.2", "1.25", "149", "12345", 1.25, 0.1, 1e20, 149, Decimal("1.25")]
MOMENTS = ["2024-01-02 03:04:05", "2024-01-02 03:04:05.4", "2024-01-02 03:04:05+02"]
VALUES = {
    **dict.fromkeys(["code", "inner_code", "padded", "char(3)", "citext", "text COLLATE blind", "c_text"], WORDS),
    **dict.fromkeys(["price", "numeric(4, -2)", "real", "int", "varchar(3)"], NUMBERS),
    **dict.fromkeys(["flags", "bit(3)", "varbit(3)"], ["101", "1011", "10"]),
    **dict.fromkeys(["codes", "varchar(2)[]", "padded[]"], ["{ab}", "{abcd}", "{a,NULL}"]),
    **dict.fromkeys(["second", "timestamptz(0)", "date"], MOMENTS),
    "interval year": ["1", "1 year 2 months"],
    "name": ["a" * 63, "a" * 64, "a" * 63 + "%"],
    '"char"': ["a", "ab"],
    "mood": ["ok", "OK"],
    "pair": ["(ab,1)", "(abc,1)"],
    "cidr": ["10.0.0.0/8", "10.0.0.1/8", "10.0"],
    "jsonb": ['{"a": 1}', "{"],
}
FIELD_TYPES = {str: HopType.STRING, float: HopType.NUMBER, int: HopType.INTEGER, Decimal: HopType.BIG_NUMBER}
ID = Field("id", HopType.INTEGER)


def outcome_of(work):
    try:
        return work()
    except RowError:
        return "refused"


def differences(table, value):
    """A set may be refused where a single row is not, since its rows then go one by one."""
    field = Field("v", FIELD_TYPES[type(value)])
    row = Batch.from_rows(Layout([field, ID]), [(value, 1)])
    changes = [
        Insert(table, [Parameter("v", field), Parameter("id", ID)]),
        Update(table, [Parameter("v", field)], [Condition("id", "=", (ID,))]),
    ]
    run = table.session.connection.raw.execute

    def stored(write):
        run("DELETE FROM t WHERE id = 1; INSERT INTO t (id) VALUES (1)")
        write()
        return run("SELECT v::text FROM t WHERE id = 1 ORDER BY 1").fetchall()

    for change in changes:
        single = outcome_of(lambda: stored(lambda: change.statement.execute((value, 1))))  # noqa: B023
        yield change.sql(), single, outcome_of(lambda: stored(lambda: change.execute_all(row)))  # noqa: B023
    run("DELETE FROM t WHERE id = 1")
    for operator in ("=", "<", "LIKE"):
        search = Search(table, [Condition("v", operator, (field,))], ["id"], "id")
        single = outcome_of(lambda: search.first([value]) or (None,))  # noqa: B023
        yield operator, single, outcome_of(lambda: table.bulk.find(search, row.select([0])).rows.rows()[0])  # noqa: B023


@pytest.mark.parametrize(
    ("options", "columns"), [(UNSPECIFIED, VALUES), ({}, ["code", "char(3)", "citext", "price", "real"])]
)
def test_a_set_does_what_a_single_row_does_or_is_refused(postgresql, options, columns):
    postgresql.sql(TYPES)
    postgresql.configure(options)
    started = prepare(pipeline(table_input("SELECT 1")), home=postgresql.home).execution
    started.prepare()
    [reader] = started.transforms
    run, agreed = reader.session.connection.raw.execute, 0
    for column in columns:
        values = VALUES[column]
        run(f"DROP TABLE IF EXISTS t; DEALLOCATE ALL; CREATE TABLE t (id int, v {column})")
        for id, value in enumerate(values, 2):
            run(f"DO $$ BEGIN INSERT INTO t VALUES ({id}, '{value}'); EXCEPTION WHEN others THEN END $$")
        table = reader.table("", "t")
        for value in values:
            for work, single, together in differences(table, value):
                assert together in (single, "refused"), (column, value, work)
                agreed += together != "refused"
    started.run()
    assert agreed > 10 * len(columns)


def test_a_domain_cuts_no_text(postgresql):
    postgresql.configure(UNSPECIFIED)
    postgresql.sql("CREATE DOMAIN code AS varchar(5)")
    fill(postgresql, "id int, label code", [(id, f"'{id:05}'") for id in range(40)])
    rows = grid("Rows", ["id:Integer", "long"], [[id, f"{id:05}xyz"] for id in range(40)])
    find = lookup(key={"name": "long", "field": "label", "condition": "="})
    assert {row[-1] for row in postgresql.run(rows, find).rows("Find")} == {"?"}
    update = step("Write", "Update", lookup={"table": "t", "key": KEY, "value": {"name": "label", "rename": "long"}})
    assert "value too long for type character varying(5)" in postgresql.run(rows, update, succeeds=False).result.reason


@pytest.mark.parametrize(("column", "rows"), [("numeric(4, -1)", 39), ("int", 40)])
def test_a_key_that_its_column_rounds_is_found_by_a_later_row(postgresql, column, rows):
    postgresql.sql(f"CREATE TABLE t (id {column})")
    upsert = step("Write", "InsertUpdate", lookup={"table": "t", "key": KEY, "value": {"name": "id", "rename": "id"}})
    postgresql.run(id_rows([*range(101, 491, 10), 100]), upsert)
    assert postgresql.sql("SELECT count(*) FROM t") == [(rows,)]


def test_a_column_may_have_the_name_of_one_of_ours(postgresql):
    fill(postgresql, "id int, label text, hop_0 int", [(1, "'one'", 1)])
    found = postgresql.run(id_rows(range(40)), lookup(key={**KEY, "condition": ">="})).rows("Find")
    assert [label for _, label in found] == ["one"] * 2 + ["?"] * 38
