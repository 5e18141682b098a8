"""The base class of transforms that look a row up in a table and then change the table."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import polars as pl

from engine.connectors.databases.errors import StatementFailed
from engine.connectors.databases.search import CACHE_BYTES, Search
from engine.connectors.databases.table import EQUAL_OR_BOTH_NULL, Change, Condition, Insert, Parameter, Table, Update
from engine.connectors.databases.write_queue import WriteQueue
from engine.errors import BadRows, RowError, TooLarge
from engine.runtime.transform import BatchTransform
from engine.transforms.database.connected import Committing, OptionsT, without_frames
from engine.values.batch import Batch
from engine.values.sizes import FEWEST_FOR_A_SET, row_size
from engine.values.types import Row, Value

_REPEATS = 8


class Progress(NamedTuple):
    rows: int
    input: int
    output: int
    updated: int
    uncommitted: int


class Decisions(NamedTuple):
    """What becomes of a whole batch: each row's result, and each change with its values and the rows that make it."""

    results: list[Value]
    changes: Sequence[tuple[Change, Batch, pl.Series]] = ()


class RowWriter(Committing[OptionsT], BatchTransform[OptionsT]):
    """A subclass says what happens to one row, through `find` and `write`.

    Where the table allows it these go through a queue, which works on sets of rows. If the database refuses a set,
    that is undone and the rows run again one by one, so that errors and commits fall where they do in Hop.
    For its commonest batches a subclass can spare even the loop over rows, with `decide_all`.
    """

    # How many found rows are remembered: none if negative, any number if 0.
    cache_size = -1
    _cache: dict[Row, Row]
    _cached_bytes = 0
    _queue: WriteQueue[Progress] | None = None

    def inputs(self, batch: Batch) -> Batch:
        """The values that `write_row` needs, starting with those of the conditions."""
        raise NotImplementedError

    def write_row(self, row: Row) -> Value:
        """Returns the row's result for `output`. Raises RowError to refuse it."""
        raise NotImplementedError

    def decide_all(self, inputs: Batch) -> Decisions | None:
        """A columnar form of `write_row`, for batches in which no row depends on what an earlier one writes."""
        return None

    def output(self, batch: Batch, results: list[Value]) -> Batch:
        return batch

    def works_on(self, table: str, commit: str) -> None:
        """Call this from `open`, with the options that name the table and the commit size."""
        self.commit_every(self.commit_size_of(commit))
        self.use.reads(self.resolve(table))
        self.use.writes(self.resolve(table), self.commit_size)

    def allow_sets(self, table: Table, conditions: Sequence[Condition], changes: Sequence[Change | None]) -> None:
        """Call this from `prepare`, with every kind of change in the order in which one row makes them."""
        self._table, self._conditions, self._changes = table, conditions, [change for change in changes if change]

    def are_independent(self, inputs: Batch) -> bool:
        identities = self._identities(inputs)
        return identities is not None and identities.n_unique() == len(inputs)

    def repeats_keys(self, inputs: Batch) -> bool:
        """Whether looking at each distinct key once costs little, even if the rows are then written one by one."""
        return self.cache_size >= 0 and self.keys(inputs).frame.n_unique() * _REPEATS < len(inputs)

    def keys(self, inputs: Batch) -> Batch:
        return inputs.select(range(sum(len(condition.fields) for condition in self._conditions)))

    def find(self, search: Search, values: Row) -> Row | None:
        if self.cache_size >= 0 and values in self._cache:
            return self._cache[values]
        self.counters.input += 1
        found = self._queue.find(search, values) if self._queue else search.first(values)
        if found:
            self.remember(values, found)
        return found

    def remember(self, values: Row, found: Row) -> None:
        if self.cache_size >= 0:
            if not self._cache or 0 < self.cache_size <= len(self._cache) or self._cached_bytes > CACHE_BYTES:
                self._cache, self._cached_bytes = {}, 0
            self._cache[values] = found
            self._cached_bytes += row_size(values + found)

    def write(self, change: Change, values: Row) -> None:
        if self._queue:
            self._queue.add(change, values)
        else:
            change.statement.execute(values)
        self.uncommitted += 1
        if self._cache and not isinstance(change, Insert):
            self._cache.clear()

    def insert_for_key(self, insert: Insert, values: Row, key: str) -> int:
        if self._queue:
            self._queue.flush_for_direct_change()
        made = insert.execute_for_key(values, "Use auto increment field", key)
        self.uncommitted += 1
        return made

    def once_for_this_row(self, make: Callable[[], Value]) -> Value:
        """For what cannot be undone, such as drawing a key: a row that runs again gets the same."""
        position = len(self._results)
        if position not in self._made:
            self._made[position] = make()
        return self._made[position]

    def open(self) -> None:
        super().open()
        self._cache = {}
        self._changes = []

    def process(self, batch: Batch) -> Batch:
        inputs = self.inputs(batch)
        self._results: list[Value] = []
        self._errors: dict[int, RowError] = {}
        self._made: dict[int, Value] = {}
        with self.writing():
            is_large = len(batch) >= FEWEST_FOR_A_SET and self._changes
            if not (is_large and (self._write_all(inputs) or self._write_in_sets(batch, inputs))):
                self._write_each(batch, inputs)
        self.reject(batch, self._errors)
        if not self._errors:
            return self.output(batch, self._results)
        kept = [position for position in range(len(batch)) if position not in self._errors]
        return self.output(batch.keep(kept), [self._results[position] for position in kept])

    def _write_each(self, batch: Batch, inputs: Batch) -> None:
        for row in inputs.slice(len(self._results)).rows():
            try:
                with self.for_one_row():
                    self._results.append(self.write_row(row))
            except RowError as error:
                if self._refuse(batch, error):
                    return
            self.commit_if_due()

    def _write_all(self, inputs: Batch) -> bool:
        """False if rows are left."""
        try:
            decisions = self.decide_all(inputs)
            if not decisions:
                return False
            writes = pl.zeros(len(inputs), pl.Int64, eager=True) + self.uncommitted
            for _, _, rows in decisions.changes:
                writes += rows.cum_sum()
            last_commit = writes[-1] // self.commit_size * self.commit_size
            committed = int((writes < last_commit).sum()) + bool(last_commit)
            self._carry_out(decisions, 0, committed)
            self._carry_out(decisions, committed, len(inputs) - committed)
        except TooLarge:
            raise
        except (StatementFailed, BadRows):
            return False
        return True

    def _carry_out(self, decisions: Decisions, start: int, count: int) -> None:
        shares = [
            (change, values.slice(start, count).filter(rows.slice(start, count)))
            for change, values, rows in decisions.changes
        ]
        if shares := [(change, share) for change, share in shares if len(share)]:
            with self.session.undone_on_error():
                for change, share in shares:
                    change.execute_all(share)
        for change, share in shares:
            self.uncommitted += len(share)
            self.counters.output += len(share) * isinstance(change, Insert)
            self.counters.updated += len(share) * isinstance(change, Update)
        self.counters.input += count if self.cache_size < 0 else 0
        self._results += decisions.results[start : start + count]
        self.commit_if_due()

    def _write_in_sets(self, batch: Batch, inputs: Batch) -> bool:
        """False if rows are left."""
        left = inputs.slice(len(self._results))
        identities = self._identities(left)
        if identities is None:
            return False
        queue = self._queue = WriteQueue(self._changes, identities.to_list(), self.keys(left), self._progress())
        failed = False
        try:
            self._fill(queue, batch, left.rows())
            queue.flush()
        except StatementFailed:
            failed = True
            self._go_back_to(queue.safe)
        self._queue = None
        self.session.release_savepoint(undo=failed)
        if self.session.autocommit:
            self.session.commit()
        return not failed

    def _fill(self, queue: WriteQueue[Progress], batch: Batch, rows: list[Row]) -> None:
        for position, row in enumerate(rows):
            queue.move_to(position)
            try:
                self._results.append(self.write_row(row))
            except StatementFailed:
                raise
            except RowError as error:
                if self._refuse(batch, error):
                    return
            if self.uncommitted >= self.commit_size:
                self.uncommitted = 0
                queue.commit_here(self._progress())

    def _refuse(self, batch: Batch, error: RowError) -> bool:
        """Returns whether that is the end of the transform."""
        position = len(self._results)
        error.code = error.code or self.error_code
        self._errors[position] = without_frames(error)
        self._results.append(None)
        return self.must_fail(batch, position, len(self._errors) - 1)

    def _identities(self, inputs: Batch) -> pl.Series | None:
        """For each row a number, such that rows whose numbers differ never touch the same row of the table."""
        bulk = self._table.bulk
        if not bulk:
            return None
        keys, columns, position = [], [], 0
        for condition in self._conditions:
            if condition.operator in ("=", EQUAL_OR_BOTH_NULL):
                key = Parameter(condition.column, condition.fields[0])
                column = bulk.identity(key, inputs.column(position))
                if column is not None and all(change.keeps(key) for change in self._changes):
                    keys.append(key)
                    columns.append(column.alias(str(position)))
            position += len(condition.fields)
        if not keys or not all(bulk.can_apply(change, keys) for change in self._changes):
            return None
        inserts = (change for change in self._changes if isinstance(change, Insert))
        if self.has_error_hop and any(map(bulk.draws_numbers, inserts)):
            return None
        return pl.DataFrame(columns).hash_rows()

    def _progress(self) -> Progress:
        counters = self.counters
        return Progress(len(self._results), counters.input, counters.output, counters.updated, self.uncommitted)

    def _go_back_to(self, progress: Progress) -> None:
        rows, self.counters.input, self.counters.output, self.counters.updated, self.uncommitted = progress
        del self._results[rows:]
        self._errors = {position: error for position, error in self._errors.items() if position < rows}
        self._cache.clear()
