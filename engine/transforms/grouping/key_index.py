"""Finds rows by their keys. A Polars join would build its hash table anew for every batch."""

from itertools import count
from typing import cast

import polars as pl

from engine.values.compare import equality_key
from engine.values.field import Field
from engine.values.types import HopType

# Integer keys are looked up directly where they fill at least this share of their range.
_LEAST_DENSITY = 1 / 8


def exact_key(column: pl.Series, field: Field) -> pl.Series:
    """A key as Hop's hash tables see it: whatever the field says, letter case and spaces count."""
    return equality_key(column, Field(field.name, field.type))


def stored_key(column: pl.Series, field: Field) -> pl.Series:
    """As `exact_key`, but empty text is not null."""
    return column if field.type is HopType.STRING else exact_key(column, field)


class KeyIndex:
    """Null equals null. Of rows with the same keys, the last one is found."""

    def __init__(self, keys: pl.DataFrame) -> None:
        self.keys = keys.rechunk()
        distinct = keys.with_row_index("position").unique(keys.columns, keep="last")
        self._positions = distinct.drop_in_place("position")
        self._range = _dense_range(distinct)
        if self._range:
            slots = pl.repeat(None, self._range[1] - self._range[0] + 1, dtype=pl.UInt32, eager=True)
            self._positions = slots.scatter(distinct.to_series() - self._range[0], self._positions)
            return
        for self._seed in count():
            hashes = distinct.hash_rows(self._seed)
            if hashes.n_unique() == len(hashes):
                break
        order = hashes.arg_sort()
        self._hashes, self._positions = hashes.gather(order), self._positions.gather(order)

    def find(self, keys: pl.DataFrame) -> pl.Series:
        """The position of each row's match, or null."""
        if not self.keys.height:
            return pl.repeat(None, keys.height, dtype=pl.UInt32, eager=True)
        if self._range:
            key, (low, high) = pl.nth(0), self._range
            return self._positions.gather(keys.select(pl.when(key.is_between(low, high)).then(key - low)).to_series())
        slots = self._hashes.search_sorted(keys.hash_rows(self._seed)).clip(upper_bound=len(self._hashes) - 1)
        positions = self._positions.gather(slots)
        equal = (ours.eq_missing(theirs) for ours, theirs in zip(self.keys[positions], keys, strict=True))
        return pl.select(pl.when(pl.all_horizontal(equal)).then(positions)).to_series()


def _dense_range(distinct: pl.DataFrame) -> tuple[int, int] | None:
    column = distinct.to_series()
    if distinct.dtypes != [pl.Int64] or column.has_nulls() or column.is_empty():
        return None
    low, high = cast(int, column.min()), cast(int, column.max())
    return (low, high) if len(column) >= (high - low) * _LEAST_DENSITY else None
