from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import Enum

from engine.connectors.files.details import Detail, counter_field
from engine.connectors.files.document_options import WholeFileOptions
from engine.connectors.files.listing import find_files
from engine.connectors.files.per_name import PerNameTransform, Values
from engine.connectors.files.text import read_text
from engine.definitions.field_options import FieldOptions
from engine.definitions.options import ENCODING, FIELD, options, tag
from engine.locations import Location
from engine.runtime.description import Description, Given
from engine.values.convert import convert_value
from engine.values.datasets import Dataset
from engine.values.field import Field
from engine.values.types import HopType, Value


class Element(Enum):
    CONTENT = "content"
    SIZE = "size"


@options
class LoadedField(FieldOptions):
    element: Element = tag("element_type", default=Element.CONTENT)
    repeat: bool = False

    shown_first = ("name", "element", "type", "format")

    def to_field(self) -> Field:
        default = HopType.STRING if self.element is Element.CONTENT else HopType.INTEGER
        return super().to_field().but(type=default if self.type is HopType.NONE else self.type)


@options
class LoadFileOptions(WholeFileOptions):
    name_field: str = tag(
        "DynamicFilenameField", default="", label="Get filename from a field", offers=FIELD, when="from_field"
    )
    fields: list[LoadedField] = tag("fields/field", factory=list)
    encoding: str = tag(default="", offers=ENCODING)
    skip_missing: bool = tag("IsIgnoreMissingPath", default=False, label="Ignore missing path")

    shown_first = ("files.entries", "from_field", "name_field", "encoding", "fields")

    def datasets(self, given: Given) -> list[Dataset]:
        return [] if self.from_field else self.files.datasets(given)


def _extras(options: LoadFileOptions, resolve: Callable[[str], str], row_number: Callable[[], int]) -> list[Detail]:
    extras = options.filename_details(resolve)
    if options.rownum:
        extras.append((counter_field(resolve(options.rownum_field)), lambda _: row_number()))
    return extras + replace(options.details, size="").chosen(resolve)


class LoadFile(PerNameTransform[LoadFileOptions]):
    title = "Load file content in memory"
    category = "Input"

    def open(self) -> None:
        options = self.options
        self.limit = options.limit
        self._previous: list[Value] = [None] * len(options.fields)
        self._listed = [] if options.from_field else find_files(self, options.files.entries).complete()
        self._extras = _extras(options, self.resolve, lambda: self.row_count + 1)

    @classmethod
    def name_fields(cls, options: LoadFileOptions, given: Given) -> Sequence[str] | None:
        return [options.name_field] if options.from_field else None

    @classmethod
    def added_fields(cls, options: LoadFileOptions, given: Given) -> Sequence[Field]:
        files = options.datasets(given)
        loaded = [
            each.to_field().but(name=given.resolve(each.name)).read_from(*files, column=each.element.value)
            for each in options.fields
        ]
        return loaded + [field for field, _ in _extras(options, given.resolve, lambda: 0)]

    @classmethod
    def describe(cls, options: LoadFileOptions, given: Given) -> Description:
        return replace(super().describe(options, given), reads=options.datasets(given))

    def rows_for(self, texts: Sequence[str]) -> Iterator[Values]:
        for file in [self.locate(texts[0])] if texts else self._listed:
            if self.options.skip_missing and not file.exists():
                self.log.basic(f"Skipped {file}, which does not exist")
            elif file.size() == 0 and self.options.skip_empty:
                self.log.basic(f"Skipped {file}, which is empty")
            else:
                values = self._values(file)
                self.counters.input += 1
                if self.options.add_to_result:
                    self.add_result_file(file, "File was read by a Load file content transform")
                yield values + [detail(file) for _, detail in self._extras]

    def _values(self, file: Location) -> list[Value]:
        for position, field in enumerate(self.options.fields):
            if (value := self._value(file, field)) is not None or not field.repeat:
                self._previous[position] = value
        return self._previous

    def _value(self, file: Location, declared: LoadedField) -> Value:
        field = declared.to_field()
        if declared.element is Element.SIZE:
            text = str(file.size())
        elif field.type is HopType.BINARY:
            return file.read_bytes()
        else:
            text = read_text(file, self.resolve(self.options.encoding))
        return convert_value(text, field.but(type=HopType.STRING), field.type)
