"""Columns and layouts as the JSON that runtime/rows.js reads and writes."""

import json
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import polars as pl

from engine.values.batch import Batch
from engine.values.convert import convert
from engine.values.field import Field, Layout
from engine.values.types import HopType, column_of

# A JavaScript number is sure to keep every digit up to here.
_SAFE_INTEGER = 10**15


class KnownFields:
    """The fields that a script was told of. It refers to one by its `key`, to have a value converted by its mask."""

    def __init__(self) -> None:
        self._keys: dict[Field, int] = {}

    def describe(self, layout: Layout) -> list[dict[str, Any]]:
        return [
            {
                "key": self._keys.setdefault(field, len(self._keys)),
                "name": field.name,
                "type": field.type.value,
                "typeId": field.type.id,
                "length": field.length,
                "precision": field.reported_precision,
                "mask": field.mask or None,
            }
            for field in layout
        ]

    def encode_rows(self, batch: Batch) -> str:
        layout, columns = json.dumps(self.describe(batch.layout)), encode_columns(batch, range(len(batch.layout)))
        return f'{{"layout":{layout},"count":{len(batch)},"columns":{columns}}}'

    def convert(self, value: Any, key: int, type_name: str) -> Any:
        source, target = list(self._keys)[key], HopType(type_name)
        return _encoded(convert(decode_column([value], source), source, target), target).item()


def encode_columns(batch: Batch, positions: Sequence[int]) -> str:
    """An object with an array for each position. What a JSON number cannot hold travels as text."""
    columns = [_encoded(batch.column(n), batch.layout[n].type).implode().alias(str(n)) for n in positions]
    return pl.DataFrame(columns).write_ndjson() if columns else "{}"


def decode_column(values: list[Any], field: Field) -> pl.Series:
    kind = field.type
    if kind is HopType.BIG_NUMBER:
        return column_of([None if text is None else Decimal(text) for text in values], kind)
    if kind.dtype == pl.Binary:
        return pl.Series(values, dtype=pl.String).str.decode("hex")
    if kind.is_numeric or kind.is_temporal:
        try:
            return pl.Series(values, dtype=kind.dtype)
        except TypeError:
            exact = float if kind is HopType.NUMBER else int
            return column_of([None if value is None else exact(value) for value in values], kind)
    return pl.Series(values, dtype=kind.dtype)


def _encoded(column: pl.Series, kind: HopType) -> pl.Series:
    if kind.dtype == pl.Binary:
        return column.bin.encode("hex")
    if kind is HopType.NUMBER and not column.is_finite().all():
        return column.cast(pl.String).str.replace("inf", "Infinity")
    if kind is HopType.TIMESTAMP or (
        kind is HopType.INTEGER and not column.is_between(-_SAFE_INTEGER, _SAFE_INTEGER).all()
    ):
        return column.cast(pl.String)
    return column
