"""Converts the columns of a file, keeping track of the values that do not fit."""

from collections import defaultdict
from collections.abc import Callable

import polars as pl

from engine.errors import BadRows, RowError


class FieldErrors:
    def __init__(self) -> None:
        self.by_row: dict[int, list[RowError]] = defaultdict(list)

    def convert(self, text: pl.Series, conversion: Callable[[pl.Series], pl.Series]) -> pl.Series:
        """The converted column, with null for each value that failed."""
        try:
            return conversion(text)
        except BadRows as bad:
            for position, error in bad.errors.items():
                self.by_row[position].append(error)
            good = self._all_but(list(bad.errors), len(text))
            slots = (good.cum_sum().cast(pl.Int64) - 1).set(~good, None)
            return conversion(text.filter(good)).gather(slots)

    def good_rows(self, count: int) -> pl.Series:
        return self._all_but(list(self.by_row), count)

    @staticmethod
    def _all_but(positions: list[int], count: int) -> pl.Series:
        return ~pl.int_range(count, eager=True).is_in(positions)
