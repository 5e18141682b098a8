"""Dimension lookup/update and Combination lookup/update."""

import pytest

from tests.engine.connectors.databases.fixtures import step
from tests.engine.support import grid

CITY = {"name": "city", "lookup": "city", "update": "Insert"}


def create(database, key="int"):
    moment = "datetime(3)" if database.type in ("MYSQL", "MARIADB") else "timestamp"
    database.sql(
        f"CREATE TABLE d (tk {key}, version int, since {moment}, until {moment}, id int, city varchar(9),"
        f" phone varchar(9), born varchar(9), is_last boolean, touched {moment})"
    )
    return database


def customers(*rows):
    return grid("Rows", ["id:Integer", "day:Date:yyyy-MM-dd", "city", "phone", "born"], rows)


def dimension(field=CITY, *, method="tablemax", date="day", **options):
    fields = {
        "key": {"name": "id", "lookup": "id"},
        "date": {"name": date, "from": "since", "to": "until"},
        "field": field,
        "return": {"name": "tk", "rename": "key", "version": "version", "creation_method": method},
    }
    return step("Dimension", "DimensionLookup", table="d", commit=100, fields=fields, **{"update": True, **options})


def keys(outcome, name="Dimension"):
    return [row[-1] for row in outcome.rows(name)]


def ranges(database):
    rows = database.read("SELECT since, until FROM d WHERE id IS NOT NULL ORDER BY tk").text("Read")
    return [tuple(moment and moment[:10] for moment in row) for row in rows]


def test_each_kind_of_change_is_treated_its_own_way(any_db):
    fields = [
        CITY,
        {"name": "phone", "lookup": "phone", "update": "Update"},
        {"name": "born", "lookup": "born", "update": "Punch through"},
        {"lookup": "is_last", "update": "LastVersion"},
        {"lookup": "touched", "update": "DateUpdated"},
    ]
    rows = customers(
        [1, "2024-01-01", "Oslo", "1", "1990"],
        [1, "2024-02-01", "Rome", "1", "1990"],
        [1, "2024-03-01", "Rome", "2", "1991"],
        [1, "2024-03-01", "Rome", "2", "1991"],
    )
    outcome = create(any_db).run(rows, dimension(fields))
    assert keys(outcome) == [1, 2, 2, 2]
    assert any_db.sql("SELECT tk, version, city, phone, born, is_last, touched IS NULL FROM d ORDER BY tk") == [
        (0, 1, None, None, None, None, True),
        (1, 1, "Oslo", "1", "1991", False, False),
        (2, 2, "Rome", "2", "1991", True, False),
    ]
    assert ranges(any_db) == [("1900/01/01", "2024/02/01"), ("2024/02/01", "2199/12/31")]


@pytest.mark.parametrize("cache", [{"cache_size": -1}, {"cache_size": 0}, {"preload_cache": True}])
def test_a_lookup_finds_the_version_of_its_date(postgresql, cache):
    create(postgresql).run(customers([1, "2024-01-01", "Oslo"], [1, "2024-02-01", "Rome"]), dimension())
    unknown = [[id, "2024-01-01"] for id in range(2, 50)]
    facts = grid("Rows", ["id:Integer", "day:Date:yyyy-MM-dd"], [[1, "2024-01-31"], [1, "2024-02-01"], *unknown])
    outcome = postgresql.run(facts, dimension({"name": "town", "lookup": "city"}, update=False, **cache))
    assert outcome.names("Dimension")[2:] == ["key", "town"]
    assert [row[2:] for row in outcome.rows("Dimension")[:3]] == [(1, "Oslo"), (2, "Rome"), (0, None)]


def test_a_row_without_a_date_takes_the_error_hop(sqlite):
    outcome = create(sqlite).run_with_error_hop(customers([1, None, "Oslo"], [2, "2024-01-01", "Rome"]), dimension())
    assert (keys(outcome, "Good"), outcome.rows("Bad")[0][-2]) == ([1], "The date field 'day' is empty")


