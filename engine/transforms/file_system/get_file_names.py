from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.connectors.files.details import Detail, counter_field
from engine.connectors.files.listing import (
    FileList,
    Found,
    Kinds,
    ListEntry,
    find_files,
    read_file_list,
    write_file_list,
)
from engine.connectors.files.per_name import PerNameTransform, Values
from engine.definitions.node import Node
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.values.datasets import Dataset
from engine.values.field import Field
from engine.values.types import HopType

_DETAILS: list[Detail] = [
    (Field("filename", length=500), lambda file: file.full_name),
    (Field("short_filename", length=500), lambda file: file.name),
    (Field("path", length=500), lambda file: file.parent.full_name),
    (Field("type", length=500), lambda file: file.kind),
    (Field("exists", HopType.BOOLEAN), lambda file: file.exists()),
    (Field("ishidden", HopType.BOOLEAN), lambda file: file.is_hidden),
    (Field("isreadable", HopType.BOOLEAN), lambda file: file.is_readable()),
    (Field("iswriteable", HopType.BOOLEAN), lambda file: file.is_writable()),
    (Field("lastmodifiedtime", HopType.DATE), lambda file: file.modified_ms()),
    (Field("size", HopType.INTEGER), lambda file: None if file.is_folder() else file.size()),
    (Field("extension"), lambda file: file.extension),
    (Field("uri"), lambda file: file.uri),
    (Field("rooturi"), lambda file: file.root_uri),
]


def _write_files(files: FileList, transform: Node) -> None:
    write_file_list("file", files, transform)
    if not files.entries:
        # Hop needs an entry even when the names come from a field.
        transform.set("file/file_required", "N")


@options
class GetFileNamesOptions:
    files: FileList = tag(".", factory=FileList, parse=read_file_list, write=_write_files)
    kinds: Kinds = tag("filter/filterfiletype", default=Kinds.FILES, label="Filter type")
    from_field: bool = tag("filefield", default=False, label="Filename is defined in a field")
    name_field: str = tag(
        "filename_Field", default="", label="Get filename from field", offers=FIELD, when="from_field"
    )
    wildcard_field: str = tag("wildcard_Field", default="", offers=FIELD, when="from_field")
    exclusion_field: str = tag(
        "exclude_wildcard_Field", default="", label="Exclusion wildcard field", offers=FIELD, when="from_field"
    )
    dynamic_include_subfolders: bool = tag(default=False, label="Include subfolders", when="from_field")
    rownum: bool = tag(default=False, label="Include rownum in output")
    rownum_field: str = tag(default="", when="rownum")
    add_to_result: bool = tag("isaddresult", default=False)
    limit: int = 0
    may_find_nothing: bool = tag("doNotFailIfNoFile", default=False, label="Do not report error")
    fail_on_nothing: bool = tag("raiseAnExceptionIfNoFile", default=False, label="Raise an exception if no file")

    shown_first = (
        "files.entries",
        "kinds",
        "from_field",
        "name_field",
        "wildcard_field",
        "exclusion_field",
        "dynamic_include_subfolders",
    )

    def datasets(self, given: Given) -> list[Dataset]:
        return [] if self.from_field else self.files.datasets(given)


class GetFileNames(PerNameTransform[GetFileNamesOptions]):
    title = "Get file names"
    category = "Input"
    error_code = "GetFilenames001"

    def open(self) -> None:
        options = self.options
        self.limit = options.limit
        # Hop keeps the filter with the listed entries, so without any it is lost.
        self._kinds = options.kinds if options.files.entries else Kinds.FILES
        if not options.from_field:
            self._listed = find_files(self, options.files.entries, self._kinds)
            if self._listed.files or options.may_find_nothing:
                self._listed.complete()

    @classmethod
    def name_fields(cls, options: GetFileNamesOptions, given: Given) -> Sequence[str] | None:
        return (options.name_field, options.wildcard_field, options.exclusion_field) if options.from_field else None

    @classmethod
    def added_fields(cls, options: GetFileNamesOptions, given: Given) -> Sequence[Field]:
        numbers = [counter_field(given.resolve(options.rownum_field))] if options.rownum else []
        files = options.datasets(given)
        return [field.read_from(*files) for field, _ in _DETAILS] + numbers

    @classmethod
    def describe(cls, options: GetFileNamesOptions, given: Given) -> Description:
        return replace(super().describe(options, given), reads=options.datasets(given))

    def rows_for(self, texts: Sequence[str]) -> Iterator[Values]:
        found = self._find(*texts) if texts else self._listed
        if not found.files and not self.options.may_find_nothing:
            places = texts[:1] or [entry.name for entry in self.options.files.entries]
            message = f"No files were found in {', '.join(str(self.locate(each)) for each in places if each)}"
            if self.options.fail_on_nothing:
                raise HopError(message)
            self.log.error(message)
        for file in found.files:
            if self.options.add_to_result:
                self.add_result_file(file, "File was read by a Get file names transform")
            yield [detail(file) for _, detail in _DETAILS] + [self.row_count + 1] * self.options.rownum

    def _find(self, name: str, wildcard: str, exclusion: str) -> Found:
        subfolders = self.options.dynamic_include_subfolders
        entry = ListEntry(name=name, wildcard=wildcard, exclusion=exclusion, subfolders=subfolders)
        return find_files(self, [entry], self._kinds)
