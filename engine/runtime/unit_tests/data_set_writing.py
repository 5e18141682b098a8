"""Saves a data set: its fields in the project's metadata, and its rows in the CSV dialect that Hop writes."""

import json
from collections.abc import Sequence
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
        "dataset_fields": [_described(field) for field in layout],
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


def _described(field: Field) -> dict[str, Any]:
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
