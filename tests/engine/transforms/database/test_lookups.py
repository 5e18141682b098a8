"""Database lookup, Database join and Dynamic SQL row."""

import pytest

from tests.engine.connectors.databases.fixtures import id_rows, step
from tests.engine.support import grid
from tests.engine.transforms.database.steps import KEY, LOAD_ALL, lookup


def fill(database):
    database.sql(
        "CREATE TABLE t (id int, label varchar(9), n int)",
        "INSERT INTO t VALUES (1, ' one ', 10), (2, 'two', 20), (2, 'deux', 21), (NULL, 'none', 0)",
    )
    return database


@pytest.fixture
def filled(any_db):
    return fill(any_db)


@pytest.mark.parametrize(("cache", "read"), [({}, 3), ({"cache": True, "cache_size": 5}, 2), (LOAD_ALL, 4)])
def test_a_cache_changes_nothing_about_order_nulls_and_defaults(filled, cache, read):
    outcome = filled.run(id_rows([2, 1, None, 9, 2]), lookup(cache, orderby="n DESC"))
    assert outcome.rows("Find") == [(2, "deux"), (1, "one"), (None, "?"), (9, "?"), (2, "deux")]
    assert outcome.copy("Find").counters.input == read


@pytest.mark.parametrize("condition", ["=", "<=", "<>", "= ~NULL"])
@pytest.mark.parametrize(
    ("kind", "repeated"), [("postgresql", False), ("postgresql", True), ("mariadb", True), ("mysql", True)]
)
def test_many_keys_at_once_get_what_each_gets_alone(request, condition, kind, repeated):
    database = request.getfixturevalue(kind)
    fill(database).sql("DELETE FROM t WHERE n = 21" if not repeated else "SELECT 1")
    find = lookup(key={**KEY, "condition": condition}, orderby="n DESC")
    few = [None, 0, 1, 2, 3]
    alone = database.run(id_rows([*few]), find).rows("Find")
    assert database.run(id_rows([*range(100, 298), *few]), find).rows("Find")[-5:] == alone


def test_many_mysql_keys_at_once_keep_their_types(any_mysql):
    any_mysql.sql(
        "CREATE TABLE t (id int, a bit(1), b tinyint(1), c float, d year, e time, f decimal(5,2), g enum('x'))",
        "INSERT INTO t VALUES (1, 0, 1, 0.1, 2024, '01:02:03', 1.5, 'x')",
    )
    find = lookup(value=[{"name": name} for name in "abcdefg"])
    assert (
        any_mysql.run(id_rows(range(1, 50)), find).rows("Find")[0] == any_mysql.run(id_rows([1]), find).rows("Find")[0]
    )


def test_the_order_may_give_a_columns_position(filled):
    find = lookup(value={"name": "n"}, orderby="1 DESC")
    assert filled.run(id_rows(range(2, 50)), find).rows("Find")[0] == (2, 21)


def test_the_order_may_end_with_a_limit_of_its_own(postgresql):
    outcome = fill(postgresql).run(id_rows(range(2, 50)), lookup(orderby="n DESC limit 1", fail_on_multiple=True))
    assert outcome.rows("Find")[:2] == [(2, "deux"), (3, "?")]


def test_keys_and_results_are_converted(filled):
    values = [{"name": "n", "type": "String"}, {"name": "n", "rename": "same"}]
    assert filled.run(id_rows(["1"], "String"), lookup(value=values)).rows("Find") == [("1", "10", 10)]


def test_misses_and_several_matches_can_be_dropped_or_refused(sqlite):
    fill(sqlite)
    assert sqlite.run(id_rows([9, 1]), lookup(eat_row_on_failure=True)).rows("Find") == [(1, "one")]
    outcome = sqlite.run_with_error_hop(id_rows([9, 1, 2]), lookup(fail_on_multiple=True))
    assert outcome.rows("Good") == [(1, "one")]
    assert [(row[0], row[-1]) for row in outcome.rows("Bad")] == [(9, "DBL001"), (2, "DBLOOKUPD001")]


