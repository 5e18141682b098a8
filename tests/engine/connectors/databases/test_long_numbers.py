"""A DECIMAL with more digits than a double holds is a Number, and keeps its digits where it is only passed on."""

from decimal import Decimal

import pytest

from engine.errors import HopError
from engine.values.batch import Batch
from tests.engine.connectors.databases.fixtures import step, table_input
from tests.engine.support import grid, transform

LONG, NEIGHBOUR = "99999999999999.9999", "99999999999999.9998"
AMOUNTS = [LONG, "-12345678901234.5678", "99999999999999.98", "12.5", "0.0001", None]
WRITE = step("Write", "TableOutput", table="copy")
KEYED = {
    "table": "copy",
    "key": {"name": "id", "field": "id", "condition": "="},
    "value": [{"name": "id", "rename": "id", "update": False}, {"name": "a", "rename": "a", "update": True}],
}


@pytest.fixture(params=["postgresql", "mysql", "mariadb", "duckdb"])
def exact_db(request):
    """SQLite has no exact numbers."""
    return request.getfixturevalue(request.param)


def fill(database, amounts, table="t"):
    rows = ", ".join(f"({n}, {amount or 'NULL'})" for n, amount in enumerate(amounts))
    database.sql(
        f"CREATE TABLE {table} (id int, a decimal(18,4))", *[f"INSERT INTO {table} VALUES {rows}"] * bool(rows)
    )
    return table_input(f"SELECT * FROM {table} ORDER BY id")


def copied(database):
    return [amount for (amount,) in database.sql("SELECT a FROM copy ORDER BY id")]


def exactly(amounts):
    return [amount and Decimal(amount) for amount in amounts]


def to_file(database, *steps, type="TextFileOutput", **options):
    file = {"name": "${PROJECT_HOME}/out", "extension": "txt", **options.pop("file", {})}
    database.run(*steps, transform("File", type, file=file, format="UNIX", header=False, separator=";", **options))
    return (database.home / "out.txt").read_text()


@pytest.mark.parametrize("times", [1, 7])
def test_it_is_copied_to_a_table_and_a_file(exact_db, times):
    read = fill(exact_db, AMOUNTS * times)
    fill(exact_db, [], "copy")
    lines = to_file(exact_db, read, WRITE).splitlines()
    assert copied(exact_db) == exactly(AMOUNTS * times)
    assert [line.partition(";")[2] or None for line in lines] == AMOUNTS * times


def test_a_table_that_is_made_for_it_holds_it(exact_db):
    exact_db.run(fill(exact_db, AMOUNTS), WRITE | {"auto_update_table_structure": True})
    assert copied(exact_db) == exactly(AMOUNTS)


@pytest.mark.parametrize("count", [1, 40])
def test_a_change_in_its_last_digit_is_a_change(exact_db, count):
    fill(exact_db, [NEIGHBOUR] * count, "copy")
    steps = fill(exact_db, [LONG] * count), step("Write", "InsertUpdate", commit=100, lookup=KEYED)
    assert [exact_db.run(*steps).copy("Write").counters.updated for _ in range(2)] == [count, 0]
    assert copied(exact_db) == exactly([LONG] * count)


@pytest.mark.parametrize(("count", "kind"), [(1, "BigNumber"), (40, "Number")])
def test_it_is_looked_up_and_is_a_key(exact_db, count, kind):
    read = fill(exact_db, [LONG, NEIGHBOUR] * count)
    fill(exact_db, [NEIGHBOUR, LONG], "known")
    key, values = {"name": "a", "field": "a", "condition": "="}, [{"name": "a", "rename": "b", "type": "Number"}]
    find = step("Find", "DBLookup", lookup={"table": "known", "key": key, "value": values})
    retype = transform("Type", "SelectValues", fields={"meta": [{"name": "a", "type": kind}]})
    assert [row[2] for row in exact_db.run(read, retype, find).text("Find")] == [LONG, NEIGHBOUR] * count


