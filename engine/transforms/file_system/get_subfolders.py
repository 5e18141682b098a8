from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.connectors.files.details import Detail, counter_field
from engine.connectors.files.listing import FileList, Found, ListEntry, file_list, walk
from engine.connectors.files.per_name import PerNameTransform, Values
from engine.definitions.options import FIELD, options, tag
from engine.locations import Location
from engine.runtime.description import Description, Given
from engine.values.datasets import Dataset
from engine.values.field import Field
from engine.values.types import HopType

_DETAILS: list[Detail] = [
    (Field("folderName", length=500), lambda folder: folder.full_name),
    (Field("short_folderName", length=500), lambda folder: folder.name),
    (Field("path", length=500), lambda folder: folder.parent.full_name),
    (Field("ishidden", HopType.BOOLEAN), lambda folder: folder.is_hidden),
    (Field("isreadable", HopType.BOOLEAN), lambda folder: folder.is_readable()),
    (Field("iswriteable", HopType.BOOLEAN), lambda folder: folder.is_writable()),
    (Field("lastmodifiedtime", HopType.DATE), lambda folder: folder.modified_ms()),
    (Field("uri"), lambda folder: folder.uri),
    (Field("rooturi"), lambda folder: folder.root_uri),
]


@options
class GetSubfoldersOptions:
    folders: FileList = file_list()
    from_field: bool = tag("foldername_dynamic", default=False, label="Accept foldername from field")
    foldername_field: str = tag(default="", offers=FIELD, when="from_field")
    children_field: str = "childrens"
    rownum: bool = tag(default=False, label="Include rownum in output")
    rownum_field: str = ""
    limit: int = 0

    def datasets(self, given: Given) -> list[Dataset]:
        return [] if self.from_field else self.folders.datasets(given)


class GetSubfolders(PerNameTransform[GetSubfoldersOptions]):
    title = "Get subfolder names"
    category = "Input"
    supports_error_hop = False

    def open(self) -> None:
        self.limit = self.options.limit

    @classmethod
    def name_fields(cls, options: GetSubfoldersOptions, given: Given) -> Sequence[str] | None:
        return [given.resolve(options.foldername_field)] if options.from_field else None

    @classmethod
    def added_fields(cls, options: GetSubfoldersOptions, given: Given) -> Sequence[Field]:
        folders = options.datasets(given)
        details = [*(field for field, _ in _DETAILS), counter_field(given.resolve(options.children_field))]
        numbers = [counter_field(given.resolve(options.rownum_field))] if options.rownum else []
        return [field.read_from(*folders) for field in details] + numbers

    @classmethod
    def describe(cls, options: GetSubfoldersOptions, given: Given) -> Description:
        return replace(super().describe(options, given), reads=options.datasets(given))

    def rows_for(self, texts: Sequence[str]) -> Iterator[Values]:
        for folder in self._subfolders([ListEntry(name=texts[0])] if texts else self.options.folders.entries):
            counters = [len(folder.children())] + [self.row_count + 1] * self.options.rownum
            yield [detail(folder) for _, detail in _DETAILS] + counters

    def _subfolders(self, entries: Sequence[ListEntry]) -> list[Location]:
        found = Found()
        for entry in entries:
            if not self.resolve(entry.name):
                continue
            top = self.locate(entry.name)
            if top.is_folder():
                found.files += (each for each in walk(top) if each.is_folder())
            elif entry.required:
                found.missing.append(top)
        return sorted(found.complete(), key=str)
