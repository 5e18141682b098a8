"""Reads a table once, and then answers a search as the database would have at that moment."""

from collections.abc import Sequence
from contextlib import closing, suppress

import polars as pl

from engine.connectors.databases.search import Finder, Found, Search
from engine.connectors.databases.statements import Statement
from engine.connectors.databases.table import EQUAL_OR_BOTH_NULL, Condition
from engine.connectors.databases.temporary_copy import TemporaryCopy
from engine.connectors.databases.written_values import as_written
from engine.errors import RowError
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.types import HopType


class LoadedTable:
    """In memory where we know how the database compares the keys. Otherwise the database compares them, in a copy."""

    def __init__(self, search: Search) -> None:
        # None if the database allows no copy.
        self.finder: Finder | None = None
        self.rows = 0
        self._copy: TemporaryCopy | None = None
        layout = search.table.layout()
        if not search.is_limited and all(_is_plain(search, each, layout) for each in search.conditions):
            # A value that cannot be read is an error only for the rows that find it.
            with suppress(RowError), search.table.session.surviving_errors():
                self.finder = in_memory = _InMemory(search)
                self.rows = in_memory.rows
        if not self.finder and (copy := TemporaryCopy.of(search, layout)):
            self.finder, self.rows, self._copy = copy.search, copy.rows, copy

    def close(self) -> None:
        self.finder = None
        if self._copy:
            self._copy.drop()


def _is_plain(search: Search, condition: Condition, layout: Layout) -> bool:
    """Whether values are equal for the database just where they are the same."""
    if condition.column not in layout:
        return False
    if condition.operator in ("IS NULL", "IS NOT NULL"):
        # MySQL's 0000-00-00 is read as null, and is none.
        return not layout[condition.column].type.is_temporal
    kind, bulk = layout[condition.column].type, search.table.bulk
    if condition.operator not in ("=", EQUAL_OR_BOTH_NULL) or condition.fields[0].type is not kind:
        return False
    return kind is HopType.INTEGER or (kind is HopType.STRING and bool(bulk and bulk.compares_bytes(condition.column)))


class _InMemory:
    def __init__(self, search: Search) -> None:
        self._search, table, conditions = search, search.table, search.conditions
        keys = ", ".join(f"{table.quote(each.column)} AS hop_key{n}" for n, each in enumerate(conditions))
        order = ", ".join(filter(None, [search.order_by, table.bulk.order_of_ties if table.bulk else ""]))
        select = f"SELECT {search.returns}, {keys}"
        statement = Statement(
            table.session, f"{select} FROM {table.name}" + f" ORDER BY {order}" * bool(search.order_by)
        )
        # On SQLite, the rows that are read would otherwise have a say in the types.
        statement.takes_columns_of(search.described(select))
        with closing(statement.read()) as batches:
            everything = Batch.concat(list(batches))
        self.rows, width = len(everything), len(search.layout)
        self._values = everything.select(range(width))
        self._firsts = _first_rows(conditions, everything.frame.get_columns()[width:])

    def find_all(self, keys: Batch) -> Found:
        columns, position = [], 0
        for number, condition in enumerate(self._search.conditions):
            if condition.fields:
                written = as_written(keys.column(position), condition.fields[0], self._search.table.session.dialect)
                columns.append(written.alias(str(number)))
            position += len(condition.fields)
        wanted = pl.DataFrame([pl.zeros(len(keys), pl.Int8, eager=True).alias("all"), *columns])
        matches = wanted.join(self._firsts, on=wanted.columns, how="left", nulls_equal=True, maintain_order="left")
        counts = matches["len"].fill_null(0).clip(upper_bound=self._search.most)
        return Found(self._values.take(matches["first"]), counts).bounded()


def _first_rows(conditions: Sequence[Condition], columns: Sequence[pl.Series]) -> pl.DataFrame:
    """For each key that can be found, the position of its first row and how many it has."""
    rows = pl.DataFrame([column.alias(str(number)) for number, column in enumerate(columns)]).with_row_index("first")
    for number, condition in enumerate(conditions):
        if condition.operator != EQUAL_OR_BOTH_NULL:
            rows = rows.filter(pl.col(str(number)).is_null() == (condition.operator == "IS NULL"))
    keys = [str(number) for number, condition in enumerate(conditions) if condition.fields]
    # The constant is the key where no condition has a field.
    return rows.with_columns(all=pl.lit(0, pl.Int8)).group_by("all", *keys).agg(pl.col("first").min(), pl.len())
