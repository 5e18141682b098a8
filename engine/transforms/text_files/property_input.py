from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from engine.connectors.files.details import FileDetails, counter_field, file_details
from engine.connectors.files.listing import FileList, file_list, find_files
from engine.connectors.files.per_name import PerNameTransform, Values
from engine.connectors.files.text import read_text
from engine.definitions.field_options import FieldOptions
from engine.definitions.options import ENCODING, FIELD, options, tag
from engine.errors import HopError
from engine.formats.properties import parse_ini, parse_properties
from engine.locations import Location
from engine.runtime.description import Description, Given
from engine.values.convert import convert_value
from engine.values.datasets import Dataset
from engine.values.field import Field
from engine.values.types import HopType, Value


@options
class PropertyField(FieldOptions):
    column: str = tag(default="key", offers=("key", "value"))
    repeat: bool = False

    shown_first = ("name", "column", "type", "format")

    def to_field(self) -> Field:
        return super().to_field().but(type=HopType.STRING if self.type is HopType.NONE else self.type)


@options
class PropertyInputOptions:
    files: FileList = file_list()
    from_field: bool = tag("filefield", default=False, label="Filename is defined in a field")
    name_field: str = tag("filename_Field", default="", label="Get filename from field", offers=FIELD)
    file_type: str = tag(default="property", offers=("property", "ini"))
    encoding: str = tag(default="", offers=ENCODING)
    section: str = ""
    fields: list[PropertyField] = tag("fields/field", factory=list)
    resolve_values: bool = tag("resolvevaluevariable", default=False, label="Substitute variable for value")
    include_filename: bool = tag("include", default=False, label="Include filename in output")
    filename_field: str = tag("include_field", default="")
    rownum: bool = tag(default=False, label="Include rownum in output")
    rownum_field: str = ""
    rownum_by_file: bool = tag("resetrownumber", default=False, label="Reset rownum per file")
    include_section: bool = tag("ini_section", default=False, label="Include section name in output")
    section_field: str = tag("ini_section_field", default="")
    limit: int = 0
    add_to_result: bool = tag("isaddresult", default=False, label="Add filename to result")
    details: FileDetails = file_details()

    shown_first = ("files.entries", "file_type", "encoding", "fields")

    def datasets(self, given: Given) -> list[Dataset]:
        return [] if self.from_field else self.files.datasets(given)

    def extras(self, resolve: Callable[[str], str]) -> dict[int, Field]:
        """Those that are on, by their place among the file name, the row number and the section."""
        extras = (
            (Field(resolve(self.filename_field), length=500), self.include_filename),
            (counter_field(resolve(self.rownum_field)), self.rownum),
            (Field(resolve(self.section_field), length=500), self.include_section),
        )
        return {place: field for place, (field, wanted) in enumerate(extras) if wanted and field.name}


class PropertyInput(PerNameTransform[PropertyInputOptions]):
    title = "Properties input"
    category = "Input"
    error_code = "PropertyInput001"

    def open(self) -> None:
        options = self.options
        self.limit = options.limit
        self._fields = [field.to_field() for field in options.fields]
        self._previous: list[Value] = [None] * len(self._fields)
        self._details = options.details.chosen(self.resolve)
        self._extras = options.extras(self.resolve)

    @classmethod
    def name_fields(cls, options: PropertyInputOptions, given: Given) -> Sequence[str] | None:
        return [options.name_field] if options.from_field else None

    @classmethod
    def added_fields(cls, options: PropertyInputOptions, given: Given) -> Sequence[Field]:
        files = options.datasets(given)
        read = (each.to_field().read_from(*files, column=each.column.lower()) for each in options.fields)
        return [*read, *options.extras(given.resolve).values(), *options.details.fields(given.resolve)]

    @classmethod
    def describe(cls, options: PropertyInputOptions, given: Given) -> Description:
        return replace(super().describe(options, given), reads=options.datasets(given))

    def rows_for(self, texts: Sequence[str]) -> Iterator[Values]:
        for file in [self.locate(texts[0])] if texts else find_files(self, self.options.files.entries).complete():
            entries = self._entries(file)
            if self.options.add_to_result:
                self.add_result_file(file, "File was read by a Properties input transform")
            details = [detail(file) for _, detail in self._details]
            # Hop counts from 0 when it counts by file.
            for number, (section, key, value) in enumerate(
                entries, 0 if self.options.rownum_by_file else self.row_count + 1
            ):
                self.counters.input += 1
                extras = (file.full_name, number, section)
                yield [*self._values(key, value), *(extras[place] for place in self._extras), *details]

    def _entries(self, file: Location) -> list[tuple[str | None, str, str]]:
        if self.options.file_type.lower() != "ini":
            return [(None, key, value) for key, value in parse_properties(file.read_bytes()).items()]
        sections = parse_ini(read_text(file, self.resolve(self.options.encoding)))
        wanted = self.resolve(self.options.section)
        if wanted and wanted not in sections:
            raise HopError(f"{file} has no section [{wanted}]")
        return [(name, *pair) for name in ([wanted] if wanted else sections) for pair in sections[name].items()]

    def _values(self, key: str, value: str) -> list[Value]:
        value = self.resolve(value) if self.options.resolve_values else value
        for position, (declared, field) in enumerate(zip(self.options.fields, self._fields, strict=True)):
            text = key if declared.column.lower() == "key" else value
            if text or not declared.repeat or not self.row_count:
                self._previous[position] = convert_value(text, field.but(type=HopType.STRING), field.type)
        return self._previous
