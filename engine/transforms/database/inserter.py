"""Inserts a stream's rows in as few statements as it can, with the outcome of one statement for each row."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any

from engine.connectors.databases.errors import StatementFailed
from engine.connectors.databases.table import Insert, Parameter
from engine.errors import BadRows, HopError, RowError
from engine.transforms.database.connected import Committing, without_frames
from engine.values.batch import Batch
from engine.values.sizes import FEWEST_FOR_A_SET
from engine.values.types import Row

_LOGGED_IGNORED_ERRORS = 20
# A set that fails costs about as much as this many single rows, so that many go singly after each refused row.
_SINGLES_AFTER_AN_ERROR = 16


class Inserter:
    """Its rows have a value for each assignment, and then the name of their table."""

    def __init__(
        self,
        transform: Committing[Any],
        assignments: Sequence[Parameter],
        *,
        returns_keys: bool,
        ignores_errors: bool,
        groups_tables: bool,
    ) -> None:
        """With `groups_tables`, rows for different tables may change places."""
        self._transform, self._session, self._assignments = transform, transform.session, assignments
        self._returns_keys, self._groups_tables = returns_keys, groups_tables
        self._goes_on = transform.has_error_hop or ignores_errors
        self._inserts: dict[str, Insert] = {}
        self._ignored = self._singles_due = 0

    def insert(self, rows: Batch) -> tuple[dict[int, RowError], list[int | None]]:
        """Returns the errors of the rows for the error hop, and the other rows' generated keys."""
        transform = self._transform
        errors: dict[int, RowError] = {}
        keys: list[int | None] = []
        with transform.writing():
            for start, piece in self._left_to_single_inserts(rows):
                for position, row in enumerate(piece.rows(), start):
                    try:
                        keys.append(self._insert_row(row))
                    except RowError as error:
                        if not transform.has_error_hop:
                            raise
                        errors[position] = without_frames(error)
                        if transform.must_fail(rows, position, len(errors) - 1):
                            return errors, keys
        return errors, keys

    def _left_to_single_inserts(self, rows: Batch) -> Iterator[tuple[int, Batch]]:
        """Inserts what it can in bulk, closing in on the rows that fail. Yields the rest with their positions."""
        if len(rows) < FEWEST_FOR_A_SET or self._returns_keys:
            yield 0, rows
            return
        inserts = [insert for insert, _ in self._by_table(rows)]
        can_undo = all(map(self._can_undo, inserts))
        if (len(inserts) > 1 and not self._groups_tables) or (self._goes_on and not can_undo):
            yield 0, rows
            return
        start, most = 0, len(rows)
        while start < len(rows):
            if self._singles_due:
                singles, self._singles_due = rows.slice(start, self._singles_due), 0
                yield start, singles
                start += len(singles)
                continue
            most = min(max(most, 1), len(rows) - start)
            count = self._up_to_a_commit(most, several=can_undo)
            if count < FEWEST_FOR_A_SET:
                yield start, rows.slice(start, count)
            else:
                try:
                    self._insert_together(rows.slice(start, count), can_undo)
                except (StatementFailed, BadRows) as error:
                    if not can_undo:
                        raise HopError(str(error)) from None
                    hint = error.row if isinstance(error, StatementFailed) else None
                    most = count // 2 if hint is None else min(hint, count - 1)
                    continue
            start, most = start + count, max(2 * most, 2 * FEWEST_FOR_A_SET)

    def _up_to_a_commit(self, most: int, *, several: bool) -> int:
        """Several commits can be one where a failure is undone and tried again in smaller pieces."""
        size = self._transform.commit_size
        room = size - self._transform.uncommitted
        if most <= room:
            return most
        if several:
            return room + (most - room) // size * size
        return room if room >= FEWEST_FOR_A_SET else min(most, FEWEST_FOR_A_SET - 1)

    def _can_undo(self, insert: Insert) -> bool:
        bulk = insert.table.bulk
        return bool(bulk and bulk.can_apply(insert) and not (self._goes_on and bulk.draws_numbers(insert)))

    def _insert_together(self, rows: Batch, can_undo: bool) -> None:
        with self._session.undone_on_error() if can_undo else nullcontext():
            for insert, share in self._by_table(rows):
                insert.execute_all(share)
        self._count(len(rows))

    def _insert_row(self, row: Row) -> int | None:
        insert, key = self._insert_for(row[-1]), None
        try:
            with self._session.surviving_errors() if self._goes_on else nullcontext():
                if self._returns_keys:
                    key = insert.execute_for_key(row[:-1], "Return auto-generated key")
                else:
                    insert.statement.execute(row[:-1])
        except RowError as error:
            error.code, self._singles_due = self._transform.error_code, _SINGLES_AFTER_AN_ERROR
            if self._transform.has_error_hop or not self._goes_on:
                raise
            self._ignored += 1
            if self._ignored <= _LOGGED_IGNORED_ERRORS:
                self._transform.log.basic(f"A row was not inserted: {error}")
            self._transform.counters.output += 1
        else:
            self._count(1)
        return key

    def _count(self, rows: int) -> None:
        self._transform.counters.output += rows
        self._transform.uncommitted += rows
        self._transform.commit_if_due()

    def _by_table(self, rows: Batch) -> list[tuple[Insert, Batch]]:
        last = len(self._assignments)
        names = rows.column(last)
        shares = [rows.frame] if (names == names[0]).all() else rows.frame.partition_by(names.name, maintain_order=True)
        return [(self._insert_for(share.item(0, last)), rows.with_frame(share).select(range(last))) for share in shares]

    def _insert_for(self, name: str) -> Insert:
        if name not in self._inserts:
            table = self._transform.table_from_data(self._transform.options.schema, name)
            self._inserts[name] = Insert(table, self._assignments)
        return self._inserts[name]
