import pytest

from engine.connectors.databases.postgresql.bulk_table import BulkTable
from engine.values.sizes import BATCH_ROWS
from tests.engine.connectors.databases.fixtures import id_rows, step, table_input
from tests.engine.support import grid, pipeline, transform, with_row_set
from tests.engine.transforms.database.steps import finished, output

TRIGGER = """
    CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
    CREATE TRIGGER one_by_one BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION nothing()
"""


def ids_in(database, table="t"):
    return [id for (id,) in database.sql(f"SELECT id FROM {table} ORDER BY id")]


def test_listed_fields_replace_the_rows_of_a_truncated_table(any_db):
    any_db.sql("CREATE TABLE t (id int, label varchar(9))", "INSERT INTO t VALUES (9, 'old')")
    listed = {"field": [{"column_name": "label", "stream_name": "b"}]}
    rows = grid("Rows", ["a", "b"], [["x", "new"], ["y", ""]])
    outcome = any_db.run(rows, output(truncate=True, specify_fields=True, fields=listed))
    assert set(any_db.sql("SELECT * FROM t")) == {(None, "new"), (None, None)}
    assert (outcome.rows("Write"), outcome.copy("Write").counters.output) == (outcome.rows("Rows"), 2)


@pytest.mark.parametrize(("only_with_rows", "left"), [(False, []), (True, [9])])
def test_no_rows_truncate_unless_told_not_to(sqlite, only_with_rows, left):
    sqlite.sql("CREATE TABLE t (id int)", "INSERT INTO t VALUES (9)")
    sqlite.run(id_rows([]), output(truncate=True, only_when_have_rows=only_with_rows))
    assert ids_in(sqlite) == left


@pytest.mark.parametrize("use_batch", [True, False])
def test_a_failure_keeps_exactly_the_earlier_commits(any_db, use_batch):
    any_db.sql("CREATE TABLE t (id int PRIMARY KEY)")
    any_db.run(id_rows([*range(230), 5, *range(230, 400)]), output(commit=50, use_batch=use_batch), succeeds=False)
    assert ids_in(any_db) == list(range(200))


def test_a_failure_before_the_first_commit_undoes_the_truncation(postgresql):
    postgresql.sql("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (99)")
    outcome = postgresql.run(id_rows([*range(60), 5]), output(truncate=True), succeeds=False)
    assert "Key (id)=(5) already exists" in outcome.result.reason
    assert ids_in(postgresql) == [99]


def bad_file(home, good_rows):
    (home / "in.csv").write_text("id\n" + "".join(f"{id}\n" for id in range(good_rows)) + "bad\n1\n")
    field = {"name": "id", "type": "Integer", "format": "#"}
    return transform(
        "In", "CSVInput", filename="${PROJECT_HOME}/in.csv", separator=",", header=True, fields={"field": field}
    )


@pytest.mark.parametrize("use_batch", [True, False])
def test_about_the_rows_before_a_failure_upstream_are_committed(any_db, use_batch):
    any_db.sql("CREATE TABLE t (id int)")
    steps = bad_file(any_db.home, 155), output(commit=10, use_batch=use_batch)
    finished(with_row_set(pipeline(*steps), any_db.home, 10), succeeds=False)
    written = ids_in(any_db)
    assert written == list(range(len(written)))
    assert 140 <= len(written) <= 155


def test_a_source_that_fails_before_its_first_row_leaves_the_table_untouched(any_db):
    any_db.sql("CREATE TABLE t (id int)", "INSERT INTO t VALUES (9)")
    for source in (bad_file(any_db.home, 0), table_input("SELECT id FROM nowhere")):
        any_db.run(
            source,
            transform("Sort", "SortRows", fields={"field": {"name": "id"}}),
            output(truncate=True),
            succeeds=False,
        )
        any_db.run(source, output(truncate=True, copies=2), succeeds=False)
    assert ids_in(any_db) == [9]


