"""Between batches and the Polars frames that a Python program works with."""

from decimal import Decimal

import polars as pl

from engine.errors import HopError
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.moments import from_wall, nanos_within_ms, to_wall
from engine.values.types import HopType, column_of

_DECIMAL_DIGITS = 38


def to_frame(batch: Batch) -> pl.DataFrame:
    """No value loses a digit: a column that Polars' own type cannot hold comes as text."""
    columns = [_exported(batch, position).alias(field.name) for position, field in enumerate(batch.layout)]
    return pl.DataFrame(columns) if columns else pl.DataFrame(height=len(batch))


def from_frame(frame: pl.DataFrame, declared: Layout) -> Batch:
    """A column that is among the declared fields takes that field's type and mask."""
    batch = Batch.of(map(_imported, frame.get_columns()), frame.height)
    for position, own in enumerate(batch.layout):
        if own.name in declared:
            field = declared[own.name]
            described = batch.replace(position, batch.column(position), field.but(type=own.type))
            batch = batch.replace(position, described.column_as(position, field.type), field)
    return batch


def _exported(batch: Batch, position: int) -> pl.Series:
    column, kind = batch.column(position), batch.layout[position].type
    if kind is HopType.TIMESTAMP and (nanos_within_ms(column) % 1000 != 0).any():
        return batch.replace(position, column, Field("", kind)).text(position)
    if kind.is_temporal:
        return to_wall(column, kind)
    if kind is HopType.BIG_NUMBER:
        numbers = [number for number in batch.values(position) if number is not None]
        scale = max([0, *(-number.as_tuple().exponent for number in numbers)])
        if max([1, *(number.adjusted() + 1 for number in numbers)]) + scale <= _DECIMAL_DIGITS:
            return pl.Series(batch.values(position), dtype=pl.Decimal(_DECIMAL_DIGITS, scale))
    return column


def _imported(column: pl.Series) -> tuple[Field, pl.Series]:
    dtype = column.dtype
    if dtype in (pl.Date, pl.Datetime):
        kind = HopType.DATE if dtype in (pl.Date, pl.Datetime("ms")) else HopType.TIMESTAMP
        return Field(column.name, kind), from_wall(column, kind)
    if dtype.is_decimal() or (
        dtype.is_integer() and column.cast(pl.Int64, strict=False).null_count() > column.null_count()
    ):
        numbers = (None if number is None else Decimal(number) for number in column)
        return Field(column.name, HopType.BIG_NUMBER), column_of(numbers, HopType.BIG_NUMBER)
    for kind, fits in (
        (HopType.INTEGER, dtype.is_integer()),
        (HopType.NUMBER, dtype.is_float()),
        (HopType.BOOLEAN, dtype == pl.Boolean),
        (HopType.BINARY, dtype == pl.Binary),
        (HopType.STRING, dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null)),
    ):
        if fits:
            return Field(column.name, kind), column.cast(kind.dtype)
    raise HopError(f"Column '{column.name}' has the type {dtype}, for which Hop has none")
