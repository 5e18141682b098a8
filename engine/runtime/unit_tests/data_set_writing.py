"""Saves a data set: its fields in the project's metadata, and its rows in the CSV dialect that Hop writes."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from engine.definitions.metadata import Metadata
from engine.errors import HopError
from engine.runtime.unit_tests.data_set import as_in_file
from engine.values import settings
from engine.values.batch import Batch
from engine.values.convert import convert
from engine.values.field import Field, Layout
from engine.values.types import HopType

_NEEDS_QUOTES = r'^[\x00-#]|[",\r\n]|[\x00- ]$'
_EXACT_MASKS = {
    HopType.INTEGER: "0",
    HopType.NUMBER: "0.0" + "#" * 30,
    HopType.BIG_NUMBER: "0.0" + "#" * 60,
    HopType.DATE: "yyyy/MM/dd HH:mm:ss.SSS",
    HopType.TIMESTAMP: "yyyy/MM/dd HH:mm:ss.SSSSSSSSS",
}


def definition_of(metadata: Metadata, name: str, layout: Layout, *, folder: str, filename: str) -> dict[str, Any]:
    """Of a new one, or of an existing one with these fields. An empty folder or file name keeps the present one."""
    if not name or any(separator in name for separator in "/\\"):
        raise HopError(f"'{name}' cannot be the name of a data set")
    existing = metadata.find("dataset", name) or {}
    return {
        **existing,
        "name": name,
        "folder_name": folder or existing.get("folder_name") or "",
        "base_filename": filename or existing.get("base_filename") or f"{name}.csv",
        "dataset_fields": [described_field(field) for field in layout],
    }


def define_data_set(metadata: Metadata, name: str, layout: Layout, *, folder: str = "", filename: str = "") -> None:
    document = definition_of(metadata, name, layout, folder=folder, filename=filename)
    data_sets = metadata.folders[-1].child("dataset")
    data_sets.make_folders()
    with data_sets.child(f"{name}.json").open("wb") as file:
        file.write(json.dumps(document, indent=2, ensure_ascii=False).encode())
    metadata.add("dataset", document)


def csv_header(layout: Layout) -> bytes:
    return _lines([pl.Series([name]) for name in layout.names])


def csv_rows(rows: Batch, layout: Layout) -> bytes:
    """The data set's fields, found in the rows by name. One that is not there stays empty."""
    columns = []
    for field in layout:
        if field.name in rows.layout:
            columns.append(convert(rows.column_as(field.name, field.type), as_in_file(field), HopType.STRING))
        else:
            columns.append(pl.repeat(None, len(rows), dtype=pl.String, eager=True))
    return _lines(columns)


def exact_layout(rows: Batch) -> Layout:
    """Their fields, each with its own mask unless the file would then lose a part of a value."""

    def keeps_values(field: Field) -> bool:
        column, stored = rows.column(field.name), as_in_file(field)
        with suppress(HopError):
            text = convert(column, stored, HopType.STRING)
            return convert(text, stored.but(type=HopType.STRING), field.type).equals(column)
        return False

    def exact(field: Field) -> Field:
        # Hop's data sets hold no more of a field than this.
        plain = Field(field.name, field.type, field.length, field.precision, mask=field.mask, comments=field.comments)
        if field.type not in _EXACT_MASKS or (field.mask and keeps_values(plain)):
            return plain
        return plain.but(mask=_EXACT_MASKS[field.type])

    return Layout(map(exact, rows.layout))


def described_field(field: Field) -> dict[str, Any]:
    # With no format, a Number would be saved with one decimal.
    fallback = settings.current().number_mask if field.type is HopType.NUMBER else ""
    return {
        "field_name": field.name,
        "field_type": field.type.id,
        "field_length": field.length,
        "field_precision": field.precision,
        "field_format": field.mask or fallback,
        "field_comment": field.comments,
    }


def _lines(columns: Sequence[pl.Series]) -> bytes:
    cells = []
    for position, column in enumerate(columns):
        # A row must not become an empty line, which is skipped on reading.
        text = pl.lit(column.fill_null("") if len(columns) == 1 else column)
        special = text.str.contains(_NEEDS_QUOTES) | ((text == "") & (position == 0))
        quoted = '"' + text.str.replace_all('"', '""', literal=True) + '"'
        cells.append(pl.when(special).then(quoted).otherwise(text).fill_null(""))
    return str(pl.select((pl.concat_str(cells, separator=",") + "\r\n").str.join("")).item()).encode()
