"""A trigger keeps a table from being written in sets. With and without one, every result must be the same."""

import random
from dataclasses import asdict

import pytest

from engine.connectors.databases.postgresql.bulk_table import BulkTable
from engine.values.sizes import FEWEST_FOR_A_SET
from tests.engine.connectors.databases.fixtures import step, table_input

# The stream is long enough for several sets between its bad rows and its commits.
UNIT = max(FEWEST_FOR_A_SET * 5 // 8, 3)
TABLE = """
    DROP TABLE IF EXISTS t;
    CREATE TABLE t (
        id int, code char(4), label text CHECK (label <> 'bad'), price numeric(6, 1),
        tk int, version int, valid_from timestamp, valid_to timestamp
    );
    INSERT INTO t SELECT n, 'c' || n % 3, 'a', 1, n, 1, '1900-01-01', '2199-01-01' FROM generate_series(1, 300, 2) n;
    CREATE OR REPLACE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'
"""
TRIGGER = "CREATE TRIGGER one_by_one AFTER TRUNCATE ON t EXECUTE FUNCTION nothing()"
KEYS = [{"name": "id", "field": "id", "condition": "="}, {"name": "code", "field": "code", "condition": "= ~NULL"}]
VALUES = [{"name": name, "rename": name, "update": True} for name in ("id", "code", "label", "price")]
LOOKUP = {"table": "t", "key": KEYS, "value": VALUES}
NATURAL = [{"name": name, "lookup": name} for name in ("id", "code")]
WRITERS = {
    "InsertUpdate": {"lookup": LOOKUP},
    "Update": {"lookup": LOOKUP, "error_ignored": True, "ignore_flag_field": "found"},
    "Delete": {"lookup": LOOKUP},
    "SynchronizeAfterMerge": {
        "lookup": LOOKUP,
        "operation_order_field": "flag",
        "order_insert": "i",
        "order_update": "u",
        "order_delete": "d",
    },
    "CombinationLookup": {
        "table": "t",
        "cache_size": -1,
        "fields": {"key": [*NATURAL, {"name": "label", "lookup": "label"}], "return": {"name": "tk"}},
    },
    "DimensionLookup": {
        "table": "t",
        "update": True,
        "cache_size": -1,
        "fields": {
            "key": NATURAL,
            "date": {"name": "day", "from": "valid_from", "to": "valid_to"},
            "field": [
                {"name": "label", "lookup": "label", "update": "Insert"},
                {"name": "price", "lookup": "price", "update": "Punch through"},
            ],
            "return": {"name": "tk", "version": "version"},
        },
    },
}


def stream(with_bad_rows, repeats):
    """Distinct keys at first and then repeated ones, with spaces, nulls and digits that the table does not keep."""
    choose = random.Random(7).choice
    rows = []
    for number, id in enumerate(
        [*range(13 * UNIT), *(choose(range(12 * UNIT, 14 * UNIT)) for _ in range(repeats * UNIT))]
    ):
        code = choose([f"'c{id % 3}'"] * 4 + [f"'c{id % 3} '", "NULL"])
        label = "bad" if with_bad_rows and number in (*range(10 * UNIT, 10 * UNIT + 12), 15 * UNIT) else choose("ab")
        price = choose(["1.0", "1.04", "2.0"])
        rows.append(f"({id}, {code}, '{label}', {price}::float8, '{choose('iud')}', DATE '2024-01-01' + {number})")
    return table_input(f"SELECT * FROM (VALUES {', '.join(rows)}) v (id, code, label, price, flag, day)")


@pytest.mark.parametrize("errors", ["none", "fail", "error hop", "error limit"])
@pytest.mark.parametrize(("type", "repeats"), [*((type, 3) for type in WRITERS), ("InsertUpdate", 0)])
def test_rows_results_and_counters_are_the_same(postgresql, monkeypatch, type, repeats, errors):
    sets, apply = [], BulkTable.apply
    monkeypatch.setattr(BulkTable, "apply", lambda *arguments: sets.append(1) or apply(*arguments))
    steps = stream(errors != "none", repeats), step("Write", type, commit=2 * UNIT + 5, **WRITERS[type])
    succeeds = errors in ("none", "error hop") or type == "Delete"
    seen = []
    for extra in (TRIGGER, "SELECT 1"):
        assert not sets
        postgresql.sql(TABLE, extra)
        if errors in ("none", "fail"):
            outcome = postgresql.run(*steps, succeeds=succeeds)
        else:
            limits = {"max_errors": 1} if errors == "error limit" else None
            outcome = postgresql.run_with_error_hop(*steps, limits=limits, succeeds=succeeds)
        table = postgresql.sql("SELECT t::text FROM t ORDER BY 1")
        rows = outcome.result.success and outcome.rows("Write")
        seen.append((table, rows, asdict(outcome.copy("Write").counters), outcome.result.reason))
    assert sets
    assert seen[0] == seen[1]


def test_a_unique_value_moves_between_rows_only_in_their_order(postgresql):
    postgresql.sql(
        "CREATE TABLE t (id int, seat int UNIQUE)", "INSERT INTO t SELECT n, n FROM generate_series(1, 50) n"
    )
    lookup = {"table": "t", "key": KEYS[0], "value": {"name": "seat", "rename": "seat"}}
    rows = table_input("SELECT n AS id, n - 1 AS seat FROM generate_series(50, 1, -1) n")
    outcome = postgresql.run(rows, step("Write", "Update", commit=100, lookup=lookup), succeeds=False)
    assert "Key (seat)=(49) already exists" in outcome.result.reason


def test_keys_that_the_table_takes_for_equal_meet_in_one_row(postgresql):
    postgresql.sql("CREATE TABLE t (day date, n int)")
    values = [{"name": name, "rename": name, "update": True} for name in ("day", "n")]
    lookup = {"table": "t", "key": {"name": "day", "field": "day", "condition": "="}, "value": values}
    rows = table_input("SELECT TIMESTAMP '2024-01-01' + n * INTERVAL '1 hour' AS day, n FROM generate_series(0, 47) n")
    postgresql.run(rows, step("Write", "InsertUpdate", commit=100, lookup=lookup))
    assert postgresql.sql("SELECT n FROM t ORDER BY day") == [(23,), (47,)]
