from enum import Enum

import polars as pl

from engine.definitions.field_options import FieldOptions
from engine.definitions.options import ENCODING, FIELD, options, tag
from engine.formats.xml.writing import Woodstox, checked_name, elements, joined
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.xml.output_files import XmlFile, XmlFiles
from engine.values.batch import Batch
from engine.values.compare import is_null
from engine.values.convert import convert
from engine.values.field import Layout
from engine.values.rowwise import only
from engine.values.text import joined_bytes
from engine.values.types import HopType, repeated


class Content(Enum):
    ELEMENT = "Element"
    ATTRIBUTE = "Attribute"


@options
class OutputField(FieldOptions):
    name: str = tag(default="", offers=FIELD)
    element: str = tag(default="", label="Element name")
    content: Content = tag("content_type", default=Content.ELEMENT, label="Content type")
    if_null: str = tag("nullif", default="", label="Null")

    shown_first = ("name", "element", "content", "type", "format")


@options
class XmlOutputOptions:
    file: XmlFile = tag(factory=XmlFile, new=XmlFile(extension="xml"))
    encoding: str = tag(default="UTF-8", offers=ENCODING)
    namespace: str = tag("name_space", default="")
    root: str = tag("xml_main_element", default="Rows", label="Parent XML element")
    row: str = tag("xml_repeat_element", default="Row", label="Row XML element")
    fields: list[OutputField] = tag("fields/field", factory=list)

    shown_first = ("file.name", "file.extension", "root", "row", "encoding", "fields")


class XmlOutput(BatchTransform[XmlOutputOptions]):
    title = "XML output"
    category = "Output"
    side_effect = "writes to a file"
    _files: XmlFiles | None = None

    @classmethod
    def describe(cls, options: XmlOutputOptions, given: Given) -> Description:
        layout = given.input
        written = options.fields or [OutputField(name=name) for name in layout.names]
        columns = {each.element or each.name: layout[each.name] for each in written}
        # As in Hop, the rows go on with the sizes of the field list.
        sizes = {layout.position(each.name): each for each in options.fields}
        output = Layout(
            field.but(length=sizes[place].length, precision=sizes[place].precision, read_as=None)
            if place in sizes
            else field
            for place, field in enumerate(layout)
        )
        return Description(output, writes=options.file.series(given, columns))

    def open(self) -> None:
        options = self.options
        self._xml = Woodstox(self.resolve(options.encoding))
        self._root, self._row = checked_name(options.root), checked_name(options.row)
        self._files = XmlFiles(self, options.file, self.resolve(options.encoding))
        self._rows_in_file: int | None = None
        if not options.file.wait_for_rows:
            self._start_file()

    def process(self, batch: Batch) -> Batch:
        assert self._files
        lines, most = self._lines(batch) if len(batch) else pl.Series(), self.options.file.rows_per_file
        while len(lines):
            if self._rows_in_file is None or 0 < most <= self._rows_in_file:
                self._start_file()
            written = self._rows_in_file or 0
            part = lines.head(most - written) if most > 0 else lines
            self._files.write(joined_bytes(part))
            self._rows_in_file, lines = written + len(part), lines.slice(len(part))
        self.counters.output += len(batch)
        for each in self.options.fields:
            batch = batch.replace(each.name, batch.column(each.name), self.outgoing[each.name])
        return batch

    def finish(self) -> None:
        self._end_file()

    def close(self) -> None:
        if self._files:
            self._files.close()

    def _start_file(self) -> None:
        assert self._files
        self._end_file()
        self._files.start()
        namespace = [("xmlns", self.options.namespace)] if self.options.namespace else []
        self._files.write(f"{self._xml.declaration}\n{self._xml.start(self._root, namespace)}\n".encode())
        self._rows_in_file = 0

    def _end_file(self) -> None:
        if self._files and self._rows_in_file is not None:
            self._files.write(f"</{self._root}>\n".encode())
            self._files.close()

    def _lines(self, batch: Batch) -> pl.Series:
        declared, count = self.options.fields, len(batch)
        nothing, space = repeated("", HopType.STRING, count), repeated(" ", HopType.STRING, count)
        attributes, children = [], []
        for position, field in enumerate(declared or [OutputField(name=name) for name in batch.layout.names]):
            name = checked_name(field.element or field.name)
            texts = self._formatted(batch, field) if declared else batch.text(field.name)
            if field.content is Content.ATTRIBUTE:
                attributes.append(f' {name}="' + self._xml.attribute.column(texts) + '"')
                continue
            child = elements(name, nothing, self._xml.content.column(texts))
            if declared and self.options.file.omit_nulls:
                child = only(child, ~is_null(batch.column(field.name), batch.layout[field.name]))
            children += [space, child] if position else [child]
        content = joined(children, count)
        return elements(self._row, joined(attributes, count), only(content, content != "")) + "\n"

    @staticmethod
    def _formatted(batch: Batch, field: OutputField) -> pl.Series:
        source = batch.layout[field.name]
        shown = source.but(mask=field.format, length=field.length, precision=field.precision)
        shown = shown.but(decimal=field.decimal, group=field.group, currency=field.currency)
        texts = convert(batch.carried(field.name), shown, HopType.STRING)
        return texts.fill_null(field.if_null) if field.if_null else texts
