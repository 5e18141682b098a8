"""Finds a table's row by its keys, for one row of a stream or for a whole batch."""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cache
from itertools import zip_longest
from typing import NamedTuple, Protocol

import polars as pl

from engine.connectors.databases.errors import StatementFailed
from engine.connectors.databases.many_keys import ForManyKeys, as_a_join, as_a_union
from engine.connectors.databases.statements import Statement
from engine.connectors.databases.table import Condition, Table, parameters_of
from engine.errors import BadRows, RowError, TooLarge
from engine.values.batch import Batch
from engine.values.sizes import BATCH_BYTES, FEWEST_FOR_A_SET, row_size
from engine.values.types import Row, Value

# What any cache of found rows holds at most, whatever its size in rows.
CACHE_BYTES = 4 * BATCH_BYTES


class FoundTooMuch(TooLarge, StatementFailed):
    """It breaks off a statement, so the session recovers from it as from a failed one."""

    @classmethod
    def check(cls, keys: int, rows: int, size: int) -> None:
        """With the rows that these keys have found so far, and their bytes."""
        if keys > 1 and size > BATCH_BYTES:
            raise cls(max(min(keys // 2, rows * BATCH_BYTES // size // 2), 1))


class Found(NamedTuple):
    """One row for each key: its first match or nulls, and how many it has, counting no further than needed."""

    rows: Batch
    counts: pl.Series

    def take(self, positions: pl.Series) -> "Found":
        return Found(self.rows.take(positions), self.counts.gather(positions)).bounded()

    def bounded(self) -> "Found":
        FoundTooMuch.check(len(self.rows), len(self.rows), self.rows.size)
        return self


class Finder(Protocol):
    def find_all(self, keys: Batch) -> Found:
        """Raises BadRows and TooLarge."""


class Search:
    def __init__(
        self,
        table: Table,
        conditions: Sequence[Condition],
        columns: Sequence[str],
        order_by: str = "",
        most: int = 1,
        renames: Sequence[str] = (),
    ) -> None:
        """It returns the `columns`. `order_by` is SQL, which can use their `renames`."""
        self.table, self.conditions, self.most = table, conditions, most
        self.column_names = [*columns, *(condition.column for condition in conditions)]
        returns = (
            " AS ".join(map(table.quote, [name, new] if new else [name])) for name, new in zip_longest(columns, renames)
        )
        self.returns = ", ".join(returns) or "1"
        # It may end in a comment.
        self.order_by = f"{order_by}\n" if order_by.strip() else ""
        self.parameters = parameters_of(conditions)
        self._described = self.described(f"SELECT {self.returns}")
        self.layout = self._described.layout
        # Users also end their ORDER BY with a limit of their own.
        self.is_limited = bool(re.search(r"\b(limit|fetch|offset)\b", order_by, re.IGNORECASE))
        self._statement = self._for_one_key()

    def described(self, select: str) -> Statement:
        """A statement that knows the columns of this SELECT from the table."""
        statement = Statement(self.table.session, f"{select} FROM {self.table.name} WHERE 1 = 0")
        statement.fetch()
        return statement

    def in_table(self, table: Table) -> "Search":
        """The same search in a copy of the table."""
        search = copy(self)
        search.table = table
        search._statement = search._for_one_key()
        return search

    def select(self, where: str) -> str:
        sql = f"SELECT {self.returns} FROM {self.table.name} WHERE {where}" + f" ORDER BY {self.order_by}" * bool(
            self.order_by
        )
        return sql if self.is_limited else self.table.session.connection.limited(sql, self.most)

    def first(self, values: Sequence[Value]) -> Row | None:
        return next(iter(self._statement.fetch(values, self.most)), None)

    def find_all(self, keys: Batch) -> Found:
        """Asks once for each distinct key. Raises BadRows and TooLarge."""
        distinct, slots = _distinct_rows(keys)
        try:
            found = self._find_together(distinct) if len(distinct) >= FEWEST_FOR_A_SET else None
        except TooLarge:
            raise
        except (RowError, BadRows):
            # Asking one by one shows which rows are to blame.
            found = None
        try:
            return (found or self._find_each(distinct)).take(slots)
        except BadRows as bad:
            raise _spread(bad.errors, slots) from None

    def _for_one_key(self) -> Statement:
        sql = self.select(self.table.where(self.conditions))
        statement = Statement(self.table.session, sql, [parameter.field for parameter in self.parameters])
        statement.takes_columns_of(self._described)
        return statement

    def _for_many_keys(self, count: int) -> ForManyKeys | None:
        single = self._statement
        return as_a_join(single, count) if self.table.is_named_only_once else as_a_union(single, self.returns, count)

    def _find_together(self, keys: Batch) -> Found | None:
        session, bulk = self.table.session, self.table.bulk
        if bulk and bulk.knows(self.parameters):
            with session.surviving_errors():
                return bulk.find(self, keys)
        size = session.connection.queries_in_a_union
        # A union does not keep the order of each query's rows.
        if size == 1 or self.is_limited:
            return None
        rows, found_bytes = keys.rows(), 0
        matches: list[list[Row]] = [[] for _ in rows]
        for_many = cache(self._for_many_keys)
        for start in range(0, len(rows), size):
            part = rows[start : start + size]
            if not (query := for_many(len(part))):
                return None
            for match in query.fetch(part):
                matches[start + match[-1]].append(match[:-1])
                found_bytes += row_size(match)
            FoundTooMuch.check(len(rows), start + size, found_bytes)
        return self._found(matches)

    def _find_each(self, keys: Batch) -> Found:
        matches, errors, found_bytes = [], {}, 0
        for position, values in enumerate(keys.rows()):
            try:
                with self.table.session.surviving_errors():
                    matches.append(self._statement.fetch(values, self.most))
            except RowError as error:
                errors[position] = error
            else:
                found_bytes += sum(map(row_size, matches[-1]))
                FoundTooMuch.check(len(keys), position + 1, found_bytes)
        if errors:
            raise BadRows(errors)
        return self._found(matches)

    def _found(self, matches: list[list[Row]]) -> Found:
        nulls = (None,) * len(self.layout)
        rows = Batch.from_rows(self.layout, [found[0] if found else nulls for found in matches])
        return Found(rows, pl.Series(values=list(map(len, matches)), dtype=pl.UInt32))


class RememberingSearch:
    """Asks only for keys that it has not seen. Beyond `size` keys it starts afresh; 0 is no limit."""

    def __init__(self, search: Search, size: int, *, misses: bool) -> None:
        """Without `misses`, it asks again for a key that found nothing."""
        self._search, self._size, self._misses = search, size, misses
        self._known: tuple[Batch, Found] | None = None
        # How many rows the database has given.
        self.fetched = 0

    def find_all(self, keys: Batch) -> Found:
        if not self._known or self._is_full(*self._known):
            self._known = keys.slice(0, 0), self._search.find_all(keys.slice(0, 0))
        known, old = self._known
        distinct, slots = _distinct_rows(Batch.concat([known, keys]))
        slots = slots.slice(len(known))
        try:
            new = self._search.find_all(distinct.slice(len(known)))
        except BadRows as bad:
            raise _spread({slot + len(known): error for slot, error in bad.errors.items()}, slots) from None
        found = Found(Batch.concat([old.rows, new.rows]), pl.concat([old.counts, new.counts]))
        self._known = distinct, found
        if not self._misses:
            hits = found.counts > 0
            self._known = distinct.filter(hits), Found(found.rows.filter(hits), found.counts.filter(hits))
        self.fetched += int((new.counts > 0).sum())
        return found.take(slots)

    def _is_full(self, keys: Batch, found: Found) -> bool:
        return 0 < self._size < len(keys) or keys.size + found.rows.size > CACHE_BYTES


def _spread(errors: Mapping[int, RowError], slots: pl.Series) -> BadRows:
    """From the distinct rows to all rows."""
    return BadRows({row: errors[slot] for row, slot in enumerate(slots) if slot in errors})


def _distinct_rows(batch: Batch) -> tuple[Batch, pl.Series]:
    """The distinct rows in the order of their first occurrence, and the position among them of every row."""
    if not batch.layout:
        return batch.slice(0, 1), pl.zeros(len(batch), pl.UInt32, eager=True)
    firsts = batch.frame.with_row_index("row").select(pl.col("row").first().over(batch.frame.columns)).to_series()
    is_first = firsts == pl.int_range(len(batch), dtype=pl.UInt32, eager=True)
    return batch.filter(is_first), is_first.cum_sum().gather(firsts) - 1
