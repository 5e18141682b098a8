from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum

from engine.connectors.files.details import counter_field
from engine.connectors.files.listing import FileList, file_list, find_files
from engine.connectors.files.per_name import PerNameTransform, Values
from engine.connectors.files.text import CHUNK_BYTES
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.description import Description, Given
from engine.values.datasets import Dataset
from engine.values.field import Field


class RowEnd(Enum):
    CR = "CARRIAGERETURN"
    LF = "LINEFEED"
    CRLF = "CRLF"
    TAB = "TAB"
    CUSTOM = "CUSTOM"


_ROW_ENDS = {RowEnd.CR: "\r", RowEnd.LF: "\n", RowEnd.CRLF: "\r\n", RowEnd.TAB: "\t"}


@options
class CountRowsOptions:
    files: FileList = file_list()
    from_field: bool = tag("filefield", default=False, label="Get filename from field")
    name_field: str = tag("filename_Field", default="", label="Filename field", offers=FIELD, when="from_field")
    rows_field: str = tag("rows_count_fieldname", default="", label="Rows count fieldname")
    count_files: bool = tag("files_count", default=False, label="Include files count in output")
    files_field: str = tag("files_count_fieldname", default="", label="Files count fieldname")
    row_end: RowEnd = tag("rowseparator_format", default=RowEnd.CR, label="Rows separator type")
    custom_row_end: str = tag("row_separator", default="", label="Row separator")
    count_unended_row: bool = tag("smartCount", default=False, label="Perform smart count")
    add_to_result: bool = tag("isaddresult", default=False)

    def datasets(self, given: Given) -> list[Dataset]:
        return [] if self.from_field else self.files.datasets(given)


class CountRows(PerNameTransform[CountRowsOptions]):
    title = "Get files rows count"
    category = "Input"
    supports_error_hop = False

    def open(self) -> None:
        # Hop uses only the first character of a custom separator.
        self._row_end = _ROW_ENDS.get(self.options.row_end, self.resolve(self.options.custom_row_end)[:1]).encode()
        if not self._row_end:
            raise HopError("The custom row separator is not set")
        if not self.options.from_field:
            self._listed = find_files(self, self.options.files.entries).complete()
            if not self._listed:
                raise HopError("No files were found to count")

    @classmethod
    def name_fields(cls, options: CountRowsOptions, given: Given) -> Sequence[str] | None:
        return [options.name_field] if options.from_field else None

    @classmethod
    def added_fields(cls, options: CountRowsOptions, given: Given) -> Sequence[Field]:
        names = [options.rows_field] + [options.files_field] * options.count_files
        return [counter_field(given.resolve(name)).read_from(*options.datasets(given)) for name in names]

    @classmethod
    def describe(cls, options: CountRowsOptions, given: Given) -> Description:
        return replace(super().describe(options, given), reads=options.datasets(given))

    def rows_for(self, texts: Sequence[str]) -> Iterator[Values]:
        rows = sum(map(self._count, [self.locate(texts[0])] if texts else self._listed))
        yield [rows] + [self.counters.input] * self.options.count_files

    def _count(self, file: Location) -> int:
        self.counters.input += 1
        if self.options.add_to_result:
            self.add_result_file(file, "File was read by a Get files rows count transform")
        if not file.exists() or file.is_folder():
            return 0
        rows, tail, size = 0, b"", len(self._row_end)
        with file.open("rb") as stream:
            while chunk := stream.read(CHUNK_BYTES):
                self.raise_if_stopped()
                chunk = tail[len(tail) - size + 1 :] + chunk
                rows, tail = rows + chunk.count(self._row_end), chunk[-size:]
        return rows + (self.options.count_unended_row and tail not in (b"", self._row_end))