@pytest.mark.parametrize(
    ("key", "options", "made", "unknown"),
    [
        ("serial", {"method": "autoinc"}, 1, 0),
        ("int", {"method": "sequence", "sequence": "s"}, 50, 0),
        ("text", {"method": "field", "tkSourceField": "phone"}, "555", "?"),
    ],
)
def test_keys_come_from_where_the_method_says(postgresql, key, options, made, unknown):
    create(postgresql, key).sql("CREATE SEQUENCE s START 50")
    assert keys(postgresql.run(customers(*[[1, "2024-01-01", "Oslo", "555"]] * 2), dimension(**options))) == [made] * 2
    assert postgresql.sql("SELECT tk FROM d WHERE id IS NULL") == [(unknown,)]


def test_uuid_keys_and_no_unknown_row(sqlite):
    step = dimension(method="uuid", unknown_row_check_disabled=True)
    [key] = keys(create(sqlite, "text").run(customers([1, "2024-01-01", "Oslo"]), step))
    assert (len(key), sqlite.sql("SELECT tk FROM d")) == (36, [(key,)])


@pytest.mark.parametrize("column", ["uuid", "varchar(36)"])
def test_uuid_keys_fit_a_column_of_uuids_or_of_text(postgresql, column):
    fields = [CITY, {"name": "phone", "lookup": "phone", "update": "Update"}]
    members = [[id, "2024-01-01", "Oslo", "1"] for id in range(40)]
    first = keys(create(postgresql, f"{column} PRIMARY KEY").run(customers(*members), dimension(fields, method="uuid")))
    changed = [[id, "2024-02-01", "Oslo", "2"] for id in range(40)]
    assert keys(postgresql.run(customers(*changed), dimension(fields, method="uuid"))) == first
    stored = postgresql.sql("SELECT tk::text FROM d WHERE phone = '2' OR id IS NULL ORDER BY id")
    assert [key for (key,) in stored] == [*first, "00000000-0000-0000-0000-000000000000"]
    found = postgresql.run(customers(members[3], [99, "2024-01-01"]), dimension([], method="uuid", update=False))
    assert keys(found) == [first[3], stored[-1][0]]


def test_a_key_that_the_database_did_not_number_names_the_option_and_the_column(postgresql):
    outcome = create(postgresql).run(customers([1, "2024-01-01", "Oslo"]), dimension(method="autoinc"), succeeds=False)
    assert "\"Use auto increment field\" is on, but the column 'tk' of d got nothing" in outcome.result.reason


def test_mysql_numbers_its_unknown_row_one(any_mysql):
    create(any_mysql, "int AUTO_INCREMENT PRIMARY KEY")
    assert keys(any_mysql.run(customers([1, "2024-01-01", "Oslo"]), dimension(method="autoinc"))) == [2]


@pytest.mark.parametrize(
    ("start", "since"), [("null", None), ("column_value", "2024/01/01"), ("sysdate", "2024/01/01")]
)
def test_the_first_version_can_start_elsewhere(sqlite, start, since):
    options = {"use_start_date_alternative": True, "start_date_alternative": start, "start_date_field_name": "day"}
    outcome = create(sqlite).run(customers(*[[1, "2024-01-01", "Oslo"]] * 2), dimension(max_year=2100, **options))
    assert (keys(outcome), ranges(sqlite)) == ([1, 1], [(since, "2100/12/31")])


def test_versions_that_end_at_the_system_date_are_not_made_twice(sqlite):
    step = dimension(date="", use_start_date_alternative=True, start_date_alternative="sysdate")
    rows = customers([1, None, "Oslo"], [1, None, "Rome"], [1, None, "Rome"])
    assert keys(create(sqlite).run(rows, step)) == [1, 2, 2]


