"""The columns that a search needs, in a temporary table that keeps their types and collations."""

import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from engine.connectors.databases.errors import StatementFailed
from engine.connectors.databases.search import Search
from engine.connectors.databases.statements import Statement
from engine.connectors.databases.table import Table
from engine.errors import HopError
from engine.runtime.execution import Stopped
from engine.values.field import Field, Layout

# Of a long text, MySQL indexes only so many characters.
_INDEXED_CHARACTERS = 100


@dataclass
class TemporaryCopy:
    search: Search
    rows: int

    @classmethod
    def of(cls, search: Search, layout: Layout) -> "TemporaryCopy | None":
        """None if the database or the connection allows none. `layout` is the table's."""
        source = search.table
        session, sign = source.session, source.session.dialect.quote_sign
        make = _MAKERS.get(session.dialect.driver_module)
        named = [name.strip(sign).lower() for name in search.column_names]
        if not make or session.dialect.is_for_preview or not all(name in layout for name in named):
            return None
        columns = [name for name in layout.names if name.lower() in named or name.lower() in search.order_by.lower()]
        copy = Table.temporary(session, f"hop_copy_{uuid.uuid4().hex}")
        try:
            with session.surviving_errors():
                if not make(source, copy.name, columns, _indexed(search)):
                    return None
                [(rows,)] = Statement(session, f"SELECT COUNT(*) FROM {copy.name}").fetch()
                copy.is_named_only_once = not _try(copy, f"SELECT 1 FROM {copy.name} a, {copy.name} b WHERE 1 = 0")
                again = search.in_table(copy)
                # The ORDER BY may name the table itself.
                Statement(session, again.select("1 = 0")).fetch()
        except StatementFailed:
            return None
        return cls(again, int(rows))

    def drop(self) -> None:
        """Only the connection of a transactional run lasts longer than the search."""
        table = self.search.table
        # Without that word, MySQL would commit.
        kind = "TEMPORARY TABLE" if table.session.dialect.driver_module == "pymysql" else "TABLE"
        if table.session.shared:
            with suppress(HopError, Stopped):
                _try(table, f"DROP {kind} {table.name}")


def _indexed(search: Search) -> list[str]:
    """An index on any further column would change which of several matches is the first."""
    equal = [each.column for each in search.conditions if each.operator.startswith("=")]
    columns = equal or [each.column for each in search.conditions if search.order_by][:1]
    return list(dict.fromkeys(map(search.table.quote, columns)))


def _on_postgresql(source: Table, copy: str, columns: Sequence[str], indexed: Sequence[str]) -> bool:
    if not source.bulk or not source.bulk.has_own_session():
        return False
    _on_duckdb(source, copy, columns, indexed)
    if indexed:
        # Some types, and very long values, can have no index.
        _try(source, f"CREATE INDEX ON {copy} ({', '.join(indexed)})")
    return _try(source, f"ANALYZE {copy}")


def _on_duckdb(source: Table, copy: str, columns: Sequence[str], _indexed: Sequence[str]) -> bool:
    Statement(source.session, f"CREATE TEMPORARY TABLE {copy} AS {_select(source, columns)}").execute()
    return True


def _on_mysql(source: Table, copy: str, columns: Sequence[str], indexed: Sequence[str]) -> bool:
    # An index that is added afterwards would commit.
    whole, starts = ", ".join(indexed), ", ".join(f"{column}({_INDEXED_CHARACTERS})" for column in indexed)
    indexes = [f"(INDEX ({whole}))", f"(INDEX ({starts}))", ""] if indexed else [""]
    return any(_try(source, f"CREATE TEMPORARY TABLE {copy} {each} {_select(source, columns)}") for each in indexes)


def _on_sqlite(source: Table, copy: str, columns: Sequence[str], indexed: Sequence[str]) -> bool:
    """A table that SQLite makes from a query has no collations, so the columns are declared."""
    session, quote = source.session, source.session.dialect.quote_exactly
    Statement(session, f"CREATE TEMP TABLE {copy} AS {_select(source, columns)} WHERE 0").execute()
    types = Statement(session, "SELECT type FROM pragma_table_info(?)", [Field("table")]).fetch([copy])
    Statement(session, f"DROP TABLE {copy}").execute()
    declared = []
    for column, (kind,) in zip(map(quote, columns), types, strict=True):
        collation = "CASE WHEN x = 'A' THEN 'NOCASE' WHEN x = 'a ' THEN 'RTRIM' ELSE 'BINARY' END"
        probe = f"SELECT {collation} FROM (SELECT {column} AS x FROM {source.name} WHERE 0 UNION SELECT 'a')"
        declared.append(f"{column} {kind} COLLATE {Statement(session, probe).fetch()[0][0]}")
    Statement(session, f"CREATE TEMP TABLE {copy} ({', '.join(declared)})").execute()
    Statement(session, f"INSERT INTO {copy} {_select(source, columns)}").execute()
    return not indexed or _try(source, f"CREATE INDEX {copy}_keys ON {copy} ({', '.join(indexed)})")


def _select(source: Table, columns: Sequence[str]) -> str:
    return f"SELECT {', '.join(map(source.session.dialect.quote_exactly, columns))} FROM {source.name}"


def _try(table: Table, sql: str) -> bool:
    try:
        with table.session.surviving_errors():
            Statement(table.session, sql).execute()
    except StatementFailed:
        return False
    return True


_MAKERS: dict[str, Callable[[Table, str, Sequence[str], Sequence[str]], bool]] = {
    "psycopg": _on_postgresql,
    "duckdb": _on_duckdb,
    "pymysql": _on_mysql,
    "sqlite3": _on_sqlite,
}
