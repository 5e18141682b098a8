from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

import polars as pl

from engine.connectors.files.document_options import DocumentField, DocumentOptions
from engine.connectors.files.documents import Document, DocumentReader, Record
from engine.definitions.options import is_yes, options, tag
from engine.errors import HopError
from engine.formats.json.columns import typed_column
from engine.formats.json.json_path import JsonPath, resolved_path
from engine.formats.json.parsing import load_document
from engine.formats.samples import field_for, sample_file, unique_names, values_by_path
from engine.runtime.description import Given
from engine.values.field import Field
from engine.values.json_text import JACKSON, JSON_SIMPLE
from engine.values.types import HopType


def _sampled_fields(options: "JsonInputOptions", given: Given) -> list[DocumentField]:
    found = values_by_path(load_document(sample_file(given, options.files.entries)))
    names = unique_names(name for name, _ in found)
    fields = (field_for(values) for values in found.values())
    return [
        DocumentField(name=name, path=path, type=field.type, format=field.mask or "", decimal=field.decimal)
        for name, (_, path), field in zip(names, found, fields, strict=True)
    ]


@options
class JsonInputOptions(DocumentOptions):
    fields: list[DocumentField] = tag("fields/field", factory=list, suggest=_sampled_fields)
    ignore_missing_path: bool = tag("ignoreMissingPath", default=False)
    missing_is_null: bool = tag("defaultPathLeafToNull", default=True, label="Default path leaf to null")


class JsonInput(DocumentReader[JsonInputOptions]):
    title = "JSON input"
    category = "Input"
    document_error_code = value_error_code = "JsonInput001"
    takes_lone_row = True

    def open(self) -> None:
        super().open()
        missing_is_null = self.options.missing_is_null
        self._paths = [
            JsonPath(resolved_path(each.path, self.variables), missing_is_null=missing_is_null)
            for each in self.options.fields
        ]
        self._keeps_null_rows = is_yes(self.context.project.system_properties.get("HOP_JSON_INPUT_INCLUDE_NULLS", "Y"))

    def records(self, document: Document) -> Iterable[Record]:
        """Each path is followed alone, and their first values make the first row."""
        nulls = [(None,) * len(self._paths)]
        if not document and self.options.skip_empty:
            return nulls
        root = load_document(document)
        found = [path.find(root) for path in self._paths]
        count = max(map(len, found), default=0)
        for path, values in zip(self._paths, found, strict=True):
            if values and len(values) != count:
                longest = self._paths[list(map(len, found)).index(count)]
                raise HopError(
                    f"The path {path.text} finds {len(values)} values, but {longest.text} finds {count}. "
                    "All paths must find the same number: read a nested array with a second JSON input"
                )
            if not self.options.ignore_missing_path and values.count(None) == len(values):
                raise HopError(f"Nothing was found at the path {path.text}")
        if not count:
            return nulls
        rows = zip(*(values or repeat(None, count) for values in found), strict=True)
        return rows if self._keeps_null_rows or count == 1 else (row for row in rows if row != nulls[0])

    def column(self, found: Sequence[Any], field: Field) -> pl.Series:
        layout, source = self.input.layout, self.options.source_field
        is_typed = self.options.from_field and source in layout and layout[source].type is HopType.JSON
        return typed_column(found, field, JACKSON if is_typed else JSON_SIMPLE)
