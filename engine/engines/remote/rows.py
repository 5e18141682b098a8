"""Rows in Hop's XML: a `row-meta`, and a `row-data` of unmasked texts for each."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

import polars as pl

from engine.definitions.node import Node
from engine.definitions.options import options, read_options, tag
from engine.definitions.source import MAX_DEFINITION_BYTES
from engine.engines.remote.wire import pack, unpack
from engine.errors import HopError
from engine.values import settings
from engine.values.batch import Batch
from engine.values.convert import convert, parse_column
from engine.values.field import Field, Layout, Trim
from engine.values.java_text import java_text
from engine.values.types import HopType, Value, column_of

_MOMENTS = {
    HopType.DATE: Field("date", HopType.DATE, mask="yyyy/MM/dd HH:mm:ss.SSS"),
    HopType.TIMESTAMP: Field("timestamp", HopType.TIMESTAMP, mask="yyyy/MM/dd HH:mm:ss.SSSSSSSSS"),
}
_READERS: dict[HopType, Callable[[str], Value]] = {
    HopType.INTEGER: int,
    HopType.NUMBER: float,
    HopType.BIG_NUMBER: Decimal,
    HopType.BOOLEAN: lambda text: text.lower() in ("true", "y"),
    HopType.BINARY: lambda text: unpack(text, "A binary value", MAX_DEFINITION_BYTES),
}


@options
class _ValueMeta:
    name: str = ""
    type: HopType = HopType.STRING
    # Set under lazy conversion: how the bytes that the values still are have to be read.
    stored_as: Node | None = tag("storage-meta/value-meta", default=None)
    length: int = -1
    precision: int = -1
    conversion_mask: str = ""
    decimal_symbol: str = ""
    grouping_symbol: str = ""
    currency_symbol: str = ""
    trim_type: Trim = Trim.NONE
    case_insensitive: bool = False
    output_padding: bool = False

    def field(self) -> Field:
        return Field(
            self.name,
            self.type,
            self.length,
            self.precision,
            mask=self.conversion_mask or None,
            decimal=self.decimal_symbol,
            group=self.grouping_symbol,
            currency=self.currency_symbol,
            trim=self.trim_type,
            case_insensitive=self.case_insensitive,
            padded=self.output_padding,
        )


def row_tags(batch: Batch, *, for_hop: bool = False) -> dict[str, Any]:
    """The children of a `<row-buffer>` or of `<result-rows>`. Hop writes `true`, yet reads only `Y` as true."""
    columns = [
        _lazy_tags(column) if field.read_as else _texts(column, field.type, for_hop) for field, column in batch.pairs()
    ]
    rows = zip(*columns, strict=True) if columns else [()] * len(batch)
    return {
        "row-meta": {"value-meta": [_field_tags(field) for field in batch.layout]},
        "row-data": [{"value-data": list(row)} for row in rows],
    }


def read_rows(node: Node) -> Batch:
    metas = [read_options(_ValueMeta, each) for each in node.all("row-meta/value-meta")]
    rows = [row.all("value-data") for row in node.all("row-data")]
    if any(len(row) != len(metas) for row in rows):
        raise HopError(f"The rows have {len(metas)} fields, but one has another number of values")
    columns = [_column([row[position] for row in rows], meta) for position, meta in enumerate(metas)]
    return Batch.from_columns(Layout(meta.field() for meta in metas), columns, len(rows))


def _texts(column: pl.Series, kind: HopType, for_hop: bool) -> list[str | None]:
    if kind is HopType.BOOLEAN and for_hop:
        return column.replace_strict({True: "Y", False: "N"}, return_dtype=pl.String).to_list()
    if kind in _MOMENTS:
        return convert(column, _MOMENTS[kind], HopType.STRING).to_list()
    if column.dtype == pl.Binary:
        return [None if value is None else pack(value) for value in column]
    return java_text(column, kind).to_list()


def _lazy_tags(column: pl.Series) -> list[Any]:
    return [None if text is None else {"binary-string": pack(text.encode())} for text in column]


def _column(values: list[Node], meta: _ValueMeta) -> pl.Series:
    field = meta.field()
    if meta.stored_as:
        stored = read_options(_ValueMeta, meta.stored_as).field().but(type=field.type)
        return parse_column(column_of(map(_lazily_read, values), HopType.STRING), stored)
    texts = [value.text or None for value in values]
    if field.type in _MOMENTS:
        return parse_column(column_of(texts, HopType.STRING), _MOMENTS[field.type])
    read = _READERS.get(field.type, str)
    try:
        return column_of((None if text is None else read(text) for text in texts), field.type)
    except (ValueError, ArithmeticError, TypeError):
        raise HopError(f"Field '{field.name}' has a value that is no {field.type.value}") from None


def _lazily_read(value: Node) -> str | None:
    packed = value.get("binary-string")
    try:
        return _READERS[HopType.BINARY](packed).decode() if packed else None
    except UnicodeError:
        raise HopError(
            "A lazily read value is not UTF-8, and Hop does not say what it is: turn lazy conversion off"
        ) from None


def _field_tags(field: Field) -> dict[str, Any]:
    return {
        "type": field.type.value,
        "storagetype": "binary-string" if field.read_as else "normal",
        "storage-meta": {"value-meta": _field_tags(field.read_as.but(type=HopType.STRING))} if field.read_as else [],
        "name": field.name,
        "length": field.length,
        "precision": field.precision,
        "origin": field.origin,
        "comments": field.comments,
        "conversion_Mask": field.mask,
        "decimal_symbol": field.decimal,
        "grouping_symbol": field.group,
        "currency_symbol": field.currency,
        "trim_type": field.trim.value,
        "case_insensitive": field.case_insensitive,
        "collator_disabled": True,
        "collator_strength": 0,
        "sort_descending": False,
        "output_padding": field.padded,
        "date_format_lenient": field.lenient_dates,
        "date_format_locale": field.date_locale or settings.current().locale,
        "date_format_timezone": field.date_zone or settings.current().zone,
        "lenient_string_to_number": field.lenient_numbers,
    }
