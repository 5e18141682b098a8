"""Pipelines of lookups and writers drawn from a seed. TEST_SEEDS says how many."""

import os
import random

import pytest

from engine.values.sizes import BATCH_ROWS
from tests.engine.connectors.databases.fixtures import step
from tests.engine.support import dummy, grid
from tests.engine.transforms.database.steps import KEY, LOAD_ALL, fill, lookup, output, run_in_batches
from tests.engine.transforms.database.test_sets_equal_single_rows import WRITERS

FIELDS = ["id:Integer", "code", "label", "price:Number", "flag", "day:Date:yyyy-D"]
COLUMNS = """
    id int, code varchar(4), label varchar(9) CHECK (label <> 'bad'), price numeric(6, 1),
    tk int, version int, valid_from timestamp, valid_to timestamp
"""
RANGE = "'1900-01-01 00:00:00.000'", "'2199-01-01 00:00:00.000'"


def random_rows(chance, count):
    """Some runs have distinct keys, some a few keys again and again, and some many bad rows."""
    ids = range(count) if chance.random() < 0.3 else chance.choices(range(chance.choice([6, 60])), k=count)
    labels = ["a", "b"] * chance.choice([1, 20]) + ["bad"] * chance.randrange(2)
    return [
        [
            id,
            chance.choice([f"c{id % 3}"] * 6 + ["x", None]),
            chance.choice(labels),
            chance.choice(["1.0", "1.04", "2"]),
        ]
        + [chance.choice("iud"), f"2024-{day}"]
        for day, id in enumerate(ids, 1)
    ]


def random_lookup(chance):
    if chance.random() < 0.2:
        sql = "SELECT tk AS found FROM known WHERE id BETWEEN ? AND 1 + ? ORDER BY tk"
        options = {"outer_join": chance.random() < 0.5, "cache": chance.random() < 0.5, "rowlimit": chance.randrange(3)}
        return step("Find", "DBJoin", sql=sql, parameter={"field": [{"name": "id"}] * 2}, **options)
    keys = [{**KEY, "condition": chance.choice(["=", "=", "<=", "<>"])}]
    keys += [{"name": "code", "field": "code", "condition": chance.choice(["=", "= ~NULL"])}] * chance.randrange(2)
    return lookup(
        chance.choice([{}, {"cache": True, "cache_size": chance.choice([0, 5])}, LOAD_ALL]),
        table="known",
        key=keys,
        value={"name": "tk", "rename": "found", "default": "-1", "type": "Integer"},
        orderby=chance.choice(["tk", "tk DESC"]),
        eat_row_on_failure=chance.random() < 0.2,
    )


def random_writer(chance):
    commit, kind = chance.choice([0, 1, 7, 45, 1000]), chance.choice([*WRITERS, "TableOutput", "TableOutput"])
    if kind != "TableOutput":
        return step("Write", kind, commit=commit, **{**WRITERS[kind], "cache_size": chance.choice([-1, 0, 5])})
    columns = {name: name for name in ("id", "code", "label", "price")}
    return output(columns, commit=commit, use_batch=chance.random() < 0.5, truncate=chance.random() < 0.3)


def result_of(database, seed, batch_rows):
    chance = random.Random(seed)
    stored = [(n % 50, f"'c{n % 50 % 3}'", "'a'", 1, n, 1, *RANGE) for n in range(1, 50, 2)]
    database.sql("DROP TABLE IF EXISTS t", "DROP TABLE IF EXISTS known")
    fill(database, COLUMNS, stored)
    fill(
        database,
        COLUMNS,
        [*stored, (7, "NULL", "'a'", 1, 98, 1, *RANGE), (9, "'c0'", "'a'", 1, 99, 1, *RANGE)],
        "known",
    )
    database.sql(*["CREATE INDEX by_id ON known (id)"] * chance.randrange(2), "SELECT 1")
    steps = [grid("Rows", FIELDS, random_rows(chance, 90)), random_lookup(chance), random_writer(chance), dummy("End")]
    hops = [("Rows", "Find"), ("Find", "Write"), ("Write", "End")]
    errors = [(name, f"Not {name}") for name, likely in (("Find", 0.3), ("Write", 0.6)) if chance.random() < likely]
    steps += [dummy(target) for _, target in errors]
    outcome = run_in_batches(database, batch_rows, *steps, hops=hops + errors, errors=errors, succeeds=None)
    table = sorted(map(repr, database.sql("SELECT * FROM t")))
    if not outcome.result.success:
        return table, "check constraint" in outcome.result.reason.lower()
    rows = {name: outcome.rows(name) for name, batches in outcome.written.items() if batches}
    # What a cache spares the database does depend on the batches.
    return table, rows, {**outcome.copy("Write").counters.as_dict(), "input": None}


@pytest.mark.parametrize("seed", range(int(os.environ.get("TEST_SEEDS", 6))))
@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_rows_and_tables_do_not_depend_on_where_batches_end(request, kind, seed):
    database = request.getfixturevalue(kind)
    seed += 1000 * (kind == "sqlite")
    whole = result_of(database, seed, BATCH_ROWS)
    assert whole[1], "It failed for another reason than a bad row"
    assert result_of(database, seed, [1 + seed % 5, 33 + seed % 12][seed % 2]) == whole
