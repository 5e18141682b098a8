"""Finds a table's row by its keys, for one row of a stream or for a whole batch."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from engine.databases.errors import StatementFailed
from engine.databases.statements import Statement
from engine.databases.table import Condition, Table, parameters_of
from engine.errors import BadRows, RowError
from engine.values.batch import Batch
from engine.values.types import Row, Value

# Fewer rows than this are quicker one by one than as a set.
FEWEST_FOR_A_SET = 32


class Found(NamedTuple):
    """One row for each key: its first match or nulls, and how many it has, up to the search's `most`."""

    rows: Batch
    counts: pl.Series

    def take(self, positions: pl.Series) -> "Found":
        return Found(self.rows.take(positions), self.counts.gather(positions))


class Search:
    def __init__(
        self, table: Table, conditions: Sequence[Condition], returns: Sequence[str], order_by: str = "", most: int = 1
    ) -> None:
        """`returns` and `order_by` are SQL."""
        self.table, self.conditions, self.most = table, conditions, most
        self.returns = ", ".join(returns) or "1"
        self._order = f" ORDER BY {order_by}\n" if order_by.strip() else ""
        self.parameters = parameters_of(conditions)
        described = Statement(table.session, f"SELECT {self.returns} FROM {table.name} WHERE 1 = 0")
        described.fetch()
        self.layout = described.layout
        # Users also end their ORDER BY with a limit of their own.
        self.is_limited = bool(re.search(r"\b(limit|fetch|offset)\b", order_by, re.IGNORECASE))
        sql = self.select(table.where(conditions))
        self._statement = Statement(table.session, sql, [parameter.field for parameter in self.parameters])
        self._statement.columns = described.columns

    def select(self, where: str) -> str:
        sql = f"SELECT {self.returns} FROM {self.table.name} WHERE {where}{self._order}"
        return sql if self.is_limited else self.table.session.connection.limited(sql, self.most)

    def first(self, values: Sequence[Value]) -> Row | None:
        return next(iter(self._statement.fetch(values, self.most)), None)

    def find_all(self, keys: Batch) -> Found:
        """Asks once for each distinct key. Raises BadRows."""
        distinct, slots = _distinct_rows(keys)
        if len(distinct) >= FEWEST_FOR_A_SET and (bulk := self.table.bulk) and bulk.knows(self.parameters):
            try:
                with self.table.session.surviving_errors():
                    return bulk.find(self, distinct).take(slots)
            except (StatementFailed, BadRows):
                pass  # One by one, it shows which rows are to blame.
        try:
            return self._find_each(distinct).take(slots)
        except BadRows as bad:
            raise _spread(bad.errors, slots) from None

    def _find_each(self, keys: Batch) -> Found:
        matches, errors = [], {}
        for position, values in enumerate(keys.rows()):
            try:
                with self.table.session.surviving_errors():
                    matches.append(self._statement.fetch(values, self.most))
            except RowError as error:
                errors[position] = error
        if errors:
            raise BadRows(errors)
        nulls = (None,) * len(self.layout)
        rows = Batch.from_rows(self.layout, [found[0] if found else nulls for found in matches])
        return Found(rows, pl.Series(values=list(map(len, matches)), dtype=pl.UInt32))


class RememberingSearch:
    """Asks only for keys that it has not seen. Beyond `size` keys it starts afresh; 0 is no limit."""

    def __init__(self, search: Search, size: int) -> None:
        self._search, self._size = search, size
        self._known: tuple[Batch, Found] | None = None
        # How many rows the database has given.
        self.fetched = 0

    def find_all(self, keys: Batch) -> Found:
        if not self._known or 0 < self._size < len(self._known[0]):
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
        self.fetched += int((new.counts > 0).sum())
        return found.take(slots)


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
