import operator
import os
import shutil
import zipfile
from enum import Enum
from pathlib import PurePosixPath

from engine.actions.files.zip_files import Afterwards
from engine.connectors.files.listing import matching, name_filter
from engine.connectors.files.naming import ensure_folder, stamped, time_stamp, unique_name
from engine.connectors.files.selection import Selection, existing, row_texts
from engine.connectors.files.tally import Condition, Tally
from engine.connectors.files.transfers import UNIQUE_MASK, Stamp
from engine.definitions.options import PATH, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.locations.archives import entry_modified_ms, open_entry, reading_zip
from engine.runtime.action import Action
from engine.runtime.description import Description, Given, Write
from engine.runtime.result import Result


class IfExists(Enum):
    """Older versions saved the name, newer ones the number."""

    SKIP = "0"
    OVERWRITE = "1"
    UNIQ = "2"
    FAIL = "3"
    OVERWRITE_DIFF_SIZE = "4"
    OVERWRITE_EQUAL_SIZE = "5"
    OVERWRITE_ZIP_BIG = "6"
    OVERWRITE_ZIP_BIG_EQUAL = "7"
    OVERWRITE_ZIP_BIG_SMALL = "8"
    OVERWRITE_ZIP_BIG_SMALL_EQUAL = "9"


# How the entry's size must compare with the existing file's.
_SIZE_RULES = {
    IfExists.OVERWRITE_DIFF_SIZE: operator.ne,
    IfExists.OVERWRITE_EQUAL_SIZE: operator.eq,
    IfExists.OVERWRITE_ZIP_BIG: operator.gt,
    IfExists.OVERWRITE_ZIP_BIG_EQUAL: operator.ge,
    IfExists.OVERWRITE_ZIP_BIG_SMALL: operator.lt,
    IfExists.OVERWRITE_ZIP_BIG_SMALL_EQUAL: operator.le,
}


@options
class UnzipFilesOptions:
    source: str = tag("zipfilename", default="", refers_to=PATH, label="Zip file name")
    source_wildcard: str = tag("wildcardSource", default="")
    from_rows: bool = tag("isfromprevious", default=False, label="Get args from previous")
    wildcard: str = tag(default="", label="Include wildcard")
    exclusion: str = tag("wildcardexclude", default="", label="Exclude wildcard")
    folder: str = tag("targetdirectory", default="", refers_to=PATH, label="Target directory")
    create_folder: bool = tag("createfolder", default=False)
    folder_per_archive: bool = tag("rootzip", default=False, label="Use zipfile name as root directory")
    stamp: Stamp = tag(".", factory=Stamp)
    stamp_with_entry_time: bool = tag("addOriginalTimestamp", default=False, label="Add original timestamp")
    keep_entry_time: bool = tag("setOriginalModificationDate", default=False, label="Set modification date to original")
    if_exists: IfExists = tag("iffileexists", default=IfExists.SKIP)
    afterwards: Afterwards = tag("afterunzip", default=Afterwards.NOTHING, label="After extraction")
    move_to: str = tag("movetodirectory", default="", refers_to=PATH)
    create_move_to: bool = tag("create_move_to_directory", default=False, label="Create move to folder")
    add_to_result: bool = tag("addfiletoresult", default=False)
    success_condition: Condition = Condition.NO_ERRORS
    limit: str = tag("nr_limit", default="")

    shown_first = ("source", "source_wildcard", "folder", "create_folder", "if_exists", "afterwards")


class UnzipFiles(Action[UnzipFilesOptions]):
    title = "Unzip file"
    category = "File management"

    @classmethod
    def describe(cls, options: UnzipFilesOptions, given: Given) -> Description:
        archives = [] if options.from_rows else [matching(given, options.source, options.source_wildcard)]
        folder = f"{options.folder}/*" if options.folder_per_archive else options.folder
        entries = options.stamp.marking(matching(given, folder, options.wildcard or ".*"), before_extension=True)
        moved = options.afterwards.writes(given, archives, options.move_to)
        return Description(reads=archives, writes=[Write(entries), *moved])

    def execute(self, result: Result) -> bool:
        options = self.options
        sources = list(row_texts(result, 2)) if options.from_rows else [(options.source, options.source_wildcard)]
        if not sources:
            raise HopError("There are no result rows to name the zip files")
        if not options.from_rows:
            existing(self.locate(options.source))
        ensure_folder(self.locate(options.folder), create=options.create_folder)
        move_to = self.locate(options.move_to) if options.afterwards is Afterwards.MOVE else None
        if move_to:
            ensure_folder(move_to, create=options.create_move_to)
        tally = Tally(self, options.success_condition, options.limit)
        for source in tally.while_hopeful(Selection(name=name, wildcard=wildcard) for name, wildcard in sources):
            with tally.attempt():
                for archive in tally.while_hopeful(source.files_by_name_or_uri(self, subfolders=False)):
                    with tally.attempt():
                        if self._unzip(archive, result, tally):
                            options.afterwards.apply(archive, move_to)
                            tally.done += 1
        result.lines.written = tally.done
        return tally.verdict(result)

    def _unzip(self, archive: Location, result: Result, tally: Tally) -> bool:
        """Whether no entry failed."""
        folder, errors_before = self.locate(self.options.folder), tally.errors
        if self.options.folder_per_archive:
            folder = folder.child(archive.name.removesuffix(f".{archive.extension}"))
        with reading_zip(archive) as opened:
            # Every name is checked before anything is written.
            targets = [(entry, _target_within(folder, entry.filename)) for entry in opened.infolist()]
            for entry, target in tally.while_hopeful(targets):
                with tally.attempt():
                    ensure_folder(target if entry.is_dir() else target.parent, create=True)
                    if not entry.is_dir() and self._is_wanted(target.name, f"zip:{archive.uri}!/{entry.filename}"):
                        self._extract(opened, entry, target, result)
        return tally.errors == errors_before

    def _is_wanted(self, *names: str) -> bool:
        wanted = name_filter(self.resolve(self.options.wildcard))
        allowed = name_filter("", self.resolve(self.options.exclusion))
        return any(map(wanted, names)) and all(map(allowed, names))

    def _extract(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, target: Location, result: Result) -> None:
        options, modified = self.options, entry_modified_ms(entry)
        stamp = options.stamp.text(modified if options.stamp_with_entry_time else 0)
        target = target.parent.child(stamped(target.name, stamp))
        choice = options.if_exists if target.exists() else IfExists.OVERWRITE
        if choice is IfExists.FAIL:
            raise HopError(f"{target} exists already")
        if choice is IfExists.SKIP or choice in _SIZE_RULES and not _SIZE_RULES[choice](entry.file_size, target.size()):
            return
        if choice is IfExists.UNIQ:
            target = unique_name(target, time_stamp(UNIQUE_MASK))
        with open_entry(archive, entry) as content, target.replacing() as stream:
            shutil.copyfileobj(content, stream)
        if options.keep_entry_time and target.local_path:
            os.utime(target.local_path, (modified / 1000, modified / 1000))
        if options.add_to_result:
            self.add_result_file(result, target)


def _target_within(folder: Location, entry_name: str) -> Location:
    path = PurePosixPath(entry_name.replace("\\", "/").lstrip("/"))
    target = folder.child(str(path))
    top, inner = folder.local_path, target.local_path
    if ".." in path.parts or (top and inner and not inner.resolve().is_relative_to(top.resolve())):
        raise HopError(f"The zip entry '{entry_name}' would end up outside {folder}")
    return target
