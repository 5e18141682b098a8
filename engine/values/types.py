"""Hop's data types, and how a column and a single value of each are held.

Polars' own date and decimal types go wrong silently on values that Hop allows, so they are not used for storage:

| Type      | Column  | Single value | Meaning                                   |
|-----------|---------|--------------|-------------------------------------------|
| Date      | Int64   | int          | milliseconds since 1970-01-01T00:00Z      |
| Timestamp | Int128  | int          | nanoseconds since 1970-01-01T00:00Z       |
| BigNumber | String  | Decimal      | `str(Decimal)`, which keeps every digit   |
"""

from collections.abc import Iterable
from decimal import Decimal
from enum import Enum
from typing import Any

import polars as pl

from engine.values import long_numbers

Value = Any
Row = tuple[Value, ...]


class HopType(Enum):
    """The value is the name in XML; `id` is the number in JSON metadata."""

    NONE = "None"
    NUMBER = "Number"
    STRING = "String"
    DATE = "Date"
    BOOLEAN = "Boolean"
    INTEGER = "Integer"
    BIG_NUMBER = "BigNumber"
    SERIALIZABLE = "Serializable"
    BINARY = "Binary"
    TIMESTAMP = "Timestamp"
    INTERNET_ADDRESS = "Internet Address"
    JSON = "JSON"
    AVRO_RECORD = "Avro Record"
    UUID = "UUID"
    GRAPH = "Graph"

    @classmethod
    def _missing_(cls, value: object) -> "HopType | None":
        spelling = str(value).lower()
        if spelling in ("-", "-1", ""):
            return cls.NONE
        return next((member for member in cls if spelling in (member.value.lower(), str(member.id))), None)

    @property
    def id(self) -> int:
        return _IDS[self]

    @property
    def dtype(self) -> pl.DataType:
        return _DTYPES.get(self, _TEXT)

    @property
    def is_numeric(self) -> bool:
        return self in (HopType.INTEGER, HopType.NUMBER, HopType.BIG_NUMBER)

    @property
    def is_temporal(self) -> bool:
        return self in (HopType.DATE, HopType.TIMESTAMP)


_IDS = dict(zip(HopType, [*range(12), 20, 32, 303], strict=True))
_TEXT = pl.String()
_DTYPES: dict[HopType, pl.DataType] = {
    HopType.NUMBER: pl.Float64(),
    HopType.DATE: pl.Int64(),
    HopType.BOOLEAN: pl.Boolean(),
    HopType.INTEGER: pl.Int64(),
    HopType.SERIALIZABLE: pl.Binary(),
    HopType.BINARY: pl.Binary(),
    HopType.TIMESTAMP: pl.Int128(),
}


def column_of(values: Iterable[Value], kind: HopType, name: str = "") -> pl.Series:
    """Single values, already of the type, as a column."""
    if kind is HopType.BIG_NUMBER:
        values = [None if value is None else str(value) for value in values]
    return pl.Series(name, list(values), dtype=kind.dtype)


def repeated(value: Value, kind: HopType, count: int) -> pl.Series:
    return column_of([value], kind).new_from_index(0, count)


def values_of(column: pl.Series, kind: HopType) -> list[Value]:
    """The reverse of `column_of`."""
    if kind is HopType.BIG_NUMBER:
        return [None if text is None else Decimal(text) for text in column.to_list()]
    if kind is HopType.NUMBER and long_numbers.is_text(column):
        return long_numbers.numbers_of(column)
    return column.to_list()
