"""SQL with `?` marks, ready to run again and again on Hop's values."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence, Sized
from contextlib import closing
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from engine.connectors.databases.columns import Column, layout_of, rows_of
from engine.connectors.databases.errors import StatementFailed, UnreadableValue
from engine.connectors.databases.fetching import is_full, size_of
from engine.connectors.databases.written_values import as_written
from engine.errors import HopError
from engine.kernels.spill import Spill
from engine.runtime.transform import FLUSH_SECONDS
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType, Row, Value

if TYPE_CHECKING:
    from engine.connectors.databases.session import Session

Piece = TypeVar("Piece", bound=Sized)


class Statement:
    def __init__(self, session: "Session", sql: str, fields: Sequence[Field] = ()) -> None:
        """`fields` describe the values for the marks."""
        self.session, self.sql, self.fields = session, session.dialect.native(sql), fields
        self.driver_sql = session.connection.driver_sql(self.sql, fields)
        # Known once it has run as a query.
        self.columns: list[Column] = []
        self._binders = [session.connection.binder(field) for field in fields]

    @property
    def layout(self) -> Layout:
        return layout_of(self.columns)

    @cached_property
    def only_reads(self) -> bool:
        """Whether nothing is lost if it is broken off once it has given enough rows."""
        text = self.session.dialect.text
        return text.is_query(self.sql) and len(text.statements(self.sql)) == 1

    def stores_in(self, table: str, columns: Sequence[str]) -> None:
        """Tells where its first values go, as that stands in SQL."""
        connection = self.session.connection
        for position, column in enumerate(columns):
            self._binders[position] = connection.column_binder(table, column, self.fields[position])

    def bind(self, values: Sequence[Value]) -> tuple[Any, ...]:
        return tuple(None if value is None else bind(value) for bind, value in zip(self._binders, values, strict=True))

    def bind_all(self, rows: Batch) -> list[tuple[Any, ...]]:
        """`bind` for each row, column by column."""
        columns = []
        for position, (field, bind) in enumerate(zip(self.fields, self._binders, strict=True)):
            if field.type in (HopType.STRING, HopType.INTEGER, HopType.NUMBER) and not field.keeps_digits:
                columns.append(as_written(rows.column(position), field, self.session.dialect).to_list())
                continue
            bind_once = cache(bind) if field.type.is_temporal else bind
            columns.append([None if value is None else bind_once(value) for value in rows.values(position)])
        return list(zip(*columns, strict=True))

    def execute(self, values: Sequence[Value] = ()) -> int:
        """Returns how many rows it changed."""
        with self.session.running(self.sql) as connection, connection.cursor() as cursor:
            connection.send(cursor, self, self.bind(values))
            changed = connection.changed_rows(cursor, self)
            connection.drain(cursor)
        return changed

    def fetch(self, values: Sequence[Value] = (), limit: int = 0) -> list[Row]:
        """A small result, all at once."""
        with self.session.running(self.sql) as connection, connection.cursor() as cursor:
            if not self.columns:
                connection.before_query(self)
            connection.send(cursor, self, self.bind(values))
            if not self.columns and not cursor.description:
                raise HopError("The SQL is no query: it returns no columns")
            fetched = cursor.fetchmany(limit) if limit > 0 else cursor.fetchall()
            self.columns = self.columns or connection.columns(cursor, self, fetched)
            if not (limit > 0 and self.only_reads):
                connection.drain(cursor)
        return rows_of(self.columns, fetched)

    def describe(self, sample: Sequence[Value] = ()) -> Layout:
        """The fields that a query gives, before it has run."""
        with self.session.running(self.sql) as connection:
            connection.describe(self, sample)
        return self.layout

    def fields_without_rows(self) -> Layout | None:
        """As `describe`, but it does not run the query to get them. The session then serves for nothing else."""
        with self.session.running(self.sql) as connection:
            return connection.fields_without_rows(self)

    def takes_columns_of(self, other: "Statement") -> None:
        with self.session.running(self.sql) as connection:
            connection.before_query(self)
        self.columns = other.columns

    def count(self, values: Sequence[Value] = ()) -> int:
        """Runs a query only to count its rows."""
        with self.session.running(self.sql) as connection, connection.cursor() as cursor:
            connection.send(cursor, self, self.bind(values))
            count = sum(1 for _ in iter(cursor.fetchone, None))
            connection.drain(cursor)
        return count

    def read(self, values: Sequence[Value] = (), limit: int = 0) -> Generator[Batch]:
        """A result of any size, in one batch at least."""
        return self._handed_over(_naming_the_row(self._stream(values, limit)))

    def read_for_each(self, rows: Iterable[Row], limit: int = 0) -> Generator[Batch]:
        """The results for many rows of values, end to end. Small ones share a batch, which still leaves on time."""
        return self._handed_over(self._stream_for_each(rows, limit))

    def _handed_over(self, batches: Generator[Batch]) -> Generator[Batch]:
        if not self.session.shared:
            yield from batches
            return
        # Others need the connection before they take these rows.
        with closing(Spill()) as spill, closing(batches):
            parked = [spill.park(batch) for batch in batches]
            yield from map(spill.fetch, parked)

    def _stream(self, values: Sequence[Value], limit: int) -> Generator[Batch]:
        with self.session.running(self.sql) as connection:
            if not self.columns:
                connection.before_query(self)
            everything = connection.read(self, self.bind(values))
            yield from self._first_rows(everything, limit, lambda batch, n: batch.slice(0, n))

    def _stream_for_each(self, rows: Iterable[Row], limit: int) -> Generator[Batch]:
        connection = self.session.connection
        gathered: list[Any] = []
        size, due = 0, time.monotonic() + FLUSH_SECONDS
        with closing(self._chunks_for_each(rows, limit)) as chunks:
            try:
                for chunk in chunks:
                    gathered += chunk
                    size += size_of(chunk)
                    if is_full(gathered, size) or time.monotonic() >= due:
                        full, gathered = gathered, []
                        yield from connection.batches(self.columns, full)
                        size, due = 0, time.monotonic() + FLUSH_SECONDS
            except StatementFailed:
                if gathered:
                    yield from connection.batches(self.columns, gathered)
                raise
        yield from connection.batches(self.columns, gathered)

    def _chunks_for_each(self, rows: Iterable[Row], limit: int) -> Generator[Sequence[Any]]:
        for values in rows:
            with self.session.running(self.sql) as connection:
                if not self.columns:
                    connection.before_query(self)
                everything = connection.read_chunks(self, self.bind(values))
                yield from self._first_rows(everything, limit, lambda chunk, n: chunk[:n])

    def _first_rows(
        self, pieces: Generator[Piece], limit: int, first: Callable[[Piece, int], Piece]
    ) -> Generator[Piece]:
        """A limit of 0 is none."""
        with closing(pieces):
            for piece in pieces:
                # Its end may never come.
                self.session.on_statement(self.sql)
                if 0 < limit <= len(piece):
                    yield first(piece, limit)
                    if not self.only_reads:
                        deque(pieces, maxlen=0)
                    return
                limit -= len(piece)
                yield piece


def _naming_the_row(batches: Generator[Batch]) -> Generator[Batch]:
    count = 0
    with closing(batches):
        try:
            for batch in batches:
                count += len(batch)
                yield batch
        except UnreadableValue as error:
            raise UnreadableValue(f"Row {count + 1} of the result: {error}") from None
