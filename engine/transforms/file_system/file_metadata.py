import codecs
import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from engine.connectors.files.per_name import PerNameTransform, Values
from engine.connectors.files.text import CHUNK_BYTES, marked_codec
from engine.definitions.options import ENCODING, FIELD, INPUT, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.description import Description, Given
from engine.transforms.file_system.guessed_layout import TableLayout, guess_layout
from engine.transforms.file_system.guessed_type import guess_field
from engine.values.datasets import Dataset
from engine.values.field import Field
from engine.values.types import HopType

_FIELDS = (
    *map(Field, ("charset", "delimiter", "enclosure")),
    *(Field(name, HopType.INTEGER) for name in ("field_count", "skip_header_lines", "skip_footer_lines")),
    Field("header_line_present", HopType.BOOLEAN),
    *map(Field, ("name", "type")),
    *(Field(name, HopType.INTEGER) for name in ("length", "precision")),
    *map(Field, ("mask", "decimal_symbol", "grouping_symbol")),
)


@options
class FileMetadataOptions:
    filename: str = tag("fileName", default="", refers_to=INPUT)
    from_field: bool = tag("filenameInField", default=False, label="Filename in a field")
    name_field: str = tag("fileNameField", default="", label="Filename field", offers=FIELD, when="from_field")
    most_rows: str = tag("limitRows", default="", label="Limit scanned rows")
    fallback_encoding: str = tag("defaultCharset", default="ISO-8859-1", label="Fallback charset", offers=ENCODING)
    delimiters: list[str] = tag("delimiterCandidate", factory=list, within="candidate")
    enclosures: list[str] = tag("enclosureCandidate", factory=list, within="candidate")

    def datasets(self, given: Given) -> list[Dataset]:
        return [] if self.from_field and given.inputs else [given.file(self.filename)]


class FileMetadata(PerNameTransform[FileMetadataOptions]):
    """Gives a row for each column of a delimited file."""

    title = "File metadata"
    category = "Transform"
    supports_error_hop = False

    def open(self) -> None:
        options = self.options
        self._most_rows = self.number(options.most_rows, "The limit of scanned rows", blank=0)
        self._delimiters, self._enclosures = (
            [each for each in map(self.resolve, candidates) if len(each) == 1]
            for candidates in (options.delimiters, options.enclosures)
        )

    @classmethod
    def name_fields(cls, options: FileMetadataOptions, given: Given) -> Sequence[str] | None:
        if not given.inputs:
            return None
        return [options.name_field] if options.from_field else []

    @classmethod
    def added_fields(cls, options: FileMetadataOptions, given: Given) -> Sequence[Field]:
        files = options.datasets(given)
        return [field.read_from(*files) for field in _FIELDS]

    @classmethod
    def describe(cls, options: FileMetadataOptions, given: Given) -> Description:
        return replace(super().describe(options, given), reads=options.datasets(given))

    def rows_for(self, texts: Sequence[str]) -> Iterator[Values]:
        file = self.locate(texts[0] if texts else self.options.filename)
        if not file.exists():
            yield [None] * len(_FIELDS)
            return
        encoding = self._encoding_of(file)
        lines = self._scanned_lines(file, encoding)
        if not (layout := guess_layout(lines, self._delimiters, self._enclosures)):
            raise HopError(f"None of {self._delimiters} gives lines of equally many fields in {file}")
        has_header, fields = _columns(lines, layout, file)
        for field in fields:
            sizes = (size if size >= 0 else None for size in (field.length, field.reported_precision))
            symbols = (field.decimal or ".", field.group or ",")
            yield [encoding, *layout, has_header, field.name, field.type.value, *sizes, field.mask, *symbols]

    def _encoding_of(self, file: Location) -> str:
        """By its Java name."""
        with file.open("rb") as stream:
            mark, name = marked_codec(stream.read(4), "")
            if mark:
                return name.upper().replace("-LE", "LE").replace("-BE", "BE")
            stream.seek(0)
            try:
                chunks = codecs.iterdecode(iter(lambda: stream.read(CHUNK_BYTES), b""), "utf-8")
                return "US-ASCII" if min(map(str.isascii, chunks), default=True) else "UTF-8"
            except UnicodeDecodeError:
                return self.resolve(self.options.fallback_encoding)

    def _scanned_lines(self, file: Location, encoding: str) -> list[str]:
        with file.open("rb") as stream:
            mark, name = marked_codec(stream.read(4), encoding)
            stream.seek(len(mark))
            lines = io.TextIOWrapper(stream, name)
            try:
                return [line.rstrip("\n") for line in islice(lines, self._most_rows + 1 if self._most_rows else None)]
            except UnicodeDecodeError:
                raise HopError(f"{file} is neither in UTF-8 nor in {encoding}. Set the fallback charset") from None


def _columns(lines: list[str], layout: TableLayout, file: Location) -> tuple[bool, list[Field]]:
    """Whether the table's first line names its columns, and their fields."""
    table = lines[layout.lines_before : len(lines) - layout.lines_after]
    try:
        first, *rest = csv.reader(table, delimiter=layout.delimiter, quotechar=layout.enclosure or None)
    except csv.Error as error:
        raise HopError(f"{file} cannot be split into fields: {error}") from None
    columns = [{row[position] for row in rest} for position in range(len(first))]
    below = [guess_field(texts) for texts in columns]
    whole = [guess_field(texts | {top}) for texts, top in zip(columns, first, strict=True)]
    types = [field.type for field in below]
    if set(types) == {HopType.STRING} or types != [field.type for field in whole]:
        return True, [field.but(name=top.strip()) for field, top in zip(below, first, strict=True)]
    return False, [field.but(name=f"field_{number}") for number, field in enumerate(whole, 1)]
