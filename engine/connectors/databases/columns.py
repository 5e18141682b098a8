"""The columns of a query's result: which field Hop makes of each, and how the driver's values become Hop's."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from types import NoneType
from typing import Any

import polars as pl

from engine.connectors.databases.errors import UnreadableValue
from engine.errors import RowError
from engine.values.batch import Batch
from engine.values.convert import convert_value
from engine.values.exact import checked_integer
from engine.values.field import Field, Layout
from engine.values.long_numbers import as_text, number_from
from engine.values.moments import from_datetime
from engine.values.types import HopType, Row, Value, column_of

# The lengths that Hop gives whole numbers, by their size in bytes.
INTEGER_LENGTHS = {1: 2, 2: 4, 4: 9, 8: 15}
_DOUBLE_DIGITS = 15
_LONG_DIGITS = 18
_AS_THEY_COME = {HopType.STRING: str, HopType.INTEGER: int, HopType.NUMBER: float}
_EPOCH = datetime(1970, 1, 1)

Reader = Callable[[Any], Value]


@dataclass(frozen=True, slots=True)
class Column:
    field: Field
    # For a value that is not null. It raises ValueError or ArithmeticError for one that Hop cannot hold.
    reader: Reader

    def __post_init__(self) -> None:
        # Hop keeps the column's name there, where Metadata structure shows it even after a rename.
        object.__setattr__(self, "field", self.field.but(comments=self.field.name))

    def read(self, value: Any) -> Value:
        try:
            return None if value is None else self.reader(value)
        except (ValueError, ArithmeticError, RowError):
            held = f"is read as {self.field.type.value}, but holds [{value!s:.200}]"
            raise UnreadableValue(f"Column '{self.field.name}' {held}. Cast it in the query") from None

    def read_all(self, values: Sequence[Any]) -> pl.Series:
        kind, held = self.field.type, set(map(type, values)) - {NoneType}
        if self.field.keeps_digits and held == {Decimal}:
            return pl.Series([None if value is None else f"{value:f}" for value in values], dtype=pl.String)
        if self.field.keeps_digits:
            return as_text(map(self.read, values))
        if held == {_AS_THEY_COME.get(kind)}:
            # Polars refuses an integer that is too large, which `read` then explains.
            with suppress(OverflowError, TypeError):
                return column_of(values, kind)
        # Dates are slow to read, and often repeat. But 1 and 1.0, say, are one key and two dates to SQLite.
        read = cache(self.read) if kind.is_temporal and len(held) == 1 else self.read
        return column_of(map(read, values), kind)


def layout_of(columns: Sequence[Column]) -> Layout:
    return Layout(column.field for column in columns)


def rows_of(columns: Sequence[Column], fetched: Sequence[Sequence[Any]]) -> list[Row]:
    return [tuple(map(Column.read, columns, row)) for row in fetched]


def batch_of(columns: Sequence[Column], fetched: Sequence[Sequence[Any]]) -> Batch:
    by_column = zip(*fetched, strict=True) if fetched else [()] * len(columns)
    return Batch.of((column.field, column.read_all(values)) for column, values in zip(columns, by_column, strict=True))


def native_column(field: Field) -> Column:
    """For a driver that gives Python's own types."""
    kind = field.type
    if field.keeps_digits:
        return Column(field, number_from)
    if kind.is_temporal:
        return Column(field, lambda value: from_datetime(_as_datetime(value), kind))
    if kind in (HopType.JSON, HopType.UUID, HopType.INTERNET_ADDRESS):
        text = Field(field.name)
        return Column(field, lambda value: convert_value(str(value), text, kind))
    return Column(field, _NATIVE_READERS[kind])


def integer_field(name: str, size: int) -> Field:
    return Field(name, HopType.INTEGER, INTEGER_LENGTHS[size], 0)


def floating_field(name: str, length: int, precision: int) -> Field:
    kind = HopType.NUMBER if max(length, precision) <= _DOUBLE_DIGITS else HopType.BIG_NUMBER
    return Field(name, kind, length, precision)


def decimal_field(name: str, digits: int, scale: int) -> Field:
    """No digits means that any number fits."""
    if digits <= 0:
        return Field(name, HopType.BIG_NUMBER)
    length = digits - scale if digits > scale else digits
    if scale == 0:
        kind = HopType.INTEGER if length <= _LONG_DIGITS else HopType.BIG_NUMBER
    else:
        kind = HopType.NUMBER if max(length, scale) <= _DOUBLE_DIGITS else HopType.BIG_NUMBER
    is_long = kind is HopType.NUMBER and digits > _DOUBLE_DIGITS
    return Field(name, kind, length if length < 126 else -1, scale if scale < 126 else -1, is_long=is_long)


def _as_datetime(value: date | time | timedelta) -> date:
    if isinstance(value, timedelta):
        return _EPOCH + value
    if isinstance(value, time):
        return datetime.combine(_EPOCH, value)
    if isinstance(value, date):
        return value
    raise ValueError


def _integer(value: Any) -> int:
    if type(value) is not int and int(value) != Decimal(value):
        raise ValueError
    return checked_integer(int(value))


def _number(value: Any) -> float:
    number = float(value)
    if isinstance(value, int) and number != value:
        raise ValueError
    return number


def _big_number(value: Any) -> Decimal:
    number = Decimal(str(value))
    if not number.is_finite():
        raise ValueError
    return number


_NATIVE_READERS: dict[HopType, Reader] = {
    HopType.STRING: lambda value: value.decode() if isinstance(value, bytes) else str(value),
    HopType.INTEGER: _integer,
    HopType.NUMBER: _number,
    HopType.BIG_NUMBER: _big_number,
    HopType.BOOLEAN: bool,
    HopType.BINARY: bytes,
}