def test_many_rows_of_few_members_notice_a_single_change(sqlite):
    same = [[1, "2024-01-01", "Oslo"]] * 40
    assert keys(create(sqlite).run(customers(*same), dimension())) == [1] * 40
    assert keys(sqlite.run(customers(*same), dimension())) == [1] * 40
    assert keys(sqlite.run(customers(*same, [1, "2024-01-01", "Rome"]), dimension())) == [1] * 40 + [2]


def combination(returns=None, **options):
    fields = {
        "key": [{"name": name, "lookup": name} for name in ("a", "b")],
        "return": {"name": "tk", **(returns or {})},
    }
    return step("Combine", "CombinationLookup", table="c", commit=100, fields=fields, **options)


def test_each_combination_gets_one_key_nulls_included(any_db):
    any_db.sql("CREATE TABLE c (tk int, a varchar(9), b int)", "INSERT INTO c VALUES (7, 'x', NULL)")
    rows = grid("Rows", ["a", "other", "b:Integer"], [["x", "-", None], ["x", "-", 1], [None, "-", 1], ["x", "-", 1]])
    outcome = any_db.run(rows, combination(replace=True, cache_size=-1))
    assert outcome.rows("Combine") == [("-", 7), ("-", 8), ("-", 9), ("-", 8)]


def test_many_rows_of_few_combinations_notice_a_new_one(sqlite):
    sqlite.sql("CREATE TABLE c (tk int, a text, b text)", "INSERT INTO c VALUES (7, 'x', 'y')")
    for last, key in (("y", 7), ("z", 8)):
        rows = grid("Rows", ["a", "b"], [["x", "y"]] * 40 + [["x", last]])
        assert keys(sqlite.run(rows, combination()), "Combine") == [7] * 40 + [key]


def test_a_combination_stores_hops_hash_and_the_time(postgresql):
    postgresql.sql("CREATE TABLE c (tk serial, a text, b int, h int, made timestamp)")
    step = combination({"creation_method": "autoinc", "last_update_field": "made"}, crc=True, crcfield="h")
    assert keys(postgresql.run(grid("Rows", ["a", "b:Integer"], [["x", 2], ["x", None]]), step), "Combine") == [1, 2]
    assert postgresql.sql("SELECT h, made IS NULL FROM c ORDER BY tk") == [(4683, False), (4681, False)]


@pytest.mark.parametrize("use_hash", [False, True])
def test_preloaded_combinations_are_not_asked_for_again(sqlite, use_hash):
    sqlite.sql("CREATE TABLE c (tk int, a text, b int, hash int)")
    fields = {"key": [{"name": name, "lookup": name} for name in "ab"], "return": {"name": "tk"}}
    combine = step("Combine", "CombinationLookup", table="c", fields=fields, crc=use_hash, crcfield="hash")
    rows = [["x", 1], [None, 1], ["x", None]]
    sqlite.run(grid("Rows", ["a", "b:Integer"], rows), combine)
    sqlite.sql("UPDATE c SET tk = tk + 10", "INSERT INTO c SELECT tk - 10, a, b, hash FROM c")
    outcome = sqlite.run(grid("Rows", ["a", "b:Integer"], [*rows, ["y", 1]]), {**combine, "preloadCache": True})
    assert (keys(outcome, "Combine"), outcome.copy("Combine").counters.input) == ([1, 2, 3, 14], 3 + 1)


@pytest.mark.parametrize("type", ["String", "UUID"])
def test_a_uuid_key_can_come_from_a_field(postgresql, type):
    key = "0b0e6f3c-7d0a-4a52-9c55-1f4b1f0d2a11"
    rows = grid("Rows", ["id:Integer", "city", f"made:{type}"], [[1, "Oslo", key]] * 2)
    load = dimension(method="field", date="", tkSourceField="made")
    assert keys(create(postgresql, "uuid PRIMARY KEY").run(rows, load)) == [key] * 2
    assert postgresql.sql("SELECT count(*) FROM d") == [(2,)]
