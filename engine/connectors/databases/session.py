"""One transform's or action's use of a connection: its transactions, its errors, and being stopped."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from engine.connectors.databases.connection import Connection
from engine.connectors.databases.errors import ConnectionFailed, StatementFailed
from engine.connectors.databases.shown_sql import shown_sql
from engine.connectors.databases.statements import Statement
from engine.errors import BadRows, RowError
from engine.runtime.execution import Stopped
from engine.runtime.log import Log, LogLevel
from engine.values.field import Layout

_SHOWN_SQL = 300
# SQL that is sent for each row is logged once.
_REMEMBERED_SQL = 16


class Session:
    def __init__(self, connection: Connection, *, shared: bool = False, log: Log | None = None) -> None:
        self.connection, self.dialect = connection, connection.dialect
        # A shared connection belongs to a transactional run, which alone commits and closes it.
        self.shared = shared
        # Whether each statement is committed by itself. Otherwise statements wait for `commit`.
        self.autocommit = not shared
        self.on_close: Callable[[], None] | None = None
        # Told of each statement before it is sent, and may raise.
        self.admit: Callable[[str], None] = lambda _: None
        # Told of each statement that the database has not refused.
        self.on_statement: Callable[[str], None] = lambda _: None
        # Told of those of a user's script, each with the rows that it changed if that can be told.
        self.on_scripted: Callable[[str, int | None], None] = lambda *_: None
        self._log = log if log and log.shows(LogLevel.DEBUG) else None
        self._logged: deque[str] = deque(maxlen=_REMEMBERED_SQL)
        self._running = 0
        self._stopped = False
        self._stopping = threading.Lock()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """What was not committed is lost."""
        if self.on_close:
            self.on_close()
            self.on_close = None
        if not self.shared:
            with self._stopping:
                self.connection.close()

    def stop(self) -> None:
        """From another thread: the running statement, and any later one, raises Stopped."""
        with self._stopping:
            self._stopped = True
            if self._running:
                self.connection.cancel()

    def resume(self) -> None:
        """Lets a stopped transform finish its transaction."""
        with self._stopping:
            self._stopped = False

    @contextmanager
    def running(self, sql: str = "") -> Iterator[Connection]:
        """Around every use of the driver."""
        connection = self.connection
        self.admit(sql)
        if self._log and sql and sql not in self._logged:
            self._logged.append(sql)
            self._log.debug(f"SQL on '{self.dialect.settings.name}': {shown_sql(sql, self.dialect)}")
        with connection.lock:
            self._running += 1
            try:
                if self._stopped:
                    raise Stopped
                if not self.autocommit:
                    connection.begin()
                with connection.around(sql):
                    yield connection
                self.on_statement(sql)
            except connection.error as error:
                raise self._failure(error, sql) from None
            finally:
                self._running -= 1

    def commit(self) -> None:
        if self.connection.in_transaction and not self.shared:
            try:
                with self.running() as connection:
                    connection.end(commit=True)
            except StatementFailed as error:
                raise ConnectionFailed(f"The commit failed: {error}") from None

    def set_savepoint(self) -> None:
        with self.running() as connection:
            connection.begin()
            connection.command("SAVEPOINT hop_control")

    def release_savepoint(self, *, undo: bool = False) -> None:
        with self.running() as connection:
            connection.command("ROLLBACK TO SAVEPOINT hop_control; " * undo + "RELEASE SAVEPOINT hop_control")

    @contextmanager
    def undone_on_error(self) -> Iterator[None]:
        """For a database with savepoints: if the block fails on some row, it is as if it had not run."""
        with self.connection.lock:
            self.set_savepoint()
            try:
                yield
            except (RowError, BadRows):
                self.release_savepoint(undo=True)
                raise
            self.release_savepoint()

    @contextmanager
    def surviving_errors(self) -> Iterator[None]:
        """A statement that fails in the block does not take earlier ones with it."""
        connection = self.connection
        if not connection.errors_abort or (self.autocommit and not connection.in_transaction):
            yield
        elif connection.has_savepoints:
            with self.undone_on_error():
                yield
        else:
            self.commit()
            try:
                yield
            except StatementFailed as error:
                if self.shared:
                    raise ConnectionFailed(f"The run's transaction cannot go on after: {error}") from None
                connection.end(commit=False)
                raise

    def table_layout(self, table: str, columns: str = "*") -> Layout:
        """`table` and `columns` are as they stand in SQL."""
        statement = Statement(self, f"SELECT {columns} FROM {table} WHERE 1 = 0")
        statement.fetch()
        return statement.layout

    def can_read(self, table: str, columns: str = "*") -> bool:
        """Hop's test of whether a table or a column exists."""
        try:
            with self.surviving_errors():
                self.table_layout(table, columns)
        except StatementFailed:
            return False
        return True

    def has_column(self, table: str, column: str) -> bool:
        # With its table's name, since SQLite takes a quoted name that it does not know for text.
        return self.can_read(f"{table} t", f"t.{self.dialect.quote(column)}")

    def truncate(self, table: str) -> None:
        # Some databases commit when they truncate.
        Statement(self, f"DELETE FROM {table}" if self.shared else self.dialect.truncate_sql.format(table)).execute()

    def next_value(self, schema: str, sequence: str) -> int:
        return self.next_values(schema, sequence, 1)[0]

    def next_values(self, schema: str, sequence: str, count: int) -> list[int]:
        sql = self.dialect.next_value_sql(self.dialect.table(schema, sequence))
        if count > 1 and self.dialect.repeat_sql:
            return [int(value) for (value,) in Statement(self, self.dialect.repeat_sql.format(sql, count)).fetch()]
        statement = Statement(self, sql)
        return [int(statement.fetch()[0][0]) for _ in range(count)]

    def _failure(self, error: Exception, sql: str) -> BaseException:
        if self._stopped:
            return Stopped()
        message = self.connection.explain(error).strip()
        if self.connection.is_fatal(error):
            return ConnectionFailed(f"Database connection '{self.dialect.settings.name}': {message}")
        shown = shown_sql(sql, self.dialect)
        shown = shown if len(shown) <= _SHOWN_SQL else f"{shown[:_SHOWN_SQL]}..."
        failure = StatementFailed(f"{message} (in: {shown})" if shown else message)
        failure.row = self.connection.failed_row(error)
        return failure