def test_where_many_rows_are_refused_few_sets_are_tried(postgresql, monkeypatch):
    postgresql.sql("CREATE TABLE t (id int PRIMARY KEY)")
    sets, apply = [], BulkTable.apply
    monkeypatch.setattr(BulkTable, "apply", lambda *arguments: sets.append(1) or apply(*arguments))
    outcome = postgresql.run_with_error_hop(id_rows([id // 2 for id in range(300)]), output())
    assert (ids_in(postgresql), len(outcome.rows("Bad"))) == (list(range(150)), 150)
    assert 0 < len(sets) <= 4


def test_the_error_hop_takes_only_the_bad_rows(any_db):
    any_db.sql("CREATE TABLE t (id int PRIMARY KEY)")
    outcome = any_db.run_with_error_hop(id_rows([1, 2, 1, 3]), output())
    assert (ids_in(any_db), outcome.rows("Good")) == ([1, 2, 3], [(1,), (2,), (3,)])
    assert [(row[0], row[-1]) for row in outcome.rows("Bad")] == [(1, "TOP001")]


@pytest.mark.parametrize("extra", ["SELECT 1", TRIGGER])
@pytest.mark.parametrize("limit", [0, 3])
def test_bad_rows_among_many_are_found_with_or_without_copy(postgresql, extra, limit):
    postgresql.sql("CREATE TABLE t (id int PRIMARY KEY CHECK (id % 97 <> 96))", extra)
    limits = {"max_errors": limit}
    outcome = postgresql.run_with_error_hop(id_rows(range(600)), output(commit=70), limits=limits, succeeds=not limit)
    good = [id for id in range(600) if id % 97 != 96]
    assert ids_in(postgresql) == (good[:350] if limit else good)
    assert outcome.copy("Write").counters.rejected == (4 if limit else 6)


def test_generated_ids_have_gaps_only_for_rejected_rows(postgresql):
    postgresql.sql("CREATE TABLE t (n serial, id int CHECK (id <> 50))")
    postgresql.run_with_error_hop(id_rows(range(1, 101)), output())
    assert postgresql.sql("SELECT count(*) FROM t WHERE n = id") == [(99,)]


def test_a_trigger_and_a_self_reference_see_one_row_at_a_time(postgresql):
    postgresql.sql(
        "CREATE TABLE t (id int); CREATE TABLE seen (n int)",
        "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS"
        " 'BEGIN INSERT INTO seen SELECT count(*) FROM t; RETURN NULL; END'",
        "CREATE TRIGGER f AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()",
        "CREATE TABLE tree (id int PRIMARY KEY, parent int REFERENCES tree)",
    )
    postgresql.run(id_rows(range(50)), output())
    assert postgresql.sql("SELECT count(DISTINCT n) FROM seen") == [(50,)]
    children_first = table_input("SELECT n AS id, 50 AS parent FROM generate_series(1, 50) n")
    postgresql.run(children_first, output(table="tree"), succeeds=False)


def test_ignored_errors_lose_no_other_row(any_db):
    any_db.sql("CREATE TABLE t (id int PRIMARY KEY)")
    outcome = any_db.run(id_rows([1, 1, 2]), output(ignore_errors=True, use_batch=False))
    assert (ids_in(any_db), len(outcome.rows("Write"))) == ([1, 2], 3)


def test_in_batch_mode_rows_move_on_only_once_committed(postgresql):
    postgresql.sql("CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE child (id int REFERENCES t)")
    child = step("Child", "TableOutput", table="child", commit=1)
    postgresql.run(id_rows(range(130)), output(commit=50), child)
    assert ids_in(postgresql, "child") == list(range(130))


@pytest.mark.parametrize("commit", [BATCH_ROWS // 9 + 2, BATCH_ROWS * 3 // 2, 0])
def test_commits_fall_in_the_same_places_over_many_batches(postgresql, commit):
    few, bad = BATCH_ROWS + 1, 2 * BATCH_ROWS + 11
    postgresql.sql(f"CREATE TABLE t (id int CHECK (id <> {bad}))")
    rows = "SELECT generate_series(1, {}) AS id"
    assert len(postgresql.run(table_input(rows.format(few)), output(commit=commit)).batch("Write")) == few
    postgresql.run(table_input(rows.format(bad + 100)), output(commit=commit, truncate=True), succeeds=False)
    kept = (bad - 1) // commit * commit if commit else few
    assert postgresql.sql("SELECT count(*), max(id) FROM t") == [(kept, kept)]


def test_generated_keys_are_returned(any_db):
    key = {"SQLITE": "integer PRIMARY KEY", "DuckDB": "int DEFAULT nextval('s')"}.get(any_db.type, "serial")
    any_db.sql(*["CREATE SEQUENCE s"] * (any_db.type == "DuckDB"), f"CREATE TABLE t (n {key}, id int)")
    assert any_db.run(id_rows([7, 8]), output(return_keys=True, return_field="n")).rows("Write") == [(7, 1), (8, 2)]


def test_a_key_that_is_no_number_names_the_option_and_the_column(postgresql):
    postgresql.sql("CREATE TABLE t (code text DEFAULT 'x', id int)")
    outcome = postgresql.run(id_rows([7]), output(return_keys=True, return_field="n"), succeeds=False)
    assert "\"Return auto-generated key\" is on, but the first column, 'code', of t got [x]" in outcome.result.reason


@pytest.mark.parametrize("count", [1, 30])
def test_a_field_names_the_table(postgresql, count):
    postgresql.sql('CREATE TABLE a (id int); CREATE TABLE "b; DROP TABLE a" (id int)')
    rows = grid("Rows", ["where", "id:Integer"], [["a", 1], ["b; DROP TABLE a", 2]] * count)
    postgresql.run(rows, output(tablename_in_field=True, tablename_field="where"))
    assert (ids_in(postgresql, "a"), ids_in(postgresql, '"b; DROP TABLE a"')) == ([1] * count, [2] * count)


def test_a_date_picks_the_partition(sqlite):
    sqlite.sql("CREATE TABLE t_202401 (id int, d date)", "CREATE TABLE t_202402 (id int, d date)")
    rows = grid("Rows", ["id:Integer", "d:Date:yyyy-MM-dd"], [[1, "2024-01-31"], [2, "2024-02-01"]])
    sqlite.run(rows, output(partitioning_enabled=True, partitioning_monthly=True, partitioning_field="d"))
    assert (ids_in(sqlite, "t_202401"), ids_in(sqlite, "t_202402")) == ([1], [2])


def test_partitions_need_a_period(sqlite):
    write = output(partitioning_enabled=True, partitioning_monthly=False, partitioning_field="d")
    assert "neither by month nor by day" in sqlite.run(id_rows([1]), write, succeeds=False).result.reason


def test_copies_truncate_once_and_lose_no_row(postgresql):
    postgresql.sql("CREATE TABLE t (id int)", "INSERT INTO t VALUES (-1)")
    postgresql.run(id_rows(range(200)), output(truncate=True, copies=3, commit=10))
    assert ids_in(postgresql) == list(range(200))


def test_the_table_is_made_to_fit_the_stream(any_db):
    def load(fields, row, **options):
        any_db.run(grid("Rows", fields, [row]), output(auto_update_table_structure=True, **options))
        return any_db.read("SELECT * FROM t ORDER BY id").rows("Read")

    assert load(["id:Integer", "a"], [2**60 + 1, "x"]) == [(2**60 + 1, "x")]
    assert load(["id:Integer", "b"], [1, "y"], add_columns=True, drop_columns=True) == [(1, "y"), (2**60 + 1, None)]
    assert load(["id:Integer", "b:Integer"], [2, 5], change_column_types=True)[:2] == [(1, None), (2, 5)]
    assert load(["id:Integer"], [3], always_drop_and_recreate=True) == [(3,)]
