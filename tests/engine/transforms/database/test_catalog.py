"""Table exists, Column exists and Get table names."""

from tests.engine.connectors.databases.fixtures import step
from tests.engine.support import grid

NAMES = {"tablenamefieldname": "name", "objecttypefieldname": "kind"}


def test_tables_and_columns_are_found_or_not(any_db):
    any_db.sql("CREATE TABLE t (a int)")
    rows = grid("Rows", ["table", "column"], [["t", "a"], ["t", "no such"], ["u", "a"], [None, None]])
    tables = step("Table", "TableExists", tablenamefield="table", resultfieldname="has table")
    by_field = {"istablenameInfield": True, "tablenamefield": "table", "columnnamefield": "column"}
    columns = step("Column", "ColumnExists", resultfieldname="has column", **by_field)
    found = [row[2:] for row in any_db.run(rows, tables, columns).rows("Column")]
    assert found == [(True, True), (True, False), (False, False), (False, False)]


def test_tables_and_views_are_listed_with_their_sql(any_db):
    any_db.sql("CREATE TABLE b (id int PRIMARY KEY)", "CREATE TABLE a (id int)", "CREATE VIEW v AS SELECT * FROM a")
    listing = step("List", "GetTableNames", includeTable=True, includeView=True, sqlcreationfieldname="sql", **NAMES)
    rows = any_db.run(listing).rows("List")
    quotes = '"`'
    assert [(name.strip(quotes), kind) for name, kind, _ in rows] == [("a", "TABLE"), ("b", "TABLE"), ("v", "VIEW")]
    assert rows[1][2].startswith("CREATE TABLE b\n(\n  id INT") and rows[1][2].endswith("\n, PRIMARY KEY (id)\n)\n;")


def test_a_field_can_name_the_schema(postgresql):
    postgresql.sql("CREATE SCHEMA other; CREATE TABLE other.t (); CREATE TABLE u ()")
    options = {"dynamicSchema": True, "schemaNameField": "s", "addSchemaInOutput": True}
    listing = step("List", "GetTableNames", includeTable=True, includeSchema=True, **options, **NAMES)
    assert postgresql.run(grid("Rows", ["s"], [["other"]]), listing).rows("List") == [
        ("other", "other", "SCHEMA"),
        ("other", "other.t", "TABLE"),
    ]
