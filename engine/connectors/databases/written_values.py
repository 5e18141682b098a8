"""What Hop does to a column on its way to a database. `Connection.binder` does the same to single values."""

import polars as pl

from engine.connectors.databases.dialect import Dialect
from engine.values import long_numbers
from engine.values.compare import is_null
from engine.values.convert import convert
from engine.values.field import Field
from engine.values.rounding import Rounding, round_column
from engine.values.rowwise import only, patch
from engine.values.types import HopType


def as_written(column: pl.Series, field: Field, dialect: Dialect) -> pl.Series:
    if field.type is HopType.STRING:
        text, nulls = convert(column, field, HopType.STRING), is_null(column, field)
        return text if text.null_count() == nulls.sum() else only(text, ~nulls)
    if field.type is HopType.NUMBER and long_numbers.is_text(column):
        return _with_digits(column, field, dialect)
    if field.type is HopType.NUMBER and field.precision >= 0:
        return round_column(column, field.type, field.precision, Rounding.HALF_EVEN)
    if field.type is HopType.BOOLEAN and not dialect.has_booleans:
        return pl.Series(["N", "Y"]).gather(column.cast(pl.UInt32))
    return column


def _with_digits(column: pl.Series, field: Field, dialect: Dialect) -> pl.Series:
    """Doubles, or text if they would not hold some value."""
    doubles, rows = as_written(long_numbers.doubles(column), field, dialect), long_numbers.long_rows(column)
    if rows.is_empty():
        return doubles
    digits = column.gather(rows)
    if field.precision >= 0:
        digits = round_column(digits, HopType.BIG_NUMBER, field.precision, Rounding.HALF_EVEN)
    return patch(doubles.cast(pl.String), rows, lambda: digits)
