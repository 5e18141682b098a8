"""Database lookup's "Load all data from table", and Dimension lookup's "Pre-load the cache"."""

import pytest

from engine.connectors.databases.search import Search
from engine.connectors.databases.session import Session
from tests.engine.connectors.databases.fixtures import id_rows, step
from tests.engine.support import grid, pipeline, prepare, save_metadata, transform, wait_until
from tests.engine.transforms.database.steps import KEY, LOAD_ALL, fill, finished, lookup, output, run_in_batches

IDS = range(36)
LABELLED = [(id, f"'old {id}'") for id in IDS]
RELOAD = output({"id": "id", "label": "found"}, truncate=True, commit=5)
# The first is matched in memory, and the second in a copy of the table.
BY_ID = [lookup(LOAD_ALL), lookup(LOAD_ALL, key={**KEY, "condition": "<="}, orderby="id DESC")]


def is_reloaded(database):
    return database.sql("SELECT id, label FROM t ORDER BY id") == [(id, f"old {id}") for id in IDS]


@pytest.mark.parametrize(("find", "copies"), [(BY_ID[0], 1), (BY_ID[1], 2)])
def test_rows_keep_their_values_though_the_table_is_emptied_and_loaded_again(any_db, find, copies):
    fill(any_db, "id int, label varchar(9)", LABELLED)
    outcome = run_in_batches(any_db, 4, id_rows(IDS), {**find, "copies": copies}, RELOAD)
    assert is_reloaded(any_db)
    assert outcome.copy("Find").counters.input == len(IDS)


@pytest.mark.parametrize("find", BY_ID)
def test_a_copy_that_gets_its_first_row_late_does_not_wait_for_the_writers_lock(postgresql, find):
    fill(postgresql, "id int, label varchar(9)", LABELLED)
    slow = transform("Slow", "Delay", timeout=50, scaletime="milliseconds")
    run_in_batches(postgresql, 1, id_rows([1, 2, 3]), slow, {**find, "copies": 3}, {**RELOAD, "commit": 0})
    assert postgresql.sql("SELECT label FROM t ORDER BY id") == [("old 1",), ("old 2",), ("old 3",)]


@pytest.mark.parametrize("obstacle", ["pool", "read only"])
def test_they_also_do_where_the_database_allows_no_copy(request, obstacle):
    database = request.getfixturevalue("pgbouncer" if obstacle == "pool" else "postgresql")
    database.configure({"EXTRA_OPTION_POSTGRESQL.prepareThreshold": "0"})
    options = {"EXTRA_OPTION_POSTGRESQL.options": "-c default_transaction_read_only=on"}
    database.configure(
        options if obstacle == "read only" else {"EXTRA_OPTION_POSTGRESQL.prepareThreshold": "0"}, name="reader"
    )
    fill(database, "id int, label varchar(9)", LABELLED)
    find = {**BY_ID[1], "connection": "reader", "copies": 2}
    ends = {"hops": [("Rows", "Find"), ("Find", "Write"), ("Find", "Bad")], "errors": [("Find", "Bad")]}
    outcome = run_in_batches(database, 4, id_rows([-1, *IDS]), find, RELOAD, transform("Bad", "Dummy"), **ends)
    assert is_reloaded(database)
    assert [(row[0], row[-1]) for row in outcome.rows("Bad")] == [(-1, "DBL001")]


def test_a_copy_leaves_a_transactional_run_whole(any_db):
    fill(any_db, "id int, label varchar(9)", LABELLED)
    save_metadata(
        any_db.home, "pipeline-run-configuration", "one", engineRunConfiguration={"Local": {"transactional": True}}
    )
    first = output({"id": "id"}, "First", commit=1)
    steps = id_rows([99]), first, BY_ID[1], transform("Fail", "Abort", row_threshold=0, abort_option="ABORT_WITH_ERROR")
    outcome = finished(prepare(pipeline(*steps), home=any_db.home, run_configuration="one"), succeeds=False)
    assert outcome.rows("Find") == [(99, None)]
    assert is_reloaded(any_db)


def test_a_dimension_is_loaded_before_it_is_emptied(any_db):
    versions = [(id + 100, id, "'2000-01-01'", "'2199-01-01'") for id in IDS]
    fill(any_db, "tk int, id int, since date, until date", versions)
    fields = {"key": {"name": "id", "lookup": "id"}, "date": {"from": "since", "to": "until"}, "return": {"name": "tk"}}
    find = step("Find", "DimensionLookup", table="t", preload_cache=True, fields=fields, copies=2)
    run_in_batches(any_db, 4, id_rows(IDS), find, output(truncate=True, commit=5))
    assert any_db.sql("SELECT tk, id FROM t ORDER BY id") == [(id + 100, id) for id in IDS]


