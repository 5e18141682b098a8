"""Connections through psycopg."""

import re
import selectors
import time
from collections.abc import Generator, Sequence
from contextlib import closing, nullcontext
from functools import partial
from itertools import islice
from typing import Any

import polars as pl
import psycopg
from psycopg import pq
from psycopg.types.string import TextLoader

from engine.databases.columns import Column, batch_of
from engine.databases.connection import FETCH_ROWS, Binder, Connection
from engine.databases.dialect import Dialect
from engine.databases.postgresql.bulk_table import BulkTable
from engine.databases.postgresql.reading import batch_from_text, column_for, parse_copy_text
from engine.databases.postgresql.writing import moment_text, sent_as
from engine.databases.session import Session
from engine.databases.statements import Statement
from engine.errors import HopError
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.sizes import BATCH_ROWS, FEW_ROWS
from engine.values.types import Value

_BATCH_BYTES = 16 << 20
# The longest that rows wait for a slow query to fill their batch.
_FLUSH_SECONDS = 0.25


class PlainConnection(Connection):
    """Every value is read as the server's text, which `reading` turns into Hop's."""

    errors_abort = True

    def __init__(self, dialect: Dialect, raw: Any) -> None:
        super().__init__(dialect, raw)
        for known in psycopg.postgres.types:
            raw.adapters.register_loader(known.oid, TextLoader)
            raw.adapters.register_loader(known.array_oid, TextLoader)

    def cancel(self) -> None:
        self.raw.cancel_safe()

    def is_fatal(self, error: Exception) -> bool:
        return bool(self.raw.closed)

    def explain(self, error: Exception) -> str:
        details = getattr(error, "diag", None)
        if not details or not details.message_primary:
            return " ".join(str(error).split())
        return ". ".join(filter(None, (details.message_primary, details.message_detail, details.message_hint)))

    def command(self, sql: str) -> None:
        self._checked(self.raw.pgconn.exec_(sql.encode()))

    def end(self, *, commit: bool) -> None:
        if commit and self.raw.pgconn.transaction_status == pq.TransactionStatus.INERROR:
            raise psycopg.errors.InFailedSqlTransaction("a statement in the transaction had failed")
        super().end(commit=commit)

    def mark(self, number: int, field: Field) -> str:
        kind = sent_as(field, self.dialect)
        return f" ${number}::{kind} " if kind else f" ${number} "

    def moment_binder(self, field: Field) -> Binder:
        return partial(moment_text, field)

    def send(self, cursor: Any, statement: Statement, values: Sequence[Any]) -> None:
        cursor.execute(statement.driver_sql, values or None, prepare=None if values else False)

    def insert_for_key(self, statement: Statement, values: Sequence[Any], key: str) -> Any:
        return (self.raw.execute(f"{statement.driver_sql} RETURNING {key or '*'}", values).fetchone() or [None])[0]

    def columns(self, cursor: Any, statement: Statement, first_rows: Sequence[Sequence[Any]]) -> list[Column]:
        return self._columns_of(cursor.pgresult)

    def read_chunks(self, statement: Statement, values: Sequence[Any]) -> Generator[Sequence[Any]]:
        self.describe(statement)
        chunk = FETCH_ROWS if psycopg.capabilities.has_stream_chunked() else 1
        with self.cursor() as cursor, closing(cursor.stream(statement.driver_sql, values or None, size=chunk)) as rows:
            yield list(islice(rows, FETCH_ROWS))
            while fetched := list(islice(rows, FETCH_ROWS)):
                yield fetched

    def describe(self, statement: Statement, sample: Sequence[Value] = ()) -> None:
        if not statement.columns:
            server = self.raw.pgconn
            # Only a transaction makes a connection pool send both requests to the same server.
            with self.raw.transaction() if server.transaction_status == pq.TransactionStatus.IDLE else nullcontext():
                self._checked(server.prepare(b"", statement.driver_sql.encode()))
                statement.columns = self._columns_of(self._checked(server.describe_prepared(b"")))
        if not statement.columns:
            raise HopError("The SQL is no query: it returns no columns")

    def _columns_of(self, result: Any) -> list[Column]:
        return [
            column_for(result.fname(n).decode(), result.ftype(n), result.fmod(n), self.dialect)
            for n in range(result.nfields)
        ]

    def batch(self, columns: Sequence[Column], fetched: Sequence[Any]) -> Batch:
        if len(fetched) < FEW_ROWS:
            return batch_of(columns, fetched)
        schema = {str(position): pl.String for position in range(len(columns))}
        return batch_from_text(columns, pl.DataFrame(fetched, schema=schema, orient="row"))

    def _checked(self, result: Any) -> Any:
        if result.status == pq.ExecStatus.FATAL_ERROR:
            raise psycopg.errors.error_from_result(result)
        return result


class PostgreSQLConnection(PlainConnection):
    has_savepoints = True

    def bulk_table(self, session: Session, table: str) -> BulkTable | None:
        return BulkTable.inspect(session, table)

    def failed_row(self, error: Exception) -> int | None:
        line = re.search(r"COPY [^,]*, \w+ (\d+)", getattr(getattr(error, "diag", None), "context", None) or "")
        return int(line[1]) - 1 if line else None

    def read(self, statement: Statement, values: Sequence[Any]) -> Generator[Batch]:
        query = self.dialect.text.without_comments(statement.sql)
        if values or not self.dialect.text.is_query(query):
            yield from super().read(statement, values)
            return
        self.describe(statement)
        columns = statement.columns
        with closing(self._copy_out(query)) as pieces:
            for data in pieces:
                yield batch_from_text(columns, parse_copy_text(data, len(columns)))

    def _copy_out(self, query: str) -> Generator[bytearray]:
        """Through libpq itself, since psycopg's Copy spends several times as long on each row."""
        server = self.raw.pgconn
        result = self._checked(server.exec_(f"COPY ({query}) TO STDOUT".encode()))
        take = server.get_copy_data
        data, rows, due = bytearray(b"\n"), 0, time.monotonic() + _FLUSH_SECONDS
        with selectors.DefaultSelector() as selector:
            selector.register(server.socket, selectors.EVENT_READ)
            try:
                while True:
                    size, row = take(1)
                    if size > 0:
                        data += row
                        rows += 1
                        continue
                    if size < 0:
                        break
                    if rows >= BATCH_ROWS or len(data) >= _BATCH_BYTES or (rows and time.monotonic() >= due):
                        yield data
                        data, rows, due = bytearray(b"\n"), 0, time.monotonic() + _FLUSH_SECONDS
                    selector.select(_FLUSH_SECONDS)
                    server.consume_input()
            except GeneratorExit:
                self.cancel()
                while take(0)[0] >= 0:
                    pass
                raise
            finally:
                while not self.raw.closed and (last := server.get_result()):
                    result = last
        self._checked(result)
        yield data
