"""An open connection through a DB-API driver. Each dialect's subclass holds what its driver does differently."""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from engine.connectors.databases.columns import Column, batch_of, rows_of
from engine.connectors.databases.dialect import Dialect
from engine.connectors.databases.fetching import STEP_ROWS, Fetched, chunks_of
from engine.errors import HopError, RowError
from engine.values.batch import Batch
from engine.values.compare import is_null_value
from engine.values.convert import convert_value
from engine.values.field import Field, Layout
from engine.values.moments import to_datetime
from engine.values.rounding import Rounding, round_value
from engine.values.types import HopType, Value

if TYPE_CHECKING:
    from engine.connectors.databases.bulk import BulkAccess
    from engine.connectors.databases.session import Session
    from engine.connectors.databases.statements import Statement

Binder = Callable[[Value], Any]


class Connection(ABC):
    """The driver is in autocommit mode, and transactions are begun by hand."""

    begin_sql: str = "BEGIN"
    # Whether a failed statement spoils its whole transaction, and whether a savepoint can prevent that.
    errors_abort: ClassVar[bool] = False
    has_savepoints: ClassVar[bool] = False
    # Whether the driver finds its parameters by `%s`, so that other percent signs must be doubled.
    percent_marks: ClassVar[bool] = False
    # How many lookups are best sent as one UNION ALL of bracketed queries.
    queries_in_a_union: ClassVar[int] = 1

    def __init__(self, dialect: Dialect, raw: Any) -> None:
        self.dialect, self.raw = dialect, raw
        self.error: type[Exception] = dialect.driver().Error
        self.in_transaction = False
        # The transforms of a transactional run take turns.
        self.lock = threading.RLock()

    @abstractmethod
    def columns(self, cursor: Any, statement: "Statement", first_rows: Sequence[Sequence[Any]]) -> list[Column]: ...

    @abstractmethod
    def cancel(self) -> None:
        """Breaks off the running statement, from another thread."""

    @property
    def sql_on_connect(self) -> str:
        return self.dialect.settings.attributes.get("SQL_CONNECT", "")

    def around(self, sql: str) -> AbstractContextManager[None]:
        """Around every use of the driver, for what must hold before or after a statement."""
        return nullcontext()

    def follow_backslashes(self, are_escapes: bool) -> None:
        """Has the dialect read and write literals as the server now does."""
        if are_escapes != self.dialect.text.has_backslash_escapes:
            self.dialect.text = self.dialect.text.with_backslash_escapes(are_escapes)

    def before_query(self, statement: "Statement") -> None:  # noqa: B027
        """Called before a query first runs, for a driver whose results do not tell their types."""

    def is_fatal(self, error: Exception) -> bool:
        """Whether the connection or its transaction is gone."""
        return False

    def failed_row(self, error: Exception) -> int | None:
        """Which of many rows the database refused, counted from 0, if it tells."""
        return None

    def explain(self, error: Exception) -> str:
        return str(error)

    def close(self) -> None:
        self.raw.close()

    def begin(self) -> None:
        if not self.in_transaction:
            self.command(self.begin_sql)
            self.in_transaction = True

    def end(self, *, commit: bool) -> None:
        if self.in_transaction:
            self.in_transaction = False
            self.command("COMMIT" if commit else "ROLLBACK")

    def cursor(self) -> Any:
        return closing(self.raw.cursor())

    def command(self, sql: str) -> None:
        with self.cursor() as cursor:
            cursor.execute(sql)

    def mark(self, number: int, field: Field) -> str:
        """What stands for a parameter in the driver's SQL. They count from 1."""
        return "%s" if self.percent_marks else "?"

    def driver_sql(self, sql: str, fields: Sequence[Field]) -> str:
        if not fields:
            return sql
        first, *rest = self.dialect.text.around_marks(sql.replace("%", "%%") if self.percent_marks else sql)
        if len(rest) != len(fields):
            raise HopError(f"The SQL has {len(rest)} ? marks, but {len(fields)} values are given for them")
        return first + "".join(self.mark(n + 1, field) + rest[n] for n, field in enumerate(fields))

    def binder(self, field: Field) -> Binder:
        """Turns a value that is not null into what the driver takes."""
        if field.type is HopType.STRING:
            return lambda text: None if is_null_value(text, field) else convert_value(text, field, HopType.STRING)
        if field.keeps_digits:
            return partial(_with_all_digits, field.precision)
        if field.type is HopType.NUMBER and field.precision >= 0:
            return lambda number: round_value(number, field.precision, Rounding.HALF_EVEN)
        if field.type is HopType.BOOLEAN and not self.dialect.has_booleans:
            return "NY".__getitem__
        if field.type.is_temporal:
            return self.moment_binder(field)
        return lambda value: value

    def column_binder(self, table: str, column: str, field: Field) -> Binder:
        """For a value that is stored. It raises RowError for one that the database would change without a word."""
        return self.binder(field)

    def moment_binder(self, field: Field) -> Binder:
        if is_day(field):
            return lambda moment: to_datetime(moment, field.type, zone_of(field)).date()
        return lambda moment: to_datetime(moment, field.type, zone_of(field))

    def send(self, cursor: Any, statement: "Statement", values: Sequence[Any]) -> None:
        if values:
            cursor.execute(statement.driver_sql, values)
        else:
            cursor.execute(statement.driver_sql)

    def changed_rows(self, cursor: Any, statement: "Statement") -> int:
        """After a statement whose rows nobody wants."""
        return max(cursor.rowcount, 0)

    def drain(self, cursor: Any) -> None:
        """Reads what is left of every result, so that the statement runs to its end and a later error is raised."""
        while cursor.description and cursor.fetchmany(STEP_ROWS):
            pass

    def read(self, statement: "Statement", values: Sequence[Any]) -> Generator[Batch]:
        """Streams a query's rows, in one batch at least."""
        with closing(self.read_chunks(statement, values)) as chunks:
            for fetched in chunks:
                yield from self.batches(statement.columns, fetched)

    def read_chunks(self, statement: "Statement", values: Sequence[Any]) -> Generator[Sequence[Any]]:
        """Streams the driver's own rows, in one chunk at least."""
        with self.cursor() as cursor:
            self.send(cursor, statement, values)
            if not cursor.description:
                raise HopError("The SQL is no query: it returns no columns")
            for fetched in chunks_of(cursor.fetchmany):
                statement.columns = statement.columns or self.columns(cursor, statement, fetched)
                yield fetched
            self.drain(cursor)

    def batches(self, columns: Sequence[Column], fetched: Fetched) -> Generator[Batch]:
        """Just one. If a row cannot be read, that holds the rows before it, and the row's error follows."""
        try:
            batch = self.batch(columns, fetched)
        except RowError:
            for position, row in enumerate(fetched):
                try:
                    rows_of(columns, [row])
                except RowError:
                    if position:
                        yield self.batch(columns, fetched[:position])
                    raise
            raise
        yield batch

    def batch(self, columns: Sequence[Column], fetched: Sequence[Any]) -> Batch:
        return batch_of(columns, fetched)

    def describe(self, statement: "Statement", sample: Sequence[Value]) -> None:
        """Sets a query's columns. Most drivers tell them only by running it, and some go by the values."""
        if not self.dialect.text.is_query(statement.sql):
            statement.fetch([None] * len(statement.fields), limit=1)
            return
        trial = type(statement)(statement.session, self.dialect.without_rows(statement.sql), statement.fields)
        trial.fetch(sample or [None] * len(statement.fields), limit=1)
        statement.takes_columns_of(trial)

    def fields_without_rows(self, statement: "Statement") -> Layout | None:
        """Of a query, without reading a row or changing anything. None if the database cannot tell them so."""
        self.describe(statement, ())
        return statement.layout

    def limited(self, sql: str, rows: int) -> str:
        """Our own SELECT, with a limit that spares the server the rest."""
        return f"{sql} LIMIT {rows}"

    def bulk_table(self, session: "Session", table: str) -> "BulkAccess | None":
        """The means to work on many rows of a table at once, where the database has them."""
        return None

    def insert_all(self, statement: "Statement", rows: Batch) -> None:
        with self.cursor() as cursor:
            cursor.executemany(statement.driver_sql, statement.bind_all(rows))

    def insert_for_key(self, statement: "Statement", values: Sequence[Any], key: str) -> Any:
        """Returns the key that the database made. `key` is its column as it stands in SQL, or blank if unknown."""
        with self.cursor() as cursor:
            self.send(cursor, statement, values)
            return cursor.lastrowid or None


def _with_all_digits(places: int, number: float) -> float | Decimal:
    """Databases keep only 15 digits of a double that they turn into a decimal or into text."""
    number = round_value(number, places, Rounding.HALF_EVEN) if places >= 0 else number
    return number if number == float(f"{number:.15g}") or math.isnan(number) else Decimal(str(number))


def is_day(field: Field) -> bool:
    """Hop's mark for a date without a time of day."""
    return field.type is HopType.DATE and field.precision == 1


def zone_of(field: Field) -> str:
    """Hop writes a Date in its field's time zone, and a Timestamp in the default one."""
    return field.date_zone if field.type is HopType.DATE else ""
