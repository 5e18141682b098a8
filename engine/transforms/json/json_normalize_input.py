from collections.abc import Iterator, Sequence
from enum import Enum
from typing import Any

import polars as pl

from engine.connectors.files.document_options import DocumentOptions
from engine.connectors.files.documents import Document, DocumentReader, Record
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.formats.json.columns import typed_column
from engine.formats.json.json_path import JsonPath, resolved_path
from engine.formats.json.parsing import load_document
from engine.values.field import Field
from engine.values.json_text import JACKSON


class Arrays(Enum):
    STRINGIFY = "STRINGIFY"
    SINGLE_ELEMENT = "SINGLE_ELEMENT"
    ERROR = "ERROR"


class TooDeep(Enum):
    STRINGIFY = "STRINGIFY"
    OMIT = "OMIT"
    ERROR = "ERROR"


@options
class JsonNormalizeOptions(DocumentOptions):
    record_path: str = tag("recordPath", default="$", label="Record JsonPath")
    separator: str = tag("fieldSeparator", default=".", label="Field separator")
    max_depth: int = tag("maxFlattenDepth", default=-1, label="Max flatten depth")
    arrays: Arrays = tag("arrayHandling", default=Arrays.STRINGIFY, label="Array handling")
    too_deep: TooDeep = tag("beyondDepthBehavior", default=TooDeep.STRINGIFY, label="Beyond max depth")
    ignore_missing: bool = tag("ignoreMissingField", default=True, label="Ignore missing field paths")

    shown_first = ("files.entries", "from_field", "source_field", "names_file", "record_path", "fields")


class JsonNormalizeInput(DocumentReader[JsonNormalizeOptions]):
    title = "JSON normalize input"
    category = "Input"
    document_error_code = value_error_code = "JsonNormalizeInput001"
    takes_lone_row = True

    def open(self) -> None:
        super().open()
        self._record_path = JsonPath(resolved_path(self.options.record_path, self.variables))
        self._names = [self.resolve(each.path) for each in self.options.fields]

    def records(self, document: Document) -> Iterator[Record | HopError]:
        found = self._record_path.find(load_document(document))
        if self._record_path.is_definite and found and isinstance(found[0], list):
            found = found[0]
        for record in found:
            try:
                yield self._values(record)
            except HopError as error:
                yield error

    def column(self, found: Sequence[Any], field: Field) -> pl.Series:
        return typed_column(found, field, JACKSON)

    def _values(self, record: Any) -> Record:
        flat: dict[str, Any] = {}
        if isinstance(record, dict):
            for name, value in record.items():
                self._flatten(value, name, 0, flat)
        elif record is not None:
            flat["_"] = record
        if not self.options.ignore_missing and (missing := [name for name in self._names if name not in flat]):
            raise HopError(f"A record has no '{missing[0]}'")
        return [flat.get(name) for name in self._names]

    def _flatten(self, value: Any, name: str, depth: int, flat: dict[str, Any]) -> None:
        options = self.options
        if isinstance(value, list) and options.arrays is not Arrays.STRINGIFY:
            if len(value) > (options.arrays is Arrays.SINGLE_ELEMENT):
                raise HopError(f"'{name}' is an array of {len(value)}, and array handling is {options.arrays.value}")
            self._flatten(value[0] if value else None, name, depth, flat)
        elif not isinstance(value, dict):
            flat[name] = value
        elif not 0 <= options.max_depth <= depth:
            for key, member in value.items():
                self._flatten(member, f"{name}{options.separator}{key}", depth + 1, flat)
        elif options.too_deep is TooDeep.ERROR:
            raise HopError(f"The object '{name}' is deeper than the maximum depth of {options.max_depth}")
        elif options.too_deep is TooDeep.STRINGIFY:
            flat[name] = value
