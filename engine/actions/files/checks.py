"""The actions that only look at files and folders."""

import time

from engine.connectors.files.listing import files_in, is_locked, name_filter
from engine.connectors.files.selection import Selection, SelectionOptions, existing
from engine.definitions.options import PATH, options, tag
from engine.errors import HopError
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.participant import OptionsT
from engine.runtime.result import Result


class Check(Action[OptionsT]):
    """Looking for a file does not count as reading it."""

    only_asks = True

    @classmethod
    def describe(cls, options: OptionsT, given: Given) -> Description:
        return Description()


@options
class FileExistsOptions:
    filename: str = tag(default="", refers_to=PATH)


class FileExists(Check[FileExistsOptions]):
    title = "File exists"
    category = "Conditions"

    def execute(self, result: Result) -> bool:
        file = self.locate(self.options.filename)
        if not (is_there := file.is_readable()):
            self.log.detailed(f"{file} does not exist")
            result.reason = f"{file} does not exist"
        return is_there


@options
class Expected(Selection):
    exclusion: str = tag("exclude_filemask", default="", label="Exclude wildcard")
    subfolders: bool = tag("include_subfolders", default=False, label="Include subfolders")


@options
class FilesExistOptions:
    expected: list[Expected] = tag("fields/field", factory=list, label="Files/Folders")


class FilesExist(Check[FilesExistOptions]):
    title = "Checks if files exist"
    category = "Conditions"

    def execute(self, result: Result) -> bool:
        missing = [str(self.locate(each.name)) for each in self.options.expected if not self._is_there(each)]
        if missing:
            result.reason = f"nothing was found at {', '.join(missing)}"
        return not missing

    def _is_there(self, expected: Expected) -> bool:
        location = self.locate(expected.name)
        wildcard, exclusion = self.resolve(expected.wildcard), self.resolve(expected.exclusion)
        if location.is_folder() and (wildcard or exclusion):
            return any(files_in(location, name_filter(wildcard, exclusion), subfolders=expected.subfolders))
        return location.is_readable()


@options
class FolderIsEmptyOptions:
    folder: str = tag("foldername", default="", refers_to=PATH)
    subfolders: bool = tag("include_subfolders", default=False, label="Include subfolders")
    specify_wildcard: bool = tag(default=False, label="Limit search to")
    wildcard: str = ""


class FolderIsEmpty(Check[FolderIsEmptyOptions]):
    title = "Check if a folder is empty"
    category = "Conditions"

    def execute(self, result: Result) -> bool:
        folder = existing(self.locate(self.options.folder))
        if not folder.is_folder():
            raise HopError(f"{folder} is not a folder")
        wanted = name_filter(self.resolve(self.options.wildcard) if self.options.specify_wildcard else "")
        return not any(files_in(folder, wanted, subfolders=self.options.subfolders))


class FilesLocked(Check[SelectionOptions]):
    title = "Check if files are locked"
    category = "Conditions"

    def execute(self, result: Result) -> bool:
        for selection in self.options.chosen(result):
            if selection.name and self.locate(selection.name).exists():
                for file in filter(is_locked, selection.files(self, subfolders=self.options.subfolders)):
                    raise HopError(f"{file} is locked")
        return True


@options
class WaitForFileOptions:
    filename: str = tag(default="", refers_to=PATH)
    timeout: str = tag("maximum_timeout", "maximumTimeout", default="", label="Maximum timeout")
    interval: str = tag("check_cycle_time", "checkCycleTime", default="", label="Check cycle time")
    success_on_timeout: bool = tag("success_on_timeout", "successOnTimeout", default=False)
    wait_until_steady: bool = tag("file_size_check", "fileSizeCheck", default=False, label="File size check")
    add_to_result: bool = tag("add_filename_result", default=False)


class WaitForFile(Check[WaitForFileOptions]):
    title = "Wait for file"
    category = "File management"

    def execute(self, result: Result) -> bool:
        timeout = self.number(self.options.timeout, "The maximum timeout", blank=0)
        interval = self.number(self.options.interval, "The check cycle time", blank=0)
        interval = interval if interval > 0 else 60
        deadline = time.monotonic() + timeout if timeout > 0 else float("inf")
        while not (file := self.locate(self.options.filename).afresh()).exists():
            if time.monotonic() >= deadline:
                result.reason = f"{file} did not appear within {timeout} seconds"
                self.log.basic(result.reason)
                return self.options.success_on_timeout
            self.sleep(min(interval, deadline - time.monotonic()))
        size = None
        while self.options.wait_until_steady and size != (size := file.size()):
            self.sleep(interval)
        if self.options.add_to_result and not file.is_folder():
            self.add_result_file(result, file)
        return True