@pytest.mark.parametrize(
    "between",
    [
        transform("Step", "SortRows", fields={"field": [{"name": "id"}, {"name": "a"}]}),
        transform("Step", "SelectValues", fields={"meta": [{"name": "a", "type": "Number", "conversion_mask": "#.#"}]}),
        transform("Step", "SelectValues", fields={"meta": [{"name": "a", "type": "BigNumber"}]}),
        transform("Step", "IfNull", fields={"field": [{"name": "a", "value": "0"}]}, selectFields=True),
        transform("Step", "Coalesce", fields={"field": [{"name": "a", "input": "a"}]}),
        transform("Step", "SetValueField", fields={"field": [{"name": "a", "replaceby": "a"}]}),
        transform("Step", "MemoryGroupBy", group={"field": [{"name": "id"}, {"name": "a"}]}),
        transform("Step", "ScriptValueMod", jsScripts={"jsScript": {"jsScript_type": 0, "jsScript_script": "a + 1"}}),
    ],
    ids=lambda each: each["type"],
)
def test_it_passes_through_a_transform(postgresql, between):
    fill(postgresql, [], "copy")
    postgresql.run(fill(postgresql, AMOUNTS[:-1] * 7), between, WRITE)
    assert copied(postgresql) == exactly(AMOUNTS[:-1] * 7)


@pytest.mark.parametrize("count", [1, 40])
def test_it_is_written_by_its_mask_and_as_other_types(postgresql, count):
    read = fill(postgresql, ["99999999999999.4999"] * count)
    masked = {"field": [{"name": "a", "type": "Number", "format": "#,##0.000000"}]}
    assert set(to_file(postgresql, read, fields=masked).split()) == {"99,999,999,999,999.499900"}
    assert set(to_file(postgresql, read, file={"fast_dump": True}).split()) >= {"0;99999999999999.4999"}
    whole = transform("Whole", "SelectValues", fields={"meta": [{"name": "a", "type": "Integer"}]})
    assert postgresql.run(read, whole).rows("Whole")[0] == (0, 99999999999999)


@pytest.mark.parametrize("count", [1, 40])
def test_a_value_that_a_double_holds_goes_where_a_double_goes(postgresql, count):
    postgresql.sql("CREATE TABLE copy (whole int, words text, free numeric, binary_ float8)")
    for kind in ("numeric(18,4)", "numeric(10,4)"):
        values = ", ".join(f"v::{kind} {name}" for name in ("whole", "words", "free", "binary_"))
        postgresql.run(
            table_input(f"SELECT {values} FROM unnest('{{2.5,3}}'::numeric[]) v, generate_series(1, {count})"), WRITE
        )
    stored = postgresql.sql("SELECT DISTINCT whole, words, free::text, binary_ FROM copy ORDER BY 1")
    assert stored == [(2, "2.5", "2.5", 2.5), (3, "3", "3", 3.0)]
    outcome = postgresql.run(table_input("SELECT 1::numeric(18,4)"), step("Third", "TableInput", sql="SELECT ? / 3"))
    assert outcome.rows("Third") == [(1 / 3,)]


@pytest.mark.parametrize("type", ["XMLOutput", "JsonOutput", "EnhancedJsonOutput"])
def test_it_is_written_to_a_document(postgresql, type):
    options = {"operation_type": "writetofile", "xml_main_element": "rows", "xml_repeat_element": "row"}
    options |= {"file": {"extention": "txt"}, "fields": {"field": [{"name": "a", "element": "a"}]}}
    assert LONG in to_file(postgresql, fill(postgresql, [LONG]), type=type, **options)


@pytest.mark.parametrize(
    "adding",
    [
        transform(
            "Add",
            "Calculator",
            calculation={"field_name": "b", "calc_type": "COPY_FIELD", "field_a": "a", "value_type": "Number"},
        ),
        transform("Add", "ConcatFields", fields={"field": {"name": "a"}}, ConcatFields={"targetFieldName": "b"}),
        transform("Add", "Normaliser", typefield="of", fields={"field": {"name": "a", "value": "a", "norm": "b"}}),
        step("Add", "DBJoin", sql="SELECT a FROM t WHERE a = ?", parameter={"field": {"name": "a"}}),
    ],
    ids=lambda each: each["type"],
)
def test_a_new_field_takes_its_digits(postgresql, adding):
    added = postgresql.run(fill(postgresql, [LONG, NEIGHBOUR]), adding).text("Add")
    assert [row[-1] for row in added] == [LONG, NEIGHBOUR]


