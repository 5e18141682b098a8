"""Results come in batches that are bounded in bytes, and rows come before a later error."""

import pytest

from engine.connectors.databases import fetching
from engine.connectors.databases.access import open_connection
from engine.connectors.databases.postgresql import connection as postgresql_connection
from engine.connectors.databases.session import Session
from engine.connectors.databases.statements import Statement
from engine.errors import RowError
from engine.values.field import Field
from engine.values.types import HopType
from tests.engine.connectors.databases.test_connections import dialect_of

BOUND = 500_000
NUMBER = [Field("n", HopType.INTEGER)]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    for module in (fetching, postgresql_connection):
        monkeypatch.setattr(module, "BATCH_BYTES", BOUND)


@pytest.mark.parametrize("way", ["plain", "bound", "for each"])
def test_large_rows_after_small_ones_come_in_small_batches(any_db, way):
    rows = ", ".join(f"({n})" for n in range(1200))
    any_db.sql("CREATE TABLE t (n int)", f"INSERT INTO t VALUES {rows}")
    sql = f"SELECT CASE WHEN n < 200 THEN '' ELSE '{'x' * 4000}' END FROM t WHERE "
    with Session(open_connection(dialect_of(any_db))) as session:
        batches = {
            "plain": lambda: Statement(session, sql + "n >= 0").read(),
            "bound": lambda: Statement(session, sql + "n >= ?", NUMBER).read([0]),
            "for each": lambda: Statement(session, sql + "n % 24 = ?", NUMBER).read_for_each((n,) for n in range(24)),
        }[way]()
        sizes = [(len(batch), batch.size) for batch in batches]
    assert sum(count for count, _ in sizes) == 1200 and max(size for _, size in sizes) < 2 * BOUND


@pytest.mark.parametrize(
    ("kind", "sql", "reason"),
    [
        ("postgresql", "SELECT CASE n WHEN 251 THEN 'NaN' ELSE 1.0 END v FROM t", "Row 251 of the result: Column 'v'"),
        ("postgresql", "SELECT 1 / (n - 251) FROM t", "division by zero"),
        ("sqlite", "SELECT CASE n WHEN 251 THEN x'ff' ELSE 'a' END v FROM t", "Row 251 of the result: Column 'v'"),
    ],
)
def test_the_rows_before_a_bad_one_are_given(request, kind, sql, reason):
    database, count = request.getfixturevalue(kind), 0
    database.sql("CREATE TABLE t (n int)", f"INSERT INTO t VALUES {', '.join(f'({n})' for n in range(1, 300))}")
    with Session(open_connection(dialect_of(database))) as session, pytest.raises(RowError, match=reason):
        for batch in Statement(session, sql).read():
            count += len(batch)
    assert count == 250
