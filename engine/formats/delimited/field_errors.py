"""Converts the columns of a file, keeping track of the values that do not fit."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

import polars as pl

from engine.errors import BadRows, RowError
from engine.values.sizes import BATCH_ROWS
from engine.values.types import HopType, repeated

Converted = TypeVar("Converted")


class _TooManyErrors(Exception):
    pass


def in_pieces(
    rows: pl.DataFrame, fields: int, convert: Callable[[pl.DataFrame], Converted]
) -> Iterator[tuple[pl.DataFrame, Converted]]:
    """An error takes far more memory than its cell, so rows with very many are converted a few at a time."""
    with suppress(_TooManyErrors):
        yield rows, convert(rows)
        return
    for piece in rows.iter_slices(max(BATCH_ROWS // fields, 1)):
        yield piece, convert(piece)


class FieldErrors:
    """Fill it within `in_pieces`."""

    def __init__(self, faults: pl.Series | None = None) -> None:
        """`faults` says what is wrong with each row as a whole, or is null for it."""
        self.by_row: dict[int, list[RowError]] = defaultdict(list)
        self._count = 0
        if faults is not None and faults.count():
            for position, fault in zip(faults.is_not_null().arg_true(), faults.drop_nulls(), strict=True):
                self.by_row[position].append(RowError(fault))

    def convert(self, text: pl.Series, conversion: Callable[[pl.Series], pl.Series]) -> pl.Series:
        """The converted column, with null for each value that failed."""
        try:
            return conversion(text)
        except BadRows as bad:
            self._count += len(bad.errors)
            if self._count > BATCH_ROWS and len(text) > 1:
                raise _TooManyErrors from None
            for position, error in bad.errors.items():
                self.by_row[position].append(error)
            good = self._all_but(list(bad.errors), len(text))
            slots = (good.cum_sum().cast(pl.Int64) - 1).set(~good, None)
            return conversion(text.filter(good)).gather(slots)

    def good_rows(self, count: int) -> pl.Series:
        return self._all_but(list(self.by_row), count)

    @staticmethod
    def _all_but(positions: list[int], count: int) -> pl.Series:
        return repeated(True, HopType.BOOLEAN, count).scatter(pl.Series(positions, dtype=pl.UInt32), False)
