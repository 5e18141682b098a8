import pytest

from tests.engine.connectors.databases.fixtures import step, table_input
from tests.engine.support import grid, pipeline, prepare, wait_until


@pytest.fixture
def people(any_db):
    any_db.sql("CREATE TABLE p (id int, who varchar(9))", "INSERT INTO p VALUES (1, 'Ann'), (2, 'Bo?'), (3, 'Cy')")
    return any_db


def test_marks_are_bound_beside_percent_signs_comments_and_literals(people):
    sql = "SELECT who -- isn't ?\n FROM p WHERE who LIKE '%?' /* ? */ OR id % 5 = ? OR who = ? ORDER BY id;"
    outcome = people.run(grid("Keys", ["id:Integer", "who"], [[3, "' OR ''='"]]), table_input(sql, lookup="Keys"))
    assert outcome.rows("Read") == [("Bo?",), ("Cy",)]
    assert outcome.copy("Read").counters.input == 2


def test_it_runs_for_each_row_and_limits_each_result(people):
    read = table_input("SELECT id FROM p WHERE id >= ? ORDER BY id", execute_each_row=True, limit=2)
    assert people.run(grid("Keys", ["id:Integer"], [[3], [9], [1]]), read).rows("Read") == [(3,), (1,), (2,)]


def test_no_rows_still_give_the_fields(people):
    assert people.read("SELECT * FROM p WHERE id > 9").names("Read") == ["id", "who"]


def test_several_rows_fill_the_marks_in_turn(sqlite):
    assert sqlite.run(grid("Keys", ["a"], [["x"], ["y"]]), table_input("SELECT ? || ?")).rows("Read") == [("xy",)]


def test_named_parameters_variables_and_a_file(postgresql):
    (postgresql.home / "q.sql").write_text("\ufeffSELECT {b}::int + {a}, '${WORD}'\r\n")
    read = table_input("", sql_from_file="${PROJECT_HOME}/q.sql", variables_active=True, use_named_parameters=True)
    outcome = postgresql.run(grid("Keys", ["a:Integer", "b"], [[1, "2"]]), read, parameters={"WORD": "hi"})
    assert outcome.rows("Read") == [(3, "hi")]


def test_specified_fields_are_picked_and_converted_or_validated(sqlite):
    fields = {"specify_fields": True, "fields": {"field": [{"name": "b", "type": "Number"}]}}
    assert sqlite.run(table_input("SELECT 1 a, 2 b", **fields)).text("Read") == [("2.0",)]
    failed = sqlite.run(table_input("SELECT 2 b", validate_specified_fields=True, **fields), succeeds=False)
    assert "specified as Number, but the query gives Integer" in failed.result.reason


def test_a_limit_ends_a_query_that_would_not_end(postgresql):
    read = table_input("SELECT generate_series(1, 1000000000000)", limit=3)
    assert postgresql.run(read).rows("Read") == [(1,), (2,), (3,)]


def test_a_limit_ends_a_huge_mysql_result(mariadb):
    assert len(mariadb.run(table_input("SELECT 1 FROM seq_1_to_100000000000", limit=3)).rows("Read")) == 3


def test_rows_move_on_before_the_query_ends(postgresql):
    outcome = prepare(pipeline(table_input("SELECT generate_series(1, 1000000000000)")), home=postgresql.home)
    outcome.execution.start()
    wait_until(lambda: outcome.written["Read"])
    outcome.execution.stop()
    assert outcome.execution.wait(30).errors == 0


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("SELECT * FROM nowhere", 'relation "nowhere" does not exist (in: SELECT * FROM nowhere)'),
        ("SELECT 1 / (n - 5) FROM generate_series(1, 9) n", "division by zero"),
        ("CREATE TABLE t (a int)", "no query"),
        (" -- nothing", "no SQL"),
    ],
)
def test_bad_sql_fails_with_its_cause(postgresql, sql, reason):
    assert reason in postgresql.read(sql, succeeds=False).result.reason


def test_missing_or_surplus_parameters_are_named(sqlite):
    read = table_input("SELECT ?", lookup="Keys")
    assert "No row came from 'Keys'" in sqlite.run(grid("Keys", ["a"], []), read, succeeds=False).result.reason
    surplus = sqlite.run(grid("Keys", ["a", "b"], [["x", "y"]]), read, succeeds=False)
    assert "1 ? marks, but 2 values" in surplus.result.reason


def test_a_hop_gives_no_parameters_to_a_query_that_wants_none(sqlite):
    assert sqlite.run(grid("First", ["a"], [["x"], ["y"]]), table_input("SELECT 1")).rows("Read") == [(1,)]


def test_two_dashes_are_a_comment_in_a_mysql_script_but_can_subtract_in_a_query(any_mysql):
    fill = step("Fill", "ExecSql", sql="--it's first\nCREATE TABLE t AS SELECT 5 AS a;--done")
    assert any_mysql.run(fill, table_input("SELECT a--1 -- it's 6\nFROM t")).rows("Read") == [(6,)]


def test_comments_nest_in_a_postgresql_query_but_not_in_a_script(postgresql):
    fill = step("Fill", "ExecSql", sql="/* in/*.csv */ CREATE TABLE t AS SELECT 5 AS a /* */")
    assert postgresql.run(fill, table_input("SELECT a /* /* it's */ + 1 */ FROM t")).rows("Read") == [(5,)]


def test_postgresql_takes_the_escapes_of_jdbc(postgresql):
    expected = {
        "{fn YEAR({d '2024-03-10'})} || '{d}'": "2024{d}",
        "{fn timestampadd(SQL_TSI_QUARTER, 1 + 1, {ts '2024-01-31 10:00:00'})}::text": "2024-07-31 10:00:00",
        "{fn concat({fn ucase('a,)')}, coalesce(NULL, 'b'), {fn length('c  ')})}": "A,)b1",
        "('5%' LIKE '_!%' {escape '!'})::text": "true",
    }
    sql = f"SELECT {', '.join(expected)} FROM {{oj (SELECT 1) a LEFT JOIN (SELECT 2) b ON false}}"
    assert postgresql.read(sql).rows("Read") == [tuple(expected.values())]
