"""Rounding to a number of decimals, as Hop's Calculator does it: a Number by its shortest decimal form."""

import decimal
import math
from decimal import Decimal
from enum import Enum

import polars as pl

from engine.errors import RowError
from engine.values import big_number
from engine.values.moments import wide
from engine.values.rowwise import map_distinct, only, patch, undecided
from engine.values.sizes import FEW_ROWS
from engine.values.types import HopType, Value

MOST_PLACES = 1000
# A double holds any decimal of 15 digits, which leaves room for the 5 of a tie.
_SAFE_DIGITS = 14


class Rounding(Enum):
    """The values are Java's numbers for them, and Hop's own for the first."""

    HALF_CEILING = -1
    UP = 0
    DOWN = 1
    CEILING = 2
    FLOOR = 3
    HALF_UP = 4
    HALF_DOWN = 5
    HALF_EVEN = 6
    UNNECESSARY = 7


def round_value(value: Value, places: int, mode: Rounding) -> Value:
    """An int, float or Decimal, as the same type. Raises RowError."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return value
    if abs(places) > MOST_PLACES:
        raise RowError(f"Cannot round to {places} decimals: the limit is {MOST_PLACES}")
    number = Decimal(str(value))
    if mode is Rounding.HALF_CEILING:
        mode = Rounding.HALF_UP if number >= 0 else Rounding.HALF_DOWN
    name = "DOWN" if mode is Rounding.UNNECESSARY else mode.name
    rounded = number.quantize(Decimal((0, (1,), -places)), getattr(decimal, f"ROUND_{name}"), big_number.EXACT)
    if mode is Rounding.UNNECESSARY and rounded != number:
        raise RowError(f"{value} would have to be rounded, and the rounding mode is 'unnecessary'")
    if isinstance(value, int) and not -(2**63) <= rounded < 2**63:
        raise RowError("The result is outside the range of an Integer")
    return type(value)(big_number.EXACT.plus(rounded))


def round_column(column: pl.Series, kind: HopType, places: int, mode: Rounding) -> pl.Series:
    """Raises BadRows."""
    if kind is HopType.INTEGER and places >= 0:
        return column
    if len(column) < FEW_ROWS or not 0 <= places <= _SAFE_DIGITS or mode is Rounding.UNNECESSARY:
        result = undecided(len(column), kind)
    else:
        result = (_round_numbers if kind is HopType.NUMBER else _round_big_numbers)(column, places, mode)
    rest = result.is_null() & column.is_not_null()
    if not rest.any():
        return result
    return patch(
        result,
        rest.arg_true(),
        lambda: map_distinct(lambda value: round_value(value, places, mode), column.filter(rest), kind, kind),
    )


def _round_numbers(column: pl.Series, places: int, mode: Rounding) -> pl.Series:
    """Compares with the doubles nearest to the candidates, which order as the shortest decimal forms do."""
    size = column.abs()
    size = only(size, size < 10.0 ** (_SAFE_DIGITS - places))
    # A whole column, because Polars multiplies by the reciprocal of a single divisor, and that is not exact.
    scale = pl.Series([10.0**places]).new_from_index(0, len(column))
    nearest = (size * scale).round()
    candidate = nearest / scale
    lower = nearest - (size < candidate).cast(pl.Float64)
    middle = (lower + 0.5) / scale
    negative = column < 0
    away = _goes_away_from_zero(mode, negative, size != candidate, size > middle, size == middle, lower % 2 == 1)
    rounded = (lower + away.cast(pl.Float64)) / scale
    return (-rounded).zip_with(negative & (rounded != 0), rounded)


def _round_big_numbers(column: pl.Series, places: int, mode: Rounding) -> pl.Series:
    decimals = big_number.as_decimals(column, headroom=places + 1)
    if decimals is None or not isinstance(decimals.dtype, pl.Decimal):
        return undecided(len(column), HopType.BIG_NUMBER)
    if decimals.dtype.scale > places:
        units, step = decimals.to_physical(), wide(10 ** (decimals.dtype.scale - places))
        size, zero = units.abs(), wide(0)
        lower, rest = size // step, size % step
        is_odd = lower % wide(2) != zero
        away = _goes_away_from_zero(mode, units < zero, rest != zero, rest > step - rest, rest == step - rest, is_odd)
        rounded = ((lower + away.cast(pl.Int128)) * units.sign()).cast(pl.Decimal(38, 0))
        decimals = rounded * pl.Series([Decimal((0, (1,), -places))], dtype=pl.Decimal(38, places))
    return big_number.from_decimals(decimals.cast(pl.Decimal(38, places)))


def _goes_away_from_zero(
    mode: Rounding, negative: pl.Series, inexact: pl.Series, past_half: pl.Series, tie: pl.Series, odd: pl.Series
) -> pl.Series:
    if mode.name.startswith("HALF"):
        on_tie = {Rounding.HALF_CEILING: ~negative, Rounding.HALF_EVEN: odd}.get(mode, mode is Rounding.HALF_UP)
        return past_half | (tie & on_tie)
    return inexact & {Rounding.CEILING: ~negative, Rounding.FLOOR: negative}.get(mode, mode is Rounding.UP)
