"""The actions that compare two files or two folders."""

from engine.connectors.files.listing import existing_file, matching, name_filter, walk
from engine.connectors.files.selection import existing
from engine.connectors.files.text import CHUNK_BYTES
from engine.definitions.options import PATH, options, tag
from engine.locations import Location
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result


@options
class CompareFilesOptions:
    first: str = tag("filename1", default="", refers_to=PATH, label="File name 1")
    second: str = tag("filename2", default="", refers_to=PATH, label="File name 2")
    add_to_result: bool = tag("add_filename_result", default=False)


class CompareFiles(Action[CompareFilesOptions]):
    title = "File compare"
    category = "File management"
    only_asks = True

    @classmethod
    def describe(cls, options: CompareFilesOptions, given: Given) -> Description:
        return Description(reads=[given.file(options.first), given.file(options.second)])

    def execute(self, result: Result) -> bool:
        first, second = (existing_file(self.locate(name)) for name in (self.options.first, self.options.second))
        if self.options.add_to_result:
            self.add_result_file(result, first)
            self.add_result_file(result, second)
        result.reason = f"{first} and {second} differ"
        return _same_content(first, second)


@options
class CompareFoldersOptions:
    first: str = tag("filename1", default="", refers_to=PATH, label="File/Folder name 1")
    second: str = tag("filename2", default="", refers_to=PATH, label="File/Folder name 2")
    subfolders: bool = tag("include_subfolders", default=False, label="Include subfolders")
    # "all", "only_files", "only_folders", or "specify" for the wildcard.
    compared: str = tag("compareonly", default="all", label="Compare")
    wildcard: str = ""
    compare_size: bool = tag("compare_filesize", default=False)
    compare_content: bool = tag("compare_filecontent", default=False)


class CompareFolders(Action[CompareFoldersOptions]):
    title = "Compare folders"
    category = "File management"
    only_asks = True

    @classmethod
    def describe(cls, options: CompareFoldersOptions, given: Given) -> Description:
        wildcard = options.wildcard if options.compared == "specify" else ""
        return Description(reads=[matching(given, name, wildcard) for name in (options.first, options.second)])

    def execute(self, result: Result) -> bool:
        first, second = (existing(self.locate(name)) for name in (self.options.first, self.options.second))
        result.reason = f"{first} and {second} differ"
        if not (first.is_folder() and second.is_folder()):
            return first.kind == second.kind and _same_content(first, second)
        ours, theirs = self._contents(first), self._contents(second)
        for path in sorted(ours.keys() | theirs.keys()):
            self.raise_if_stopped()
            if path not in ours or path not in theirs or not self._are_alike(ours[path], theirs[path]):
                result.reason += f" in {path}"
                return False
        return True

    def _contents(self, folder: Location) -> dict[str, Location]:
        compared = self.options.compared
        wanted = name_filter(self.resolve(self.options.wildcard) if compared == "specify" else "")
        unwanted_kind = {"only_files": "folder", "only_folders": "file"}.get(compared)
        contents = walk(folder, self.options.subfolders)
        return {each.relative_to(folder): each for each in contents if wanted(each.name) and each.kind != unwanted_kind}

    def _are_alike(self, first: Location, second: Location) -> bool:
        if first.is_folder() or second.is_folder():
            return first.kind == second.kind
        if self.options.compare_size and first.size() != second.size():
            return False
        return not self.options.compare_content or _same_content(first, second)


def _same_content(first: Location, second: Location) -> bool:
    with first.open("rb") as ours, second.open("rb") as theirs:
        while (chunk := ours.read(CHUNK_BYTES)) == theirs.read(CHUNK_BYTES):
            if not chunk:
                return True
    return False
