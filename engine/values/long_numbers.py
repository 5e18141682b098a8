"""Numbers that may have more digits than a double holds, as those from a database's DECIMAL(18,4) do.

The field is a Number, as in Hop, and is computed with as doubles. But its column holds text, so a value that is only
passed on, compared with its former self or written keeps its digits.
"""

from collections.abc import Iterable
from decimal import Decimal
from typing import Self

import polars as pl

# Text of so many characters has no more digits than every double holds.
_ALWAYS_HELD = 15


class LongNumber(float):
    """A single such value: the nearest double, which is written with the digits that it stands for."""

    __slots__ = ("digits",)
    digits: Decimal

    def __new__(cls, digits: Decimal | str) -> Self:
        number = super().__new__(cls, digits)
        number.digits = Decimal(digits)
        return number

    def __repr__(self) -> str:
        return f"{self.digits:f}"

    def __eq__(self, other: object) -> bool:
        """Two that share their double are still two keys."""
        return self.digits == other.digits if isinstance(other, LongNumber) else self.digits == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.digits)


def number_from(number: Decimal | str | float) -> float:
    double, digits = float(number), str(number)
    is_held = double != double or Decimal(repr(double)) == Decimal(digits)
    return double if is_held else LongNumber(digits)


def is_text(column: pl.Series) -> bool:
    """Of a Number's column."""
    return column.dtype == pl.String


def doubles(column: pl.Series) -> pl.Series:
    return column.cast(pl.Float64)


def as_text(numbers: Iterable[float | None]) -> pl.Series:
    return pl.Series([None if number is None else str(number) for number in numbers], dtype=pl.String)


def long_rows(column: pl.Series) -> pl.Series:
    """The positions of the values that no double holds. Their text is that of a BigNumber."""
    suspects = (column.str.len_bytes() > _ALWAYS_HELD).arg_true() if is_text(column) else pl.Series(dtype=pl.UInt32)
    if suspects.is_empty():
        return suspects
    text = column.gather(suspects)
    shortest = doubles(text).cast(pl.String)
    # Text with an exponent was made from a double.
    return suspects.filter((_digits(text) != _digits(shortest)) & ~text.str.contains("e", literal=True))


def spelled(column: pl.Series) -> pl.Series:
    """The shortest text of each value."""
    rows = long_rows(column)
    return doubles(column).cast(pl.String).scatter(rows, column.gather(rows))


def numbers_of(column: pl.Series) -> list[float | None]:
    numbers = doubles(column).to_list()
    rows = long_rows(column)
    for row, digits in zip(rows, column.gather(rows), strict=True):
        numbers[row] = LongNumber(digits)
    return numbers


def _digits(text: pl.Series) -> pl.Series:
    return text.str.replace("[eE].*", "").str.replace(".", "", literal=True).str.strip_chars("-0")
