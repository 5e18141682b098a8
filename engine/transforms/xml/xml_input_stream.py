import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO

from engine.connectors.files.listing import existing_file
from engine.connectors.files.per_name import PerNameTransform, Values
from engine.connectors.files.text import CHUNK_BYTES, utf8_chunks
from engine.definitions.node import Node
from engine.definitions.options import ENCODING, FIELD, is_yes, options, tag
from engine.errors import HopError
from engine.formats.xml.events import Event, EventType, events_of
from engine.formats.xml.parsing import BadXml, overriding_encoding, without_declaration
from engine.runtime.description import Description, Given
from engine.values.datasets import Dataset
from engine.values.field import Field
from engine.values.text import trim_value
from engine.values.types import HopType

# For each column that can be chosen, in order: the tag that names it, and its field. A length of 0 is the option's.
_COLUMNS = {
    "filenameField": Field("xml_filename", length=256),
    "rowNumberField": Field("xml_row_number", HopType.INTEGER, 10),
    "dataTypeNumericField": Field("xml_data_type_numeric", HopType.INTEGER, 10),
    "dataTypeDescriptionField": Field("xml_data_type_description", length=25),
    "xmlLocationLineField": Field("xml_location_line", HopType.INTEGER, 10),
    "xmlLocationColumnField": Field("xml_location_column", HopType.INTEGER, 10),
    "xmlElementIDField": Field("xml_element_id", HopType.INTEGER, 10),
    "xmlParentElementIDField": Field("xml_parent_element_id", HopType.INTEGER, 10),
    "xmlElementLevelField": Field("xml_element_level", HopType.INTEGER, 10),
    "xmlPathField": Field("xml_path", length=1024),
    "xmlParentPathField": Field("xml_parent_path", length=1024),
    "xmlDataNameField": Field("xml_data_name", length=0),
    "xmlDataValueField": Field("xml_data_value", length=0),
}
_DEEPEST = 1000

# A row's type, name and value.
Item = tuple[EventType, str | None, str | None]


def _chosen_columns(transform: Node) -> dict[str, str]:
    return {
        name: transform.get(name) or field.name
        for name, field in _COLUMNS.items()
        if is_yes(transform.get(f"include{name}"))
    }


def _write_columns(chosen: dict[str, str], transform: Node) -> None:
    before = _chosen_columns(transform)
    for name, field in _COLUMNS.items():
        if chosen.get(name) != before.get(name) or not transform.first(f"include{name}"):
            transform.set(f"include{name}", "Y" if name in chosen else "N")
            transform.set(name, chosen.get(name) or transform.get(name) or field.name)


@options
class XmlInputStreamOptions:
    filename: str = ""
    from_field: bool = tag("sourceFromInput", default=False, label="Source is from a previous transform")
    source_field: str = tag("sourceFieldName", default="", offers=FIELD)
    encoding: str = tag(default="UTF-8", offers=ENCODING)
    rows_to_skip: str = tag("nrRowsToSkip", default="", label="Skip (Elements/Attributes)")
    row_limit: str = tag("rowLimit", default="", label="Limit (Elements/Attributes)")
    text_length: str = tag("defaultStringLen", default="", label="Default string length")
    namespaces: bool = tag("enableNamespaces", default=False, label="Add namespace information")
    trim: bool = tag("enableTrim", default=False, label="Trim strings")
    add_to_result: bool = tag("addResultFile", default=False, label="Add filename to result")
    columns: dict[str, str] = tag(
        ".", factory=dict, parse=_chosen_columns, write=_write_columns, label="Fields in output", offers=tuple(_COLUMNS)
    )


@dataclass(frozen=True, slots=True)
class _Level:
    element_id: int = 0
    parent_id: int | None = None
    name: str | None = None
    path: str = ""
    parent_path: str | None = None