def test_an_unknown_key_column_is_named(sqlite):
    outcome = fill(sqlite).run(id_rows([1]), lookup(key={**KEY, "field": "code"}), succeeds=False)
    assert "t has no column 'code'. It has: id, label, n" in outcome.result.reason


def join(**options):
    sql = "SELECT n FROM t WHERE id = ? ORDER BY n;"
    return step("Join", "DBJoin", **{"sql": sql, "parameter": {"field": {"name": "id"}}, **options})


def test_a_join_gives_every_match_up_to_its_limit(filled):
    assert filled.run(id_rows([2, 9, 1]), join()).rows("Join") == [(2, 20), (2, 21), (1, 10)]
    outcome = filled.run(id_rows([2, 9, 2]), join(rowlimit=1, outer_join=True, cache=True))
    assert (outcome.rows("Join"), outcome.copy("Join").counters.input) == ([(2, 20), (9, None), (2, 20)], 1)


def test_a_join_gives_an_aggregate_its_type(filled):
    assert filled.run(id_rows([2]), join(sql="SELECT max(n) AS most FROM t WHERE id = ?")).rows("Join") == [(2, 21)]


def test_a_join_sends_a_failing_row_down_the_error_hop(postgresql):
    outcome = postgresql.run_with_error_hop(id_rows([0, 2]), join(sql="SELECT 10 / ? AS n"))
    assert (outcome.rows("Good"), outcome.rows("Bad")[0][-1]) == ([(2, 5)], "DBJOIN001")


def test_dynamic_sql_runs_each_rows_query_and_holds_it_to_the_template(filled):
    queries = ["SELECT n FROM t WHERE id = 1"] * 2 + ["SELECT n FROM t WHERE id = 9", "SELECT label FROM t"]
    dynamic = step(
        "Run", "DynamicSqlRow", sql="SELECT n FROM t", sql_fieldname="q", outer_join=True, query_only_on_change=True
    )
    outcome = filled.run_with_error_hop(grid("Rows", ["q"], [[query] for query in queries]), dynamic)
    assert [row[1] for row in outcome.rows("Good")] == [10, 10, None]
    assert "the template gives (n Integer)" in outcome.rows("Bad")[0][-2]


def test_a_joined_query_can_start_with_a_with_clause(any_db):
    any_db.sql("CREATE TABLE pairs (a int, b int)", "INSERT INTO pairs VALUES (1, 5)")
    sql = "WITH known AS (SELECT * FROM pairs) SELECT b FROM known WHERE a = ?"
    join = step("Join", "DBJoin", sql=sql, parameter={"field": {"name": "a"}})
    assert any_db.run(grid("Rows", ["a:Integer"], [[1]]), join).rows("Join") == [(1, 5)]


def test_a_join_calls_a_procedure_once_for_each_row(any_mysql):
    any_mysql.sql(
        "CREATE TABLE done (id int)", "CREATE PROCEDURE p(n int) BEGIN INSERT INTO done VALUES (n); SELECT n + 1; END"
    )
    assert any_mysql.run(id_rows([1, 2]), join(sql="CALL p(?)")).rows("Join") == [(1, 2), (2, 3)]
    assert any_mysql.sql("SELECT id FROM done") == [(1,), (2,)]


def test_a_joined_change_whose_first_row_fails_goes_on(postgresql):
    postgresql.sql("CREATE TABLE t (id int CHECK (id > 0))")
    outcome = postgresql.run_with_error_hop(id_rows([0, 2]), join(sql="INSERT INTO t VALUES (?) RETURNING id"))
    assert (outcome.rows("Good"), len(outcome.rows("Bad")), postgresql.sql("TABLE t")) == ([(2, 2)], 1, [(2,)])
