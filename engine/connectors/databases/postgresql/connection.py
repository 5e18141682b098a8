"""Connections through psycopg."""

import re
import selectors
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import cached_property, partial
from itertools import islice
from typing import Any

import polars as pl
import psycopg
from psycopg import pq
from psycopg.types.string import TextLoader

from engine.connectors.databases.columns import Column, batch_of
from engine.connectors.databases.connection import Binder, Connection
from engine.connectors.databases.dialect import Dialect
from engine.connectors.databases.fetching import STEP_ROWS, chunks_of
from engine.connectors.databases.postgresql.bulk_table import BulkTable
from engine.connectors.databases.postgresql.pooling import PooledSettings
from engine.connectors.databases.postgresql.reading import batch_from_text, column_for, parse_copy_text
from engine.connectors.databases.postgresql.writing import moment_text, sent_as
from engine.connectors.databases.session import Session
from engine.connectors.databases.statements import Statement
from engine.errors import HopError, RowError
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.sizes import BATCH_BYTES, BATCH_ROWS, FEW_ROWS
from engine.values.types import Value

# The longest that rows wait for a slow query to fill their batch.
_FLUSH_SECONDS = 0.25
_TEXT_FORMS = "SET DateStyle = ISO; SET client_encoding = 'UTF8'"


class PlainConnection(Connection):
    """Every value is read as the server's text, which `reading` turns into Hop's."""

    errors_abort = True

    def __init__(self, dialect: Dialect, raw: Any) -> None:
        super().__init__(dialect, raw)
        for known in psycopg.postgres.types:
            raw.adapters.register_loader(known.oid, TextLoader)
            raw.adapters.register_loader(known.array_oid, TextLoader)
        self._pooled: PooledSettings | None = None

    def set_up(self, time_zone: str, settings: list[str]) -> None:
        """Each of the `settings` is what follows SET."""
        # A pool itself repeats the time zone, the date style and the encoding in each session that it lends us.
        asking = "SELECT pg_backend_pid(), current_setting('extra_float_digits')"
        answer = self._checked(self.raw.pgconn.exec_(f"SET TIME ZONE {time_zone}; {_TEXT_FORMS}; {asking}".encode()))
        process, float_digits = (int(answer.get_value(0, column)) for column in (0, 1))
        if float_digits < 1:
            settings = [*settings, "extra_float_digits = 2"]
        # A pool makes up the number of the process that it tells a client.
        if process != self.raw.info.backend_pid:
            self._pooled = PooledSettings(self, settings)
            self.raw.prepare_threshold = None
        elif settings:
            self.command("; ".join(f"SET {setting}" for setting in settings))
        self._follow_server()

    @property
    def status(self) -> int:
        return self.raw.pgconn.transaction_status

    @cached_property
    def sql_on_connect(self) -> str:
        script = super().sql_on_connect
        return self._pooled.take_from(script) if self._pooled else script

    @contextmanager
    def around(self, sql: str) -> Iterator[None]:
        with self._pooled.applied_to(sql) if self._pooled else nullcontext():
            yield
        self._follow_server()

    def _follow_server(self) -> None:
        """A script may have changed how the server reads and writes text."""
        told = self.raw.pgconn.parameter_status
        self.follow_backslashes(told(b"standard_conforming_strings") == b"off")
        encoding, date_style = told(b"client_encoding"), told(b"DateStyle") or b"ISO"
        if encoding not in (b"UTF8", b"UNICODE") or not date_style.startswith(b"ISO"):
            self.command(_TEXT_FORMS)

    def begin(self) -> None:
        if self._pooled:
            self.begin_sql = self._pooled.begin_sql
        super().begin()

    def driver_sql(self, sql: str, fields: Sequence[Field]) -> str:
        return super().driver_sql(self._pooled.renewed_in(sql) if self._pooled else sql, fields)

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
        if commit and self.status == pq.TransactionStatus.INERROR:
            raise psycopg.errors.InFailedSqlTransaction("a statement in the transaction had failed")
        super().end(commit=commit)

    def mark(self, number: int, field: Field) -> str:
        if field.keeps_digits:
            # A double or a numeric, whichever the driver is given, and never a null without a type.
            return f" coalesce(${number}, NULL::numeric) "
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
        chunk = STEP_ROWS if psycopg.capabilities.has_stream_chunked() else 1
        with self.cursor() as cursor, closing(cursor.stream(statement.driver_sql, values or None, size=chunk)) as rows:
            yield from chunks_of(lambda count: list(islice(rows, count)))

    def drain(self, cursor: Any) -> None:
        """The driver has had every result when it returns."""

    def describe(self, statement: Statement, sample: Sequence[Value] = ()) -> None:
        if not statement.columns:
            server = self.raw.pgconn
            # Only a transaction makes a connection pool send both requests to the same server.
            with self.raw.transaction() if self.status == pq.TransactionStatus.IDLE else nullcontext():
                self._checked(
                    server.prepare(b"", statement.driver_sql.encode(), self.parameter_types(statement.fields))
                )
                statement.columns = self._columns_of(self._checked(server.describe_prepared(b"")))
        if not statement.columns:
            raise HopError("The SQL is no query: it returns no columns")

    def parameter_types(self, fields: Sequence[Field]) -> list[int]:
        """Those that the marks do not tell. 0 is none."""
        return [psycopg.postgres.types["float8"].oid * field.keeps_digits for field in fields]

    def money_scale(self) -> int:
        """The decimals of the server's currency."""
        one = self._checked(self.raw.pgconn.exec_(b"SELECT 1::numeric::money")).get_value(0, 0)
        return one.count(b"0")

    def _columns_of(self, result: Any) -> list[Column]:
        return [
            column_for(result.fname(n).decode(), result.ftype(n), result.fmod(n), self.dialect, self.money_scale)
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
                text = parse_copy_text(data, len(columns))
                try:
                    batch = batch_from_text(columns, text)
                except RowError:
                    yield from self.batches(columns, text.rows())
                    raise
                yield batch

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
                    if rows >= BATCH_ROWS or len(data) >= BATCH_BYTES or (rows and time.monotonic() >= due):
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
        if rows or result.status != pq.ExecStatus.FATAL_ERROR:
            yield data
        self._checked(result)
