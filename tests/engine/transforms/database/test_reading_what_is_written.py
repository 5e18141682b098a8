"""Pipelines in which one transform reads a table that another writes."""

import pytest

from engine.values.sizes import BATCH_ROWS
from tests.engine.connectors.databases.fixtures import id_rows, step, table_input
from tests.engine.support import dummy, pipeline, prepare, save, transform, with_row_set
from tests.engine.transforms.database.steps import KEY, fill, finished, lookup, output, run_in_batches

FOUND = {"name": "id", "rename": "found", "type": "Integer"}
MISSING = transform("Missing", "FilterRows", compare={"condition": {"leftvalue": "found", "function": "IS NULL"}})
INSERT = output({"id": "id"}, commit=1)
TWICE = id_rows([*range(30)] * 2)


def join(sql, **options):
    return step("Find", "DBJoin", sql=sql, outer_join=True, parameter={"field": {"name": "id"}}, **options)


def upsert(name="Upsert", table="t", **options):
    values = [{"name": "id", "rename": "id"}]
    return step(name, "InsertUpdate", lookup={"table": table, "key": KEY, "value": values}, **options)


def count(database, table="t"):
    return database.sql(f"SELECT count(*), count(DISTINCT id) FROM {table}")[0]


@pytest.mark.parametrize("write", [{**INSERT, "commit": 10}, {**INSERT, "commit": 5, "use_batch": False}])
def test_insert_if_missing_inserts_each_key_once(any_db, write):
    any_db.sql("CREATE TABLE t (id int)")
    finished(with_row_set(pipeline(TWICE, lookup(value=FOUND), MISSING, write), any_db.home, 10))
    assert count(any_db) == (30, 30)


@pytest.mark.parametrize(
    "find",
    [
        lookup({"cache": True}, value=FOUND),
        lookup({"copies": 2}, value=FOUND),
        {**lookup(value=FOUND, schema="public", table="T"), "connection": "same"},
        lookup(value=FOUND, table="seen"),
        join('SELECT id AS found FROM public."t" WHERE id = ?', cache=True),
        join("SELECT known(?) AS found"),
    ],
)
def test_however_the_table_is_read(postgresql, find):
    postgresql.configure(name="same", hostname="localhost")
    postgresql.sql(
        "CREATE TABLE t (id int); CREATE VIEW seen AS SELECT * FROM t",
        "CREATE FUNCTION known(bigint) RETURNS int LANGUAGE sql AS 'SELECT id FROM t WHERE id = $1'",
    )
    finished(with_row_set(pipeline(TWICE, find, MISSING, INSERT), postgresql.home, 10))
    assert count(postgresql) == (30, 30)


def test_or_written(sqlite):
    sqlite.sql(
        "CREATE TABLE t (id int)",
        "CREATE TABLE inbox (id int)",
        "CREATE TRIGGER pass AFTER INSERT ON inbox BEGIN INSERT INTO t VALUES (new.id); END",
    )
    finished(with_row_set(pipeline(TWICE, lookup(value=FOUND), MISSING, {**INSERT, "table": "inbox"}), sqlite.home, 10))
    assert count(sqlite) == (30, 30)


def test_the_writer_may_be_in_a_mapping(sqlite):
    sqlite.sql("CREATE TABLE t (id int)")
    inner = pipeline(transform("In", "MappingInput"), INSERT, transform("Out", "MappingOutput"))
    mapping = transform("Map", "SimpleMapping", filename=save(sqlite.home, "inner.hpl", inner))
    finished(with_row_set(pipeline(TWICE, lookup(value=FOUND), MISSING, mapping), sqlite.home, 10))
    assert count(sqlite) == (30, 30)


