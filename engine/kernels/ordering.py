"""The order of rows by several fields. A frame of keys has one column for each, and Polars orders it as Hop would."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import cast

import polars as pl

from engine.values.batch import Batch
from engine.values.compare import sort_key
from engine.values.field import Field, Layout
from engine.values.repeats import once_per_text
from engine.values.types import Row

# Below this many rows, packing the keys costs more than it saves.
_PACKING_ROWS = 2000
_PACKED_BITS = 127


class Ordering:
    """Orders rows by the fields at `positions`, each compared as the field of the same place in `key_fields`."""

    def __init__(self, positions: Sequence[int], key_fields: Sequence[Field]) -> None:
        self.positions, self.key_fields = list(positions), list(key_fields)
        # With no fields, a constant key makes all rows equal.
        self.descending = [field.descending for field in key_fields] or [False]

    @classmethod
    def of(cls, layout: Layout, names: Iterable[str]) -> "Ordering":
        positions = [layout.position(name) for name in names]
        return cls(positions, [layout[position] for position in positions])

    def keys(self, batch: Batch) -> pl.DataFrame:
        columns = []
        for position, field in zip(self.positions, self.key_fields, strict=True):
            same_type = batch.layout[position].type is field.type
            columns.append(
                sort_key(batch.column(position) if same_type else batch.column_as(position, field.type), field)
            )
        return key_frame(columns, len(batch))

    def order(self, keys: pl.DataFrame, ties: pl.Series | None = None) -> pl.Series:
        """The positions of the rows in sorted order. Equal rows go by `ties`, and then keep their order."""
        descending = self.descending
        if ties is not None:
            keys, descending = keys.with_columns(ties=ties), [*descending, False]
        packed = _packed_order(keys, descending) if keys.height >= _PACKING_ROWS else None
        if packed is not None:
            return packed
        order = pl.arg_sort_by(keys.columns, descending=descending, nulls_last=descending, maintain_order=True)
        return keys.select(order).to_series()

    def first_fall(self, keys: pl.DataFrame) -> int | None:
        """The position of the first row that belongs before the one ahead of it."""
        falls = pl.lit(False)
        for name, descending in reversed(list(zip(keys.columns, self.descending, strict=True))):
            earlier, later = pl.col(name).shift(), pl.col(name)
            low, high = (earlier, later) if descending else (later, earlier)
            falls = (low < high).fill_null(high.is_not_null()) | (low.eq_missing(high) & falls)
        return keys.select(falls.slice(1).arg_true().first() + 1).item()

    def compare(self, first: Row, second: Row) -> int:
        """-1, 0 or 1 for two rows of keys."""
        for a, b, descending in zip(first, second, self.descending, strict=True):
            if a != b:
                return -1 if (a is None or (b is not None and a < b)) != descending else 1
        return 0

    def count_before(self, keys: pl.DataFrame, bound: Row, *, inclusive: bool = False) -> int:
        """How many of these sorted keys come before `bound`."""
        return bisect_left(range(keys.height), int(inclusive), key=lambda row: self.compare(keys.row(row), bound))


def key_frame(columns: Sequence[pl.Series], height: int) -> pl.DataFrame:
    columns = columns or [pl.zeros(height, pl.Int8, eager=True)]
    return pl.DataFrame([column.alias(f"key {number}") for number, column in enumerate(columns)])


def run_starts(keys: pl.DataFrame) -> pl.Series:
    """Whether each row differs from the one before. The first one does."""
    starts = keys.select(pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))).to_series()
    return starts.scatter(0, True) if keys.height else starts


def _packed_order(keys: pl.DataFrame, descending: Sequence[bool]) -> pl.Series | None:
    """Sorts one wide integer that holds all keys and the row's position, which is several times quicker."""
    position_bits = used_bits = keys.height.bit_length()
    packed = pl.int_range(keys.height, dtype=pl.UInt32).cast(pl.Int128)
    for column, reverse in zip(reversed(keys.get_columns()), reversed(descending), strict=True):
        numbers = _as_numbers(column)
        if numbers is None:
            return None
        low, high = cast(int, numbers.min() or 0), cast(int, numbers.max() or 0)
        scale = 1 << used_bits
        used_bits += (high - low + 1).bit_length()
        if used_bits > _PACKED_BITS:
            return None
        place = (pl.lit(numbers).cast(pl.Int128) - pl.lit(low - 1, pl.Int128)).fill_null(0)
        packed += (pl.lit(high - low + 1, pl.Int128) - place if reverse else place) * pl.lit(scale, pl.Int128)
    return pl.select((packed.sort() & ((1 << position_bits) - 1)).cast(pl.UInt32)).to_series()


def _as_numbers(column: pl.Series) -> pl.Series | None:
    """Integers in the same order, or None if they would take as long to find as the sort itself."""
    if column.dtype.is_integer():
        return column
    if column.dtype == pl.Boolean:
        return column.cast(pl.UInt8)
    if column.dtype != pl.String or column.approx_n_unique() > len(column) // 2:  # type: ignore[operator]
        return None
    return once_per_text(lambda texts: texts.rank("dense"), column)
