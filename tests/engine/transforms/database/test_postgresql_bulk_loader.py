from datetime import datetime

from tests.engine.connectors.databases.fixtures import step, table_input
from tests.engine.support import grid


def loader(**options):
    mapping = [
        {"stream_name": "id", "field_name": "code"},
        {"stream_name": "label", "field_name": "label"},
        {"stream_name": "day", "field_name": "day", "date_mask": "DATE"},
    ]
    return step("Load", "PGBulkLoader", table="t", mapping=mapping, **options)


def rows(*values):
    return grid("Rows", ["code", "label", "day:Date:dd-MM-yyyy HH"], values)


def test_the_server_reads_text_as_the_columns_types(postgresql):
    postgresql.sql("CREATE TABLE t (id int, label text, day timestamp)", "INSERT INTO t VALUES (9)")
    outcome = postgresql.run(rows(["1", 'a;"b"\n', "02-01-2024 13"], [None] * 3), loader(load_action="TRUNCATE"))
    assert postgresql.sql("SELECT * FROM t") == [(1, 'a;"b"\n', datetime(2024, 1, 2)), (None, None, None)]
    assert outcome.copy("Load").counters.output == 2


def test_a_failed_load_leaves_the_table_as_it_was(postgresql):
    postgresql.sql("CREATE TABLE t (id int, label text, day date)", "INSERT INTO t VALUES (9)")
    outcome = postgresql.run(rows(["1"], ["one"]), loader(load_action="TRUNCATE"), succeeds=False)
    assert 'invalid input syntax for type integer: "one"' in outcome.result.reason
    assert postgresql.sql("SELECT id FROM t") == [(9,)]


def test_without_a_row_nothing_is_truncated(postgresql):
    postgresql.sql("CREATE TABLE t (id int, label text, day date)", "INSERT INTO t VALUES (9)")
    postgresql.run(rows(), loader(load_action="TRUNCATE"))
    postgresql.run(table_input("SELECT 1 / 0 AS code"), loader(load_action="TRUNCATE"), succeeds=False)
    assert postgresql.sql("SELECT id FROM t") == [(9,)]


def test_another_kind_of_database_is_refused(sqlite):
    assert "is not to PostgreSQL" in sqlite.run(rows(), loader(), succeeds=False).result.reason
