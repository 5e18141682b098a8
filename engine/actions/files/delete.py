"""The actions that delete files and folders."""

from engine.connectors.files.listing import walk
from engine.connectors.files.selection import SelectionOptions
from engine.connectors.files.tally import Condition, Tally
from engine.definitions.options import PATH, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.participant import OptionsT
from engine.runtime.result import Result


class Deletion(Action[OptionsT]):
    """Deleting a file does not count as writing it."""

    @classmethod
    def describe(cls, options: OptionsT, given: Given) -> Description:
        return Description()


@options
class DeleteFileOptions:
    filename: str = tag(default="", refers_to=PATH)
    fail_if_missing: bool = tag("fail_if_file_not_exists", default=False, label="Fail if file doesn't exist")


class DeleteFile(Deletion[DeleteFileOptions]):
    title = "Delete file"
    category = "File management"

    def execute(self, result: Result) -> bool:
        file = self.locate(self.options.filename).resolved()
        if file.exists():
            file.delete()
        elif self.options.fail_if_missing:
            self.log.error(f"The file {file} does not exist")
            return False
        return True


class DeleteFiles(Deletion[SelectionOptions]):
    title = "Delete files"
    category = "File management"

    def execute(self, result: Result) -> bool:
        if self.options.from_rows and any(len(batch.layout) < 2 for batch in result.rows if len(batch)):
            raise HopError("The result rows need two fields: a file or folder, and a wildcard")
        tally = Tally(self)
        for selection in self.options.chosen(result):
            with tally.attempt():
                if self.resolve(selection.name).strip() and _below_root(self.locate(selection.name)).exists():
                    for file in selection.files(self, subfolders=self.options.subfolders):
                        file.delete()
        return tally.verdict(result)


@options
class DeleteFoldersOptions(SelectionOptions):
    success_condition: Condition = Condition.NO_ERRORS
    limit: str = tag("limit_folders", default="")


class DeleteFolders(Deletion[DeleteFoldersOptions]):
    title = "Delete folders"
    category = "File management"

    def execute(self, result: Result) -> bool:
        tally = Tally(self, self.options.success_condition, self.options.limit)
        for selection in tally.while_hopeful(self.options.chosen(result)):
            if not self.resolve(selection.name):
                self.log.error("A folder name is empty")
                continue
            with tally.attempt():
                _delete_folder(_below_root(self.locate(selection.name)))
                tally.done += 1
        result.lines.deleted = tally.done
        return tally.verdict(result)


def _delete_folder(folder: Location) -> None:
    if not folder.exists():
        return
    if not folder.is_folder():
        raise HopError(f"{folder} is not a folder")
    contents = [] if folder.is_link() else list(walk(folder, follow_links=False))
    for each in reversed([folder, *contents]):
        each.delete()


def _below_root(location: Location) -> Location:
    # "${FOLDER}/" is this, when the variable is empty.
    if location.local_path and location.parent == location:
        raise HopError("Nothing is deleted from the root folder. Is a variable in the name empty?")
    return location.resolved()
