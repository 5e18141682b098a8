"""Vectorised conversions that need no mask. A null in a result marks a row that is left to the exact path."""

from collections.abc import Callable

import polars as pl

from engine.values.exact import TRUE_WORDS
from engine.values.moments import milliseconds, nanoseconds
from engine.values.rowwise import only
from engine.values.text import trim
from engine.values.types import HopType


def _to_integer(column: pl.Series) -> pl.Series:
    return column.cast(pl.Int64, strict=False)


def _to_number(column: pl.Series) -> pl.Series:
    return column.cast(pl.Float64, strict=False)


def _to_digits(column: pl.Series) -> pl.Series:
    return column.cast(pl.String)


def _nearest_integer(column: pl.Series) -> pl.Series:
    floor = column.floor()
    return _to_integer(floor) + (column - floor >= 0.5).cast(pl.Int64)


def _shortest_decimal(column: pl.Series) -> pl.Series:
    size = column.abs()
    # Outside this range Java gives the decimal another scale.
    return only(column, ((size >= 1e-3) & (size < 1e7)) | (column.reinterpret(dtype=pl.Int64) == 0)).cast(pl.String)


def _whole_part(column: pl.Series) -> pl.Series:
    return _to_integer(only(column, ~column.str.contains("E", literal=True)).str.split_exact(".", 1).struct[0])


def _timestamp_ms(column: pl.Series) -> pl.Series:
    return milliseconds(column, HopType.TIMESTAMP)


def _truth(text: pl.Series) -> pl.Series:
    return only(text.str.to_uppercase().is_in(TRUE_WORDS), trim(text) != "")


_T = HopType
CASTS: dict[tuple[HopType, HopType], Callable[[pl.Series], pl.Series]] = {
    (_T.STRING, _T.BOOLEAN): _truth,
    (_T.INTEGER, _T.NUMBER): _to_number,
    (_T.INTEGER, _T.BIG_NUMBER): _to_digits,
    (_T.INTEGER, _T.DATE): _to_integer,
    (_T.INTEGER, _T.BOOLEAN): lambda column: column != 0,
    (_T.NUMBER, _T.INTEGER): _nearest_integer,
    (_T.NUMBER, _T.BIG_NUMBER): _shortest_decimal,
    (_T.NUMBER, _T.DATE): _to_integer,
    (_T.NUMBER, _T.BOOLEAN): lambda column: (column.abs() >= 1) & column.is_not_nan(),
    (_T.BIG_NUMBER, _T.INTEGER): _whole_part,
    (_T.BIG_NUMBER, _T.NUMBER): _to_number,
    (_T.DATE, _T.INTEGER): _to_integer,
    (_T.DATE, _T.NUMBER): _to_number,
    (_T.DATE, _T.BIG_NUMBER): _to_digits,
    (_T.DATE, _T.TIMESTAMP): nanoseconds,
    (_T.TIMESTAMP, _T.INTEGER): _timestamp_ms,
    (_T.TIMESTAMP, _T.NUMBER): lambda column: _to_number(_timestamp_ms(column)),
    (_T.TIMESTAMP, _T.BIG_NUMBER): _to_digits,
    (_T.TIMESTAMP, _T.DATE): _timestamp_ms,
    (_T.BOOLEAN, _T.INTEGER): _to_integer,
    (_T.BOOLEAN, _T.NUMBER): _to_number,
}
