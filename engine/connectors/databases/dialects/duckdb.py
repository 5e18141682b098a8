"""DuckDB, a file that the process opens itself."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import datetime
from functools import partial
from typing import Any

import polars as pl

from engine.connectors.databases import known_options
from engine.connectors.databases.columns import Column, decimal_field, integer_field, native_column
from engine.connectors.databases.connection import Connection, is_day, zone_of
from engine.connectors.databases.dialect import CLOB_LENGTH, Dialect
from engine.connectors.databases.settings import Address
from engine.connectors.databases.sql_text import (
    DOLLAR_LITERAL,
    NESTING_COMMENTS,
    QUOTED_NAME,
    STANDARD_LITERAL,
    SqlText,
    first_word,
)
from engine.connectors.databases.statements import Statement
from engine.connectors.databases.written_values import as_written
from engine.values import settings
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.moments import from_datetime, to_wall
from engine.values.types import HopType

_INTEGER_SIZES = {"TINYINT": 1, "SMALLINT": 2, "INTEGER": 4, "BIGINT": 8, "UTINYINT": 2, "USMALLINT": 4}
# What Hop makes of these, from the sizes that the JDBC driver reports.
_NUMBERS = {
    "FLOAT": (HopType.NUMBER, 8, -1),
    "DOUBLE": (HopType.BIG_NUMBER, 17, -1),
    "UINTEGER": (HopType.BIG_NUMBER, 16, 0),
}
_READ_AS_TEXT = re.compile(r"\]$|^(STRUCT|MAP|UNION|INTERVAL|TIMESTAMP_NS)")
_TYPES = {
    "BOOLEAN": HopType.BOOLEAN,
    "DATE": HopType.DATE,
    "TIME": HopType.DATE,
    "TIME WITH TIME ZONE": HopType.DATE,
    "BLOB": HopType.BINARY,
    "JSON": HopType.JSON,
    "UUID": HopType.UUID,
}


class DuckDB(Dialect):
    driver_module = "duckdb"
    can_be_read_only = True
    extra = "duckdb"
    sqlglot_name = "duckdb"
    text = SqlText([STANDARD_LITERAL, DOLLAR_LITERAL], [QUOTED_NAME], NESTING_COMMENTS)
    binds_across_statements = False
    reads_local_files = True
    blanks = Dialect.blanks + "\xa0\u202f\u205f\u2060\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x2010)))
    plain_name = r"[^\W\d][\w$]*"
    known_options = known_options.DUCKDB
    repeat_sql = "{} FROM range({})"
    version_sql = "SELECT 'DuckDB ' || version()"
    catalog_sql = {kind: sql for kind, sql in Dialect.catalog_sql.items() if kind != "PROCEDURE"}
    other_types = {
        HopType.DATE: "TIMESTAMP",
        HopType.TIMESTAMP: "TIMESTAMP",
        HopType.BOOLEAN: "BOOLEAN",
        HopType.BINARY: "BLOB",
        HopType.JSON: "JSON",
        HopType.UUID: "UUID",
    }

    def read_url(self, url: str) -> Address:
        path, *options = url.split(";")
        pairs = (option.partition("=") for option in options if option)
        return Address(database=path, options={name.lower(): value for name, _, value in pairs})

    @property
    def is_read_only(self) -> bool:
        mode = self.options.get("access_mode", "")
        return super().is_read_only or self.is_set("duckdb.read_only") or mode.lower() == "read_only"

    def option_objection(self, name: str, value: str) -> str | None:
        return super().option_objection(name, value) if self.known_options.values_for(name) else None

    @property
    def file(self) -> str | None:
        name = self.address.database
        return None if name in ("", "memory", ":memory:") else self.local_file(name)

    @property
    def default_schema(self) -> str:
        return "main"

    def connect(self) -> Connection:
        path = self.file or ":memory:"
        config = {key: value for key, value in self.options.items() if not self.known_options.values_for(key)}
        raw = self.driver().connect(path, read_only=self.is_read_only and bool(self.file), config=config)
        raw.execute("SET TimeZone = ?", [settings.current().zone])
        return DuckDBConnection(self, raw)

    def without_rows(self, query: str) -> str:
        return f"SELECT * FROM ({query}) LIMIT 0"

    def next_value_sql(self, sequence: str) -> str:
        return f"SELECT nextval({self.literal(sequence)})"

    def number_type(self, field: Field) -> str:
        length = field.length
        if field.keeps_digits and length > 0 <= field.precision:
            return f"DECIMAL({length + field.precision}, {field.precision})"
        if field.type is HopType.NUMBER:
            return "DOUBLE"
        if field.type is HopType.BIG_NUMBER:
            scale = field.precision if field.precision >= 0 else 16
            return f"DECIMAL({min(length + scale, 38) if length > 0 else 38}, {scale})"
        sizes = ((3, "TINYINT"), (5, "SMALLINT"), (10, "INT"))
        return next((name for below, name in sizes if 0 < length < below), "BIGINT")

    def text_type(self, length: int) -> str:
        return f"VARCHAR({length})" if 0 < length < CLOB_LENGTH else "TEXT"


class DuckDBConnection(Connection):
    errors_abort = True

    def cursor(self) -> Any:
        # The driver's cursors are connections of their own, outside this one's transaction.
        return nullcontext(self.raw)

    def cancel(self) -> None:
        self.raw.interrupt()

    def end(self, *, commit: bool) -> None:
        if commit and self.in_transaction:
            # COMMIT would roll an aborted transaction back without a word, where any other statement fails.
            self.command("SELECT 1")
        super().end(commit=commit)

    def changed_rows(self, cursor: Any, statement: Statement) -> int:
        if first_word(statement.sql) not in ("INSERT", "UPDATE", "DELETE"):
            return 0
        is_count = [column[0] for column in cursor.description] == ["Count"]
        rows = cursor.fetchall()
        return rows[0][0] if is_count and rows else len(rows)

    def insert_all(self, statement: Statement, rows: Batch) -> None:
        """From the batch's own memory: the driver takes about a millisecond for each bound row."""
        columns = [self._column(rows, position) for position in range(len(rows.layout))]
        self.raw.register("hop_control", _ArrowStream(pl.DataFrame(columns)))
        self.raw.execute(f"{statement.sql.rpartition(' VALUES ')[0]} SELECT * FROM hop_control")
        self.raw.unregister("hop_control")

    def insert_for_key(self, statement: Statement, values: Sequence[Any], key: str) -> Any:
        return self.raw.execute(f"{statement.driver_sql} RETURNING {key or '*'}", values).fetchall()[0][0]

    def before_query(self, statement: Statement) -> None:
        """Has DuckDB itself write the text of values that Python would spell differently, or cut."""
        self._kinds: dict[int, str] = {}
        if not self.dialect.text.is_query(statement.sql):
            return
        query = statement.driver_sql
        described = self.raw.execute(f"DESCRIBE {query}", [None] * len(statement.fields)).fetchall()
        self._kinds = {position: kind for position, (_, kind, *_) in enumerate(described)}
        casts = ["::VARCHAR" if _READ_AS_TEXT.search(kind) else "" for _, kind, *_ in described]
        if any(casts):
            names = [self.dialect.quote_exactly(name) for name, *_ in described]
            columns = ", ".join(f"#{n + 1}{cast} AS {names[n]}" for n, cast in enumerate(casts))
            statement.driver_sql = f"SELECT {columns} FROM ({query})"

    def columns(self, cursor: Any, statement: Statement, first_rows: Sequence[Sequence[Any]]) -> list[Column]:
        moment = self.dialect.timestamp_type
        return [
            Column(Field(name, moment), partial(_read_nanoseconds, moment))
            if self._kinds.get(position) == "TIMESTAMP_NS"
            else native_column(self._field(name, str(kind)))
            for position, (name, kind, *_) in enumerate(cursor.description)
        ]

    def _field(self, name: str, kind: str) -> Field:
        if kind in _INTEGER_SIZES:
            return integer_field(name, _INTEGER_SIZES[kind])
        if kind in _NUMBERS:
            return Field(name, *_NUMBERS[kind])
        if decimal := re.fullmatch(r"DECIMAL\((\d+), ?(\d+)\)", kind):
            return decimal_field(name, int(decimal[1]), int(decimal[2]))
        if re.fullmatch(r"TIMESTAMP[\w ]*", kind):
            return Field(name, self.dialect.timestamp_type)
        return Field(name, _TYPES.get(kind, HopType.STRING))

    def _column(self, rows: Batch, position: int) -> pl.Series:
        field = rows.layout[position]
        column = as_written(rows.carried(position), field, self.dialect)
        if field.type.is_temporal:
            column = to_wall(column, field.type, zone_of(field))
        return (column.dt.date() if is_day(field) else column).alias(str(position))


def _read_nanoseconds(kind: HopType, text: str) -> int:
    nanoseconds = int(text.partition(".")[2].ljust(9, "0")[6:])
    return from_datetime(datetime.fromisoformat(text), kind) + nanoseconds * (kind is HopType.TIMESTAMP)


class _ArrowStream:
    """Shows DuckDB only the Arrow interface of a frame. Its own way to read Polars needs PyArrow."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._frame.__arrow_c_stream__(requested_schema)