@pytest.mark.parametrize(
    ("steps", "rows"),
    [
        ([lookup(value=FOUND), INSERT], 100),
        ([lookup(value=FOUND), {**INSERT, "commit": 2500}], 2500),
        ([lookup(value=FOUND), {**INSERT, "commit": 0}], 10_000),
        ([upsert(copies=2, commit=500)], 500),
        ([table_input("SELECT * FROM T WHERE id = ?", execute_each_row=True), INSERT], 100),
        ([upsert()], BATCH_ROWS),
        ([lookup(value=FOUND, table="other"), INSERT], BATCH_ROWS),
        ([lookup({"cache": True, "cache_load_all": True}, value=FOUND), INSERT], BATCH_ROWS),
        ([table_input("SELECT * FROM t"), upsert()], BATCH_ROWS),
        ([{**lookup(value=FOUND), "connection": "elsewhere"}, INSERT], BATCH_ROWS),
    ],
)
def test_only_such_a_pipeline_gets_smaller_batches(postgresql, steps, rows):
    postgresql.configure(name="elsewhere", databaseName="postgres")
    outcome = prepare(pipeline(id_rows([]), *steps), home=postgresql.home)
    assert outcome.execution.prepare()
    assert outcome.execution.exchange.batch_rows == min(rows, BATCH_ROWS)
    outcome.execution.stop()
    outcome.execution.run()


def test_a_writer_does_not_wait_for_rows_while_another_waits_for_its_locks(any_db):
    fill(any_db, "id int PRIMARY KEY, a int, b int", [(id, "NULL", "NULL") for id in range(30)])
    updates = [
        step(
            column, "Update", commit=1000, lookup={"table": "t", "key": KEY, "value": {"name": column, "rename": "id"}}
        )
        for column in "ab"
    ]
    finished(with_row_set(pipeline(id_rows(range(30)), *updates), any_db.home, 10))
    assert any_db.sql("SELECT count(*) FROM t WHERE a = id AND b = id") == [(30,)]


def test_two_writers_take_turns_on_one_sqlite_file(sqlite):
    sqlite.sql("CREATE TABLE t (id int)", "CREATE TABLE u (id int)")
    sqlite.configure({"EXTRA_OPTION_SQLITE.busy_timeout": "5000"})
    steps = id_rows(range(40)), upsert(commit=1000), upsert("Second", "u", commit=1000)
    finished(with_row_set(pipeline(*steps, dummy("End")), sqlite.home, 2))
    assert count(sqlite) == count(sqlite, "u") == (40, 40)


def test_a_lookup_does_not_wait_for_a_truncation_that_waits_for_its_rows(postgresql):
    postgresql.sql("CREATE TABLE t (id int)")
    steps = TWICE, lookup(value=FOUND), MISSING, {**INSERT, "truncate": True, "commit": 30}
    finished(with_row_set(pipeline(*steps), postgresql.home, 10))
    assert count(postgresql) == (30, 30)


def test_a_cached_row_outlasts_the_tables_reload(sqlite):
    fill(sqlite, "id int, label text", [(1, "'one'"), (2, "'two'")])
    reload = output({"label": "found"}, truncate=True, commit=1)
    run_in_batches(sqlite, 2, id_rows([1, 2] * 5), lookup({"cache": True}), reload)
    assert sqlite.sql("SELECT label FROM t") == [("one",), ("two",)] * 5


def test_table_input_can_feed_a_writer_that_empties_its_table(any_db):
    # More than the queues hold, and than the driver takes at a time.
    digits = fill(any_db, "n int", [(n,) for n in range(10)], "digits")
    wide = 5 if BATCH_ROWS > 100 else 2
    sources = ", ".join(f"digits d{n}" for n in range(wide))
    digits.sql(f"CREATE TABLE t AS SELECT {' + '.join(f'd{n}.n * {10**n}' for n in range(wide))} AS id FROM {sources}")
    steps = table_input("SELECT * FROM t WHERE id % 5 = 0 OR id < 10000"), output(truncate=True, commit=5000)
    expected = sum(id % 5 == 0 or id < 10_000 for id in range(10**wide))
    run_in_batches(any_db, min(BATCH_ROWS, 1000), *steps)
    assert count(any_db) == (expected, expected)