def test_the_table_is_read_by_one_statement(any_db, monkeypatch):
    fill(any_db, "id int, label varchar(9)", [*LABELLED, (7, "'twice'")])
    sent, running = [], Session.running
    monkeypatch.setattr(Session, "running", lambda session, sql="": sent.append(sql) or running(session, sql))
    for find in BY_ID:
        sent.clear()
        run_in_batches(any_db, 40, id_rows(IDS), {**find, "copies": 2})
        reads = {sql for sql in sent if " FROM t " in f"{sql} " and "WHERE 1 = 0" not in sql and "WHERE 0" not in sql}
        # The statement for one key is described, and not run.
        assert len({sql for sql in reads if "?" not in sql}) == 1
        assert sum("?" in sql for sql in sent if sql in reads) <= 1


@pytest.mark.parametrize("cache", [{}, LOAD_ALL])
def test_duplicate_keys_without_an_index_cost_one_scan(postgresql, cache):
    fill(postgresql, "id int, label varchar(9)", [*LABELLED, (7, "'twice'")])
    outcome = postgresql.run(id_rows(IDS), lookup(cache))
    assert outcome.rows("Find") == [(id, f"old {id}") for id in IDS]

    def scans():
        return postgresql.sql("SELECT seq_scan FROM pg_stat_user_tables WHERE relname = 't'")[0][0]

    wait_until(scans)
    assert scans() == (1 if cache else len(outcome.written["Rows"]))


WORDS = ["'a'", "'A'", "'a '", "'ä'", "'b'", "'B%'", "''", "NULL", "'10'", "'9'"]
TEXT_COLUMNS = {
    "postgresql": ["text", "char(3)", "text COLLATE blind"],
    "mysql": ["text"],
    "mariadb": ["varchar(3) CHARACTER SET latin1"],
    "sqlite": ["text", "text COLLATE NOCASE", "varchar(3) COLLATE RTRIM", ""],
    "duckdb": ["text COLLATE NOCASE"],
}
BLIND = "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)"


@pytest.mark.parametrize(("kind", "column"), [(kind, each) for kind in TEXT_COLUMNS for each in TEXT_COLUMNS[kind]])
def test_the_answer_is_the_databases_own(request, kind, column):
    database = request.getfixturevalue(kind)
    database.sql(BLIND if kind == "postgresql" else "SELECT 1")
    fill(database, f"id {column}, label int, rank_ {column}", [(word, n, WORDS[-n]) for n, word in enumerate(WORDS)])
    rows = grid("Rows", ["id", "to"], [[word, "b"] for word in ("a", "A", "a ", "Ä", "b%", "B", None, "9", "z")])
    conditions = ["=", "= ~NULL", "<>", "<", ">=", "BETWEEN", "IS NULL", "IS NOT NULL"] + ["LIKE"] * (
        "blind" not in column
    )
    orders = ["", "rank_ DESC, found", "1 DESC"] * 3

    def answers(cache):
        finds = [
            {**lookup(cache, key={**KEY, "condition": condition, "name2": "to"}, orderby=order), "name": f"Find {n}"}
            for n, (condition, order) in enumerate(
                [("=", "label DESC LIMIT 1"), *zip(conditions, orders, strict=False)]
            )
        ]
        return database.run(rows, *finds).rows(finds[-1]["name"])

    assert answers(LOAD_ALL) == answers({})


@pytest.mark.parametrize("column", ["varchar(9)", "varchar(9) COLLATE utf8mb4_bin"])
def test_a_copy_on_mysql_is_asked_for_many_keys_at_once(mysql, monkeypatch, column):
    fill(mysql, f"id {column}, label int, n int", [(f"'key {id % 30}'", id, 1) for id in IDS])
    rows = grid("Rows", ["id", "n:Integer"], [[f"{word} {id}", 1] for id in IDS for word in ("key", "KEY")])
    keys = [KEY, {"name": "n", "field": "n"}]
    expected = mysql.run(rows, lookup(key=keys, orderby="label DESC")).rows("Find")
    asked, find_each = [], Search._find_each
    monkeypatch.setattr(Search, "_find_each", lambda search, keys: asked.append(len(keys)) or find_each(search, keys))
    assert mysql.run(rows, lookup(LOAD_ALL, key=keys, orderby="label DESC")).rows("Find") == expected
    assert not any(asked)


def test_a_value_that_cannot_be_read_fails_only_the_row_that_finds_it(sqlite):
    fill(sqlite, "id int, label int", [(1, 5), (2, "'five'"), (3, 6), (3, 7)])
    outcome = sqlite.run_with_error_hop(id_rows([1, 2, 3]), lookup(LOAD_ALL, fail_on_multiple=True))
    assert (outcome.rows("Good"), [row[0] for row in outcome.rows("Bad")]) == ([(1, "5")], [2, 3])


def test_several_matches_in_memory_can_be_refused(sqlite):
    fill(sqlite, "id int, label int", [(1, 5), (3, 6), (3, 7)])
    outcome = sqlite.run(id_rows([1, 3]), lookup(LOAD_ALL, fail_on_multiple=True), succeeds=False)
    assert "Only 1 row was expected" in outcome.result.reason
