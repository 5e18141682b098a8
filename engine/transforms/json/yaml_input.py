from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

import polars as pl

from engine.connectors.files.document_options import DocumentOptions
from engine.connectors.files.documents import Document, DocumentReader, Record
from engine.connectors.files.text import read_text
from engine.formats.json.columns import typed_column
from engine.formats.json.json_path import JsonPath, resolved_path
from engine.locations import Location
from engine.values.convert import parse_value
from engine.values.field import Field
from engine.values.java_text import java_text
from engine.values.json_text import JACKSON, scalar_text
from engine.values.moments import from_datetime
from engine.values.rowwise import map_rows
from engine.values.types import HopType, Value


class YamlInput(DocumentReader[DocumentOptions]):
    title = "YAML input"
    category = "Input"
    document_error_code = value_error_code = "YamlInput001"

    def open(self) -> None:
        super().open()
        paths = [resolved_path(each.path, self.variables) or "$" for each in self.options.fields]
        self._paths = [JsonPath(path) for path in paths]
        # A list at the top is taken item by item.
        self._item_paths = [JsonPath(path.replace("$.[*]", "$", 1)) for path in paths]

    def records(self, document: Document) -> Iterator[Record]:
        from engine.formats.json.yaml_text import load_documents

        for root in load_documents(read_text(document, "UTF-8") if isinstance(document, Location) else document or ""):
            if isinstance(root, dict):
                yield from _lined_up(root, self._paths)
            elif root is not None:
                for item in root if isinstance(root, list) else [root]:
                    if isinstance(item, dict):
                        yield from _lined_up(item, self._item_paths)
                    elif item is not None:
                        yield [item, *[None] * len(self._paths)][: len(self._paths)]

    def column(self, found: Sequence[Any], field: Field) -> pl.Series:
        def moment(value: Any) -> Value:
            return _instant(value, field.type) if isinstance(value, date) else parse_value(_text(value), field)

        if field.type.is_temporal:
            return map_rows(moment, [found], field.type)
        if field.type is HopType.BINARY:
            contents = [each if isinstance(each, bytes | None) else str(_text(each)).encode() for each in found]
            return pl.Series(contents, dtype=pl.Binary)
        values = [each if type(each) in (int, float, Decimal) else _text(each) for each in found]
        return typed_column(values, field, JACKSON)


def _lined_up(root: dict[Any, Any], paths: list[JsonPath]) -> Iterator[Record]:
    """A path that finds a list gives a row for each item, and a single value goes into every row."""
    columns = []
    for path in paths:
        found = path.find(root)
        columns.append(found[0] if path.is_definite and found and isinstance(found[0], list) else found)
    for row in range(max([1, *map(len, columns)])):
        yield [values[0] if len(values) == 1 else values[row] if row < len(values) else None for values in columns]


def _instant(day: date, kind: HopType) -> int:
    """In YAML, a time without a zone is in UTC."""
    moment = day if isinstance(day, datetime) else datetime(day.year, day.month, day.day)
    return from_datetime(moment.replace(tzinfo=moment.tzinfo or UTC), kind)


def _text(value: Any) -> str | None:
    from engine.formats.json.yaml_text import dumped

    return None if value is None else dumped(value) if isinstance(value, list) else _nested_text(value)


def _nested_text(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:  {_nested_text(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_nested_text, value))}]"
    if isinstance(value, date):
        return str(java_text(pl.Series([_instant(value, HopType.DATE)]), HopType.DATE)[0])
    return "null" if value is None else value if isinstance(value, str) else scalar_text(value)
