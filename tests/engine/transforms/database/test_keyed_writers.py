"""Insert / update, Update, Delete and Synchronize after merge."""

import pytest

from tests.engine.connectors.databases.fixtures import step
from tests.engine.support import grid, numbers

KEY = {"name": "id", "field": "id", "condition": "="}
VALUES = [{"name": "id", "rename": "id", "update": False}, {"name": "label", "rename": "label", "update": True}]


@pytest.fixture
def filled(any_db):
    any_db.sql(
        "CREATE TABLE t (id int, label varchar(9))", "INSERT INTO t VALUES (1, 'one'), (2, 'two'), (NULL, 'none')"
    )
    return any_db


def labelled(*rows):
    return grid("Rows", ["id:Integer", "label"], rows)


def writer(type, key=KEY, value=VALUES, **options):
    return step("Write", type, commit=100, lookup={"table": "t", "key": key, "value": value}, **options)


def labels(database):
    return dict(database.sql("SELECT id, label FROM t"))


def counts(outcome):
    counters = outcome.copy("Write").counters
    return counters.input, counters.output, counters.updated


def test_insert_update_inserts_updates_and_leaves_alone(filled):
    outcome = filled.run(labelled([1, "one"], [2, "TWO!"], [3, "x"], [3, "three"]), writer("InsertUpdate"))
    assert labels(filled) == {1: "one", 2: "TWO!", 3: "three", None: "none"}
    assert counts(outcome) == (4, 1, 2)


def test_insert_update_can_only_insert(filled):
    filled.run(labelled([1, "x"], [3, "three"]), writer("InsertUpdate", update_bypassed=True))
    assert labels(filled) == {1: "one", 2: "two", 3: "three", None: "none"}


def test_a_null_key_matches_only_where_asked(filled):
    filled.run(labelled([None, "found"]), writer("InsertUpdate", {**KEY, "condition": "= ~NULL"}))
    filled.run(labelled([None, "added"]), writer("InsertUpdate"))
    assert sorted(filled.sql("SELECT label FROM t WHERE id IS NULL")) == [("added",), ("found",)]


def test_a_refused_row_takes_the_error_hop_and_costs_no_other(any_db):
    any_db.sql("CREATE TABLE t (id int, label varchar(9) NOT NULL)")
    outcome = any_db.run_with_error_hop(labelled([1, "a"], [2, None], [3, "c"]), writer("InsertUpdate"))
    assert labels(any_db) == {1: "a", 3: "c"}
    assert [(row[0], row[-1]) for row in outcome.rows("Bad")] == [(2, "ISU001")]


def test_update_fails_on_a_missing_key_and_undoes_what_was_not_committed(filled):
    outcome = filled.run(labelled([1, "x"], [7, "y"]), writer("Update"), succeeds=False)
    assert "key could not be found: [7]" in outcome.result.reason
    assert labels(filled)[1] == "one"


def test_update_can_flag_missing_keys_or_skip_its_lookup(filled):
    rows = labelled([1, "x"], [7, "y"], [2, "two"])
    flagged = filled.run(rows, writer("Update", error_ignored=True, ignore_flag_field="found"))
    assert ([row[-1] for row in flagged.rows("Write")], counts(flagged)) == ([True, False, True], (3, 0, 1))
    assert counts(filled.run(rows, writer("Update", skip_lookup=True))) == (3, 0, 3)
    assert labels(filled) == {1: "x", 2: "two", None: "none"}


def test_delete_takes_ranges_and_tests_without_a_field(filled):
    between = {"name": "a", "name2": "b", "field": "id", "condition": "BETWEEN"}
    keys = [between, {"field": "label", "condition": "IS NOT NULL"}]
    outcome = filled.run(grid("Rows", ["a:Integer", "b:Integer"], [[2, 9]]), writer("Delete", keys))
    assert (labels(filled), counts(outcome)) == ({1: "one", None: "none"}, (0, 0, 1))


def test_delete_without_keys_deletes_nothing(sqlite):
    sqlite.sql("CREATE TABLE t (id int)", "INSERT INTO t VALUES (1)")
    assert "No key fields" in sqlite.run(labelled([1, "x"]), writer("Delete", []), succeeds=False).result.reason
    assert sqlite.sql("SELECT * FROM t") == [(1,)]


def synchronize(**options):
    words = {"order_insert": "new", "order_update": "changed", "order_delete": "deleted"}
    return writer("SynchronizeAfterMerge", operation_order_field="flag", **words, **options)


def test_synchronize_does_what_each_flag_says(filled):
    rows = [[1, "", "deleted"], [2, "2", "changed"], [3, "3", "new"], [4, "4", "identical"]]
    outcome = filled.run(grid("Rows", ["id:Integer", "label", "flag"], rows), synchronize())
    assert (labels(filled), counts(outcome)) == ({2: "2", 3: "3", None: "none"}, (0, 1, 2))


def test_synchronize_can_look_rows_up_in_a_table_named_by_a_field(sqlite):
    sqlite.sql("CREATE TABLE u (id int, label text)", "INSERT INTO u VALUES (1, 'one')")
    rows = grid("Rows", ["id:Integer", "label", "flag", "in"], [[1, "x", "changed", "u"], [2, "y", "changed", "u"]])
    step = synchronize(perform_lookup=True, tablename_in_field=True, tablename_field="in")
    outcome = sqlite.run_with_error_hop(rows, step)
    assert sqlite.sql("SELECT * FROM u") == [(1, "x")]
    assert [(row[0], row[-1]) for row in outcome.rows("Bad")] == [(2, "SUYNC001")]


def test_many_rows_are_found_and_changed_through_a_unique_index(postgresql):
    postgresql.sql("CREATE TABLE t (a int PRIMARY KEY, b int)", "INSERT INTO t SELECT generate_series(51, 150), 0")
    values = [{"name": column, "rename": "n", "update": column == "b"} for column in "ab"]
    lookup = {"table": "t", "key": {"name": "n", "field": "a"}, "value": values}
    counters = postgresql.run(*numbers(100), step("Write", "InsertUpdate", lookup=lookup)).copy("Write").counters
    assert (counters.output, counters.updated) == (50, 50)
    assert postgresql.sql("SELECT a, b FROM t ORDER BY a") == [(n, n * (n <= 100)) for n in range(1, 151)]