def _small_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    """Their events take many times their bytes."""
    return iter(lambda: stream.read(CHUNK_BYTES // 64), b"")


class XmlInputStream(PerNameTransform[XmlInputStreamOptions]):
    title = "XML input stream (StAX)"
    category = "Input"
    supports_error_hop = False

    def open(self) -> None:
        options = self.options
        self._skipped = self.number(options.rows_to_skip, "The number of rows to skip", blank=0)
        self._last_row = self.number(options.row_limit, "The row limit", blank=0)
        self._positions = [position for position, name in enumerate(_COLUMNS) if name in options.columns]
        self._reached_limit = False

    @classmethod
    def name_fields(cls, options: XmlInputStreamOptions, given: Given) -> Sequence[str] | None:
        if options.from_field:
            return [options.source_field]
        # With an input, the file name is that of a field, unless it plainly is a path.
        is_path = not given.inputs or re.search(r"[/\\]|\.xml$", given.text(options.filename))
        return None if is_path else [given.resolve(options.filename)]

    @classmethod
    def added_fields(cls, options: XmlInputStreamOptions, given: Given) -> list[Field]:
        length = given.number(options.text_length, "The default string length", blank=1024)
        chosen = ((_COLUMNS[column], name) for column, name in options.columns.items())
        files = cls._datasets(options, given)
        return [
            field.read_from(*files).but(name=given.resolve(name), length=field.length or length)
            for field, name in chosen
        ]

    @classmethod
    def describe(cls, options: XmlInputStreamOptions, given: Given) -> Description:
        return replace(super().describe(options, given), reads=cls._datasets(options, given))

    @classmethod
    def _datasets(cls, options: XmlInputStreamOptions, given: Given) -> list[Dataset]:
        is_named = cls.name_fields(options, given) is None and given.text(options.filename)
        return [given.file(options.filename)] if is_named else []

    def rows_for(self, texts: Sequence[str]) -> Iterator[Values]:
        if self._reached_limit:
            return
        if self.options.from_field:
            text = io.BytesIO(without_declaration(texts[0]).encode())
            yield from self._rows(events_of(_small_chunks(text), "UTF-8"), None)
            return
        name = texts[0] if texts else self.resolve(self.options.filename)
        file, encoding = existing_file(self.locate(name)), overriding_encoding(self.resolve(self.options.encoding))
        if self.options.add_to_result:
            self.add_result_file(file, "File was read by an XML input stream transform")
        with file.open("rb") as stream:
            chunks = utf8_chunks(stream, encoding) if encoding else _small_chunks(stream)
            try:
                yield from self._rows(events_of(chunks, encoding and "UTF-8"), name)
            except BadXml as error:
                raise HopError(f"{file}: {error}") from None

    def _rows(self, events: Iterator[Event], filename: str | None) -> Iterator[Values]:
        levels, last_id, number = [_Level()], 0, 0
        for event in events:
            self.counters.input += 1
            if event.type is EventType.START_ELEMENT:
                if len(levels) >= _DEEPEST:
                    raise BadXml(f"Elements are nested more than {_DEEPEST} deep")
                parent, name, last_id = levels[-1], self._name(event.content), last_id + 1
                levels.append(_Level(last_id, parent.element_id, name, f"{parent.path}/{name}", parent.path))
            level, items = levels[-1], self._items(event, levels[-1])
            for kind, label, value in items:
                number += 1
                place = (level.element_id, level.parent_id, len(levels) - 1, level.path, level.parent_path)
                row = (filename, number, kind.value, kind.name, event.line, event.column, *place, label, value)
                if number > self._skipped:
                    yield [row[position] for position in self._positions]
            if event.type is EventType.END_ELEMENT:
                levels.pop()
            elif items and 0 < self._last_row <= number:
                # As in Hop, an element's attributes and the end tags before it may go past the limit.
                self._reached_limit = True
                return

    def _items(self, event: Event, level: _Level) -> list[Item]:
        if event.type in (EventType.CHARACTERS, EventType.CDATA):
            text = trim_value(event.content) if self.options.trim else event.content
            return [(event.type, level.name, text)] if text and "xmlDataValueField" in self.options.columns else []
        namespaces: list[Item] = []
        attributes: list[Item] = []
        for name, value in (event.attributes or {}).items():
            if name.partition(":")[0] != "xmlns":
                attributes.append((EventType.ATTRIBUTE, self._name(name), value))
            elif self.options.namespaces:
                namespaces.append((EventType.NAMESPACE, name.partition(":")[2], value))
        return [(event.type, level.name, None), *namespaces, *attributes]

    def _name(self, written: str) -> str:
        return written if self.options.namespaces else written.rpartition(":")[2]
