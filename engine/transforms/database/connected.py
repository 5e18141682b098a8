"""The base classes of transforms that keep a database connection open while they run."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from engine.connectors.databases.access import connect
from engine.connectors.databases.session import Session
from engine.connectors.databases.settings import ConnectionOptions
from engine.connectors.databases.table import Table
from engine.errors import BadRows, RowError
from engine.runtime.execution import Stopped
from engine.runtime.result import Counters
from engine.runtime.streams import Outlet
from engine.runtime.transform import Transform
from engine.transforms.database.table_use import TableUse
from engine.values.batch import Batch

OptionsT = TypeVar("OptionsT", bound=ConnectionOptions)
# A commit size that is never reached.
ONLY_AT_THE_END = sys.maxsize


class Connected(Transform[OptionsT]):
    session: Session
    # For the error hop.
    error_code = ""

    def open(self) -> None:
        self.session = connect(self, self.options.connection)
        self.use = TableUse(self, self.session)

    def close(self) -> None:
        if hasattr(self, "session"):
            self.session.close()

    def table(self, schema: str, name: str) -> Table:
        """The one that two options name."""
        return self.table_from_data(schema, self.resolve(name))

    def table_from_data(self, schema: str, name: str) -> Table:
        """A name that came in a row stays as it is, even if it looks like a variable."""
        return Table(self.session, self.resolve(schema), name)

    @contextmanager
    def coded_errors(self) -> Iterator[None]:
        """Gives the errors of rows this transform's code."""
        try:
            yield
        except (RowError, BadRows) as failure:
            for error in failure.errors.values() if isinstance(failure, BadRows) else [failure]:
                error.code = error.code or self.error_code
            raise

    @contextmanager
    def for_one_row(self) -> Iterator[None]:
        """Where an error hop can take the row, an error in the block costs only that row."""
        if not self.has_error_hop:
            yield
            return
        with self.coded_errors(), self.session.surviving_errors():
            yield


class Committing(Connected[OptionsT]):
    """Commits after every so many statements and at the end. When it fails, it loses those since the last commit."""

    supports_error_hop = True
    commit_size = 1
    uncommitted = 0
    _was_broken_off = _is_failing = False

    def commit_size_of(self, option: str) -> int:
        return self.number(option, "The commit size", blank=0)

    def commit_every(self, statements: int) -> None:
        self.commit_size = max(statements, 1)
        if self.commit_size > 1:
            self.session.autocommit = False

    def commit_if_due(self) -> None:
        if self.uncommitted >= self.commit_size:
            self.session.commit()
            self.uncommitted = 0

    def emit(self, batch: Batch, to: Outlet | None = None) -> None:
        self._let_others_write()
        super().emit(batch, to)

    def reject(self, batch: Batch, errors: Mapping[int, RowError]) -> None:
        if errors and self.has_error_hop and not self._is_failing:
            self._let_others_write()
        super().reject(batch, errors)

    def _let_others_write(self) -> None:
        """Before this transform waits: a writer that waits for its locks would keep the next rows from coming."""
        if self.commit_size != ONLY_AT_THE_END and self.use.transaction_blocks_others:
            self.session.commit()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Around changes that must not be committed half done."""
        with self.session.connection.lock:
            try:
                yield
            except Stopped:
                self._was_broken_off = True
                raise

    def must_fail(self, batch: Batch, position: int, rejected_before: int) -> bool:
        """Whether rejecting this row of the batch just read ends the transform, so that no further row is written."""
        if not self.copy.error_hop:
            return True
        counters = Counters(rejected=self.counters.rejected + rejected_before)
        read_at = self.counters.read - len(batch) + position + 1
        self._is_failing = bool(self.copy.error_hop.first_breach(counters, [read_at]))
        return self._is_failing

    def finish(self) -> None:
        self.commit_the_rest()

    def close(self) -> None:
        try:
            # As in Hop, a stop or another transform's failure does not undo this one's rows.
            stopped = self.execution.stop_requested.is_set()
            if stopped and hasattr(self, "session") and not self.copy.errors and not self._was_broken_off:
                self.session.resume()
                self.commit_the_rest()
        finally:
            super().close()

    def commit_the_rest(self) -> None:
        self.session.commit()


def without_frames(error: RowError) -> RowError:
    """For an error that is kept until the batch ends. Its frames hold the row, the statement and the driver's reply."""
    error.__context__ = None
    return error.with_traceback(None)