def test_it_is_pivoted(postgresql):
    targets = [{"field_name": "a", "key_value": key, "target_name": f"b{key}", "target_type": "Number"} for key in "05"]
    pivot = transform("Pivot", "Denormaliser", key_field="id", fields={"field": targets})
    outcome = postgresql.run(
        fill(postgresql, [LONG, "1"]), pivot, properties={"HOP_AGGREGATION_ALL_NULLS_ARE_ZERO": "Y"}
    )
    assert outcome.text("Pivot") == [(LONG, "0.0")]


def test_streams_that_meet_never_round_it(postgresql):
    long = postgresql.run(fill(postgresql, [LONG])).batch("Read")
    plain = postgresql.read("SELECT 1 id, 1.5::float8 a").batch("Read")
    assert Batch.concat([long, plain]).text("a").to_list() == [LONG, "1.5"]
    with pytest.raises(HopError, match=f"holds {LONG}"):
        Batch.concat([plain, long])


def test_money_and_the_bulk_loader_keep_digits(postgresql):
    postgresql.sql("CREATE TABLE copy (id int, a numeric)")
    columns = [{"stream_name": "a", "field_name": "a"}]
    load = step("Load", "PGBulkLoader", table="copy", load_action="INSERT", mapping=columns)
    postgresql.run(table_input("SELECT (-92233720368547758.07)::money a"), load)
    assert copied(postgresql) == [Decimal("-92233720368547758.07")]


def test_sqlite_takes_its_digits_as_text(postgresql, sqlite):
    sqlite.configure(name="file")
    postgresql.configure()
    sqlite.sql("CREATE TABLE copy (id int, a text)")
    postgresql.run(fill(postgresql, AMOUNTS[:4]), WRITE | {"connection": "file"})
    assert copied(sqlite) == AMOUNTS[:4]


@pytest.mark.parametrize("count", [1, 40])
def test_sqlite_is_given_no_number_that_its_column_would_round(sqlite, count):
    fill(sqlite, [], "copy")
    sqlite.run(grid("Rows", ["a:BigNumber"], [["0." + "3" * 34], [2**63 - 1]] * count), WRITE)
    outcome = sqlite.run(grid("Rows", ["a:BigNumber"], [[LONG]] * count), WRITE, succeeds=False)
    assert f"SQLite would keep {LONG} as 100000000000000.0 in the column a" in outcome.result.reason
    assert set(copied(sqlite)) == {1 / 3, 2**63 - 1}


def test_a_whole_number_that_no_double_holds_is_not_rounded_in_sqlite(sqlite):
    reason = sqlite.read("SELECT 0.5 a UNION ALL SELECT 9007199254740993", succeeds=False).result.reason
    assert "Row 2 of the result: Column 'a' is read as Number" in reason


@pytest.mark.parametrize(
    ("kind", "column"),
    [("postgresql", "numeric"), ("postgresql", "numeric(19,0)"), ("mysql", "bigint unsigned"), ("duckdb", "hugeint")],
)
def test_large_whole_numbers_keep_their_digits(request, kind, column):
    database, number = request.getfixturevalue(kind), 10**19 - 1
    database.sql(f"CREATE TABLE copy (id int, a {column})", f"INSERT INTO copy VALUES (1, {number})")
    assert to_file(database, table_input("SELECT * FROM copy LIMIT 1"), WRITE).startswith(f"1;{number}")
    assert copied(database) == [number] * 2


def test_a_place_that_keeps_only_doubles_says_so(postgresql):
    write = transform(
        "File", "ParquetFileOutput", filename_base="${PROJECT_HOME}/out", fields={"field": {"source_field": "a"}}
    )
    reason = postgresql.run(fill(postgresql, [LONG]), write, succeeds=False).result.reason
    assert f"Field 'a' holds {LONG}" in reason and "BigNumber" in reason
