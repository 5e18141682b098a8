"""Finds rows by their keys. A Polars join would build its hash table anew for every batch."""

from functools import reduce
from operator import and_
from typing import cast

import polars as pl

from engine.values.compare import equality_key
from engine.values.field import Field
from engine.values.types import HopType

# Integer keys are looked up directly where they fill at least this share of their range.
_LEAST_DENSITY = 1 / 8
# Few keys get more room each, so that hardly any needs a second table.
_LEAST_SLOTS_PER_KEY, _MOST_SLOTS_PER_KEY, _CHEAP_SLOTS = 4, 256, 2**20


def exact_key(column: pl.Series, field: Field) -> pl.Series:
    """A key as Hop's hash tables see it: whatever the field says, letter case and spaces count."""
    return equality_key(column, Field(field.name, field.type))


def stored_key(column: pl.Series, field: Field) -> pl.Series:
    """As `exact_key`, but empty text is not null."""
    return column if field.type is HopType.STRING else exact_key(column, field)


class KeyIndex:
    """Null equals null. Of rows with the same keys, the last one is found.

    A table holds one position in each slot. The keys that lost their slot to another go into a further, smaller table.
    """

    def __init__(self, keys: pl.DataFrame) -> None:
        self.keys = keys.rechunk()
        self._range = _dense_range(keys)
        positions = pl.int_range(keys.height, dtype=pl.UInt32, eager=True)
        if self._range:
            below, above = self._range
            self._tables = [_nowhere(above - below + 1).scatter(keys.to_series() - below, positions)]
            return
        self._tables = []
        while keys.height:
            size = max(_LEAST_SLOTS_PER_KEY * keys.height, min(_MOST_SLOTS_PER_KEY * keys.height, _CHEAP_SLOTS))
            slots = keys.hash_rows(len(self._tables)) % size
            self._tables.append(_nowhere(size).scatter(slots, positions))
            lost = ~self._holds(self._tables[-1].gather(slots), keys)
            keys, positions = keys.filter(lost), positions.filter(lost)

    def find(self, keys: pl.DataFrame) -> pl.Series:
        """The position of each row's match, or null."""
        if self._range:
            below, above = self._range
            return self._tables[0].gather(keys.to_series().clip(below, above) - below)
        return self._find_from(0, keys)

    def _find_from(self, level: int, keys: pl.DataFrame) -> pl.Series:
        if level == len(self._tables):
            return _nowhere(keys.height)
        table = self._tables[level]
        positions = table.gather(keys.hash_rows(level) % len(table))
        taken = positions.is_not_null() & ~self._holds(positions, keys)
        if not taken.any():
            return positions
        return positions.scatter(taken.arg_true(), self._find_from(level + 1, keys.filter(taken)))

    def _holds(self, positions: pl.Series, keys: pl.DataFrame) -> pl.Series:
        pairs = zip(self.keys, keys, strict=True)
        return reduce(and_, (ours.gather(positions).eq_missing(theirs) for ours, theirs in pairs))


def _nowhere(count: int) -> pl.Series:
    return pl.repeat(None, count, dtype=pl.UInt32, eager=True)


def _dense_range(keys: pl.DataFrame) -> tuple[int, int] | None:
    """The integers just below and just above the keys, if those fill enough of the range between."""
    column = keys.to_series()
    if keys.dtypes != [pl.Int64] or column.has_nulls() or column.is_empty():
        return None
    below, above = cast(int, column.min()) - 1, cast(int, column.max()) + 1
    is_dense = len(column) >= (above - below) * _LEAST_DENSITY
    return (below, above) if is_dense and max(-below, above) < 2**63 else None
