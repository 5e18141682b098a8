from enum import Enum

from engine.connectors.files.listing import files_in, matching, name_filter
from engine.connectors.files.naming import ensure_folder, stamped, time_stamp, unique_name
from engine.connectors.files.selection import existing, row_texts
from engine.connectors.files.transfers import UNIQUE_MASK, Stamp, arrived
from engine.connectors.files.zipping import SoleCopies, entry_names, write_zip
from engine.definitions.options import PATH, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.action import Action
from engine.runtime.description import Description, Given, Write
from engine.runtime.result import Result
from engine.values.datasets import Dataset

# None, default, best and fastest.
_LEVELS = {0: 0, 1: 6, 2: 9, 3: 1}


class Afterwards(Enum):
    NOTHING = "0"
    DELETE = "1"
    MOVE = "2"

    def apply(self, file: Location, folder: Location | None) -> None:
        if self is Afterwards.DELETE:
            file.delete()
        elif self is Afterwards.MOVE and folder:
            file.move_to(folder.child(file.name))

    def writes(self, given: Given, sources: list[Dataset], folder: str) -> list[Write]:
        return [Write(arrived(given, folder, *sources), origins=sources)] if self is Afterwards.MOVE else []


class IfZipExists(Enum):
    UNIQUE_NAME = "0"
    APPEND = "1"
    NOTHING = "2"
    FAIL = "3"
    # What Hop saves while no choice is made.
    REPLACE = "-1"


@options
class ZipFilesOptions:
    source: str = tag("sourcedirectory", default="", refers_to=PATH, label="Source directory/file")
    wildcard: str = tag(default="", label="Include wildcard")
    exclusion: str = tag("wildcardexclude", default="", label="Exclude wildcard")
    subfolders: bool = tag("include_subfolders", default=False, label="Include subfolders")
    from_rows: bool = tag("isfromprevious", default=False, label="Get arguments from previous")
    path_depth: str = tag("stored_source_path_depth", default="1", label="Stored source path depth")
    archive: str = tag("zipfilename", default="", refers_to=PATH, label="Zip file name")
    stamp: Stamp = tag(".", factory=Stamp)
    create_parent_folder: bool = tag("createparentfolder", default=False)
    if_exists: IfZipExists = tag("ifzipfileexists", default=IfZipExists.NOTHING)
    compression: int = tag("compressionrate", default=1)
    afterwards: Afterwards = tag("afterzip", default=Afterwards.NOTHING, label="After zipping")
    move_to: str = tag("movetodirectory", default="", refers_to=PATH)
    create_move_to: bool = tag("createMoveToDirectory", default=False, label="Create folder")
    add_to_result: bool = tag("addfiletoresult", default=False)

    shown_first = ("source", "wildcard", "subfolders", "archive", "if_exists", "afterwards")


class ZipFiles(Action[ZipFilesOptions]):
    title = "Zip file"
    category = "File management"

    @classmethod
    def describe(cls, options: ZipFilesOptions, given: Given) -> Description:
        sources = [] if options.from_rows else [matching(given, options.source, options.wildcard)]
        archives = (
            [] if options.from_rows else [options.stamp.marking(given.file(options.archive), before_extension=True)]
        )
        moved = options.afterwards.writes(given, sources, options.move_to)
        return Description(reads=sources, writes=[*map(Write, archives), *moved])

    def execute(self, result: Result) -> bool:
        options = self.options
        self._move_to = self.locate(options.move_to) if options.afterwards is Afterwards.MOVE else None
        self._sole_copies = SoleCopies()
        if self._move_to:
            ensure_folder(self._move_to, create=options.create_move_to)
        if options.from_rows:
            for source, wildcard, exclusion, name in row_texts(result, 4):
                if source and name:
                    self._zip(self.locate(source), wildcard, exclusion, self.locate(name), result)
                else:
                    self.log.error("A result row is passed over, since it lacks the source or the zip file's name")
        else:
            archive = self.locate(options.archive)
            archive = archive.parent.child(stamped(archive.name, options.stamp.text()))
            patterns = self.resolve(options.wildcard), self.resolve(options.exclusion)
            self._zip(self.locate(options.source), *patterns, archive, result)
        return True

    def _zip(self, source: Location, wildcard: str, exclusion: str, archive: Location, result: Result) -> None:
        options = self.options
        existing(source)
        ensure_folder(archive.parent, create=options.create_parent_folder)
        choice = options.if_exists if archive.exists() else IfZipExists.REPLACE
        if choice is IfZipExists.FAIL:
            raise HopError(f"The zip file {archive} exists already")
        if choice is not IfZipExists.NOTHING:
            files = self._entries(source, wildcard, exclusion)
            files = {name: file for name, file in files.items() if not file.is_same(archive)}
            if choice is IfZipExists.UNIQUE_NAME:
                archive = unique_name(archive, f"_{time_stamp(UNIQUE_MASK)}")
            elif choice is IfZipExists.APPEND and (taken := entry_names(archive) & files.keys()):
                raise HopError(f"The zip file {archive} holds {min(taken)} already")
            self._write(archive, files, append=choice is IfZipExists.APPEND)
        if options.add_to_result:
            self.add_result_file(result, archive)

    def _write(self, archive: Location, files: dict[str, Location], *, append: bool) -> None:
        options = self.options
        self._sole_copies.check(archive, files, append=append)
        write_zip(archive, files, append=append, level=_LEVELS.get(options.compression, 6))
        for file in files.values():
            options.afterwards.apply(file, self._move_to)
        if options.afterwards is Afterwards.DELETE:
            self._sole_copies.add(archive, files)

    def _entries(self, source: Location, wildcard: str, exclusion: str) -> dict[str, Location]:
        if not source.is_folder():
            # The dialog's choices read like "2 : project/work/file".
            digits = self.resolve(self.options.path_depth).strip().partition(" ")[0]
            depth = int(digits) if self.options.from_rows and digits.isdecimal() else 1
            return {"/".join(str(source).split("/")[-depth:]): source}
        subfolders = self.options.subfolders
        files = list(files_in(source, name_filter(wildcard, exclusion), subfolders=subfolders))
        if subfolders:
            files = [file for file in files if name_filter("", exclusion)(str(file))]
        # Without subfolders, Hop writes an empty zip file if the folder has files but none of them match.
        if not files and (subfolders or not any(files_in(source, bool, subfolders=False))):
            raise HopError(f"There are no files to zip in {source}")
        return {file.relative_to(source): file for file in files}
