import pytest

from tests.engine.support import grid, transform

GIVEN = ["schema", "reference", "compare", "keys", "excluded", "cte", "key", "was", "is"]
COUNTS = [
    "errors",
    "records_reference",
    "records_compare",
    "errors_left_join",
    "errors_inner_join",
    "errors_right_join",
]
COMPARE = transform(
    "Compare",
    "TableCompare",
    **{f"{side}_connection": "db" for side in ("reference", "compare")},
    **{f"{side}_schema_field": "schema" for side in ("reference", "compare")},
    **{f"nr_{count}_field": count for count in COUNTS},
    reference_table_field="reference",
    compare_table_field="compare",
    reference_cte_field="cte",
    key_fields_field="keys",
    exclude_fields_field="excluded",
    key_description_field="key",
    value_reference_field="was",
    value_compare_field="is",
)


def tables(reference, compare, keys, excluded=None, cte=None):
    return grid("Tables", GIVEN, [[None, reference, compare, keys, excluded, cte, "stale", None, None]])


def fill(database):
    database.sql(
        "CREATE TABLE old (id int, word varchar(9), amount int, stamp int)",
        "CREATE TABLE new (id int, word varchar(9), amount int, stamp int)",
        "CREATE TABLE narrow (id int)",
        "INSERT INTO old VALUES (1, 'same', 1, 0), (2, 'gone', 1, 0), (3, NULL, 1, 0), (9, 'gone', 1, 0)",
        "INSERT INTO new VALUES (4, 'added', 1, 1), (3, 'set', 2, 1), (1, 'same', 1, 1)",
    )


def test_differences_are_counted_and_each_takes_the_error_hop(any_db):
    fill(any_db)
    outcome = any_db.run_with_error_hop(tables("old", "new", "id", "Stamp"), COMPARE)
    assert [row[6:] for row in outcome.rows("Good")] == [(None, None, None, 4, 4, 3, 2, 1, 1)]
    assert [(*row[6:9], row[-1]) for row in outcome.rows("Bad")] == [
        ("id = '2'", None, None, "TAC005"),
        ("id = '3'", "'null'", "'set'", "TAC006"),
        ("id = '3'", "1", "2", "TAC006"),
        ("id = '4'", None, None, "TAC004"),
        ("id = '9'", None, None, "TAC005"),
    ]


def test_the_databases_order_of_the_keys_makes_no_false_difference(any_db):
    collation = {"POSTGRESQL": 'COLLATE "en-x-icu"', "SQLITE": "COLLATE NOCASE", "DuckDB": "COLLATE NOCASE"}
    for table in ("old", "new"):
        any_db.sql(f"CREATE TABLE {table} (word varchar(9) {collation.get(any_db.type, '')}, amount int)")
    any_db.sql(
        "INSERT INTO old VALUES ('apple', 1), ('Berry', 1), ('Éclair', 1), ('fig', 1), ('Kiwi', 1), (NULL, 1)",
        "INSERT INTO new VALUES ('Berry', 1), ('Date', 1), ('Éclair', 1), ('fig', 2), ('kiwi', 1), (NULL, 1)",
    )
    outcome = any_db.run_with_error_hop(tables("old", "new", "word"), COMPARE)
    assert [(row[6].split("'")[1], row[-1]) for row in outcome.rows("Bad")] == [
        ("Date", "TAC004"),
        ("Kiwi", "TAC005"),
        ("apple", "TAC005"),
        ("fig", "TAC006"),
        ("kiwi", "TAC004"),
    ]


@pytest.mark.parametrize("sides", [("numbers", "texts"), ("texts", "numbers")])
def test_keys_of_different_types_meet(sqlite, sides):
    sqlite.sql("CREATE TABLE numbers (id int)", "CREATE TABLE texts (id text)")
    sqlite.sql("INSERT INTO numbers VALUES (9), (10), (100)", "INSERT INTO texts SELECT * FROM numbers")
    assert sqlite.run(tables(*sides, "id"), COMPARE).rows("Compare")[0][9:] == (0, 3, 3, 0, 0, 0)


def test_a_with_clause_stands_in_for_a_table(sqlite):
    fill(sqlite)
    outcome = sqlite.run(tables("old", "old", "id, word", cte="WITH _old AS (SELECT * FROM old WHERE id < 9)"), COMPARE)
    assert outcome.rows("Compare")[0][9:] == (1, 3, 4, 0, 0, 1)


@pytest.mark.parametrize(
    ("compare", "keys", "codes"),
    [
        ("narrow", "id", ["TAC001"]),
        ("new", "no", ["TAC002", "TAC003"]),
        ("new", None, ["TAC007"]),
        (None, "id", ["TAC008"]),
    ],
)
def test_tables_that_cannot_be_compared_say_why(sqlite, compare, keys, codes):
    fill(sqlite)
    outcome = sqlite.run_with_error_hop(tables("old", compare, keys), COMPARE)
    assert ([row[-1] for row in outcome.rows("Bad")], outcome.rows("Good")[0][9]) == (codes, len(codes))


def test_without_an_error_hop_tables_of_different_widths_fail_the_pipeline(sqlite):
    fill(sqlite)
    assert "is different (4)" in sqlite.run(tables("old", "narrow", "id"), COMPARE, succeeds=False).result.reason
