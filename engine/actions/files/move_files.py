from dataclasses import replace
from enum import Enum

from engine.connectors.files.listing import name_filter, walk
from engine.connectors.files.naming import ensure_folder, time_stamp, unique_name
from engine.connectors.files.tally import Condition, Tally
from engine.connectors.files.transfers import Stamp, Transfer, TransferOptions, arrived, copying
from engine.definitions.options import MASK, PATH, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result

_UNIQUE_MASK = "ddMMyyyy_HHmmssSSS"


class IfExists(Enum):
    NOTHING = "do_nothing"
    OVERWRITE = "overwrite_file"
    UNIQUE_NAME = "unique_name"
    DELETE_SOURCE = "delete_file"
    MOVE_ASIDE = "move_file"
    FAIL = "fail"


@options
class AsideStamp(Stamp):
    with_date: bool = tag("add_moved_date", default=False, label="Add date")
    with_time: bool = tag("add_moved_time", default=False, label="Add time")
    with_own_format: bool = tag("SpecifyMoveFormat", default=False, label="Specify format")
    own_format: str = tag("moved_date_time_format", default="", refers_to=MASK, label="Date format")
    before_extension: bool = tag("AddMovedDateBeforeExtension", default=False, label="Add date before extension")


@options
class MoveFilesOptions(TransferOptions):
    move_empty_folders: bool = False
    flatten: bool = tag("DoNotKeepFolderStructure", default=False, label="Do not keep folder structure")
    stamp: Stamp = tag(".", factory=Stamp)
    if_exists: IfExists = tag("iffileexists", default=IfExists.NOTHING, label="If destination file exists")
    aside_folder: str = tag("destinationFolder", default="", refers_to=PATH, label="Move to folder")
    create_aside_folder: bool = tag("create_move_to_folder", default=False, label="Create folder")
    aside_stamp: AsideStamp = tag(".", factory=AsideStamp, label="Name in the move to folder")
    if_exists_aside: IfExists = tag(
        "ifmovedfileexists", default=IfExists.NOTHING, label="If file exists in that folder"
    )
    simulate: bool = False
    success_condition: Condition = Condition.NO_ERRORS
    limit: str = tag("nr_errors_less_than", default="", label="Nr errors lesser than")

    shown_first = ("transfers", "subfolders", "destination_is_a_file", "create_destination_folder", "if_exists")


class MoveFiles(Action[MoveFilesOptions]):
    title = "Move files"
    category = "File management"

    @classmethod
    def describe(cls, options: MoveFilesOptions, given: Given) -> Description:
        writes = [] if options.simulate else options.writes(given, options.stamp)
        if options.if_exists is IfExists.MOVE_ASIDE:
            writes += [
                replace(each, dataset=options.aside_stamp.marking(arrived(given, options.aside_folder, each.dataset)))
                for each in writes
            ]
        return copying(writes)

    def execute(self, result: Result) -> bool:
        options = self.options
        if options.if_exists is IfExists.MOVE_ASIDE:
            ensure_folder(self.locate(options.aside_folder), create=options.create_aside_folder)
        self._result, self._tally = result, Tally(self, options.success_condition, options.limit)
        for transfer in self._tally.while_hopeful(options.chosen(result)):
            with self._tally.attempt():
                self._transfer(transfer)
        result.lines.written = self._tally.done
        return self._tally.verdict(result)

    def _transfer(self, transfer: Transfer) -> None:
        options = self.options
        source, destination = self.locate(transfer.name), self.locate(transfer.destination)
        options.prepare(source, destination)
        if source.is_folder():
            self._move_contents(source, destination, self.resolve(transfer.wildcard))
        else:
            is_target = options.destination_is_a_file and not destination.is_folder()
            self._move(source, self._stamped(destination if is_target else destination.child(source.name)))

    def _move_contents(self, source: Location, destination: Location, wildcard: str) -> None:
        options, wanted = self.options, name_filter(wildcard)
        moves_folders = options.subfolders and options.move_empty_folders and not wildcard and not options.simulate
        contents = list(walk(source, options.subfolders, follow_links=False))
        # Files first, then folders from the inside out.
        folders = [each for each in reversed(contents) if each.is_folder()]
        files = [each for each in contents if wanted(each.name) and not each.is_folder()]
        for each in self._tally.while_hopeful(files + folders * moves_folders):
            target = destination.child(each.name if options.flatten else each.relative_to(source))
            with self._tally.attempt():
                if not each.is_folder():
                    self._move(each, self._stamped(target))
                elif not target.exists() and not each.children():
                    target.make_folders()
                    each.delete()
                    self._tally.done += 1

    def _stamped(self, target: Location) -> Location:
        return target.parent.child(self.options.stamp.added_to(target.name))

    def _move(self, file: Location, target: Location) -> None:
        options = self.options
        if file.is_same(target):
            return
        choice, stamp, before_extension = options.if_exists, "", options.aside_stamp.before_extension
        if choice is IfExists.MOVE_ASIDE and target.exists():
            target = self.locate(options.aside_folder).child(options.aside_stamp.added_to(target.name))
            choice, stamp, before_extension = options.if_exists_aside, "_", False
        choice = choice if target.exists() else IfExists.OVERWRITE
        if choice is IfExists.NOTHING:
            return
        if choice is IfExists.UNIQUE_NAME:
            target = unique_name(target, stamp + time_stamp(_UNIQUE_MASK), before_extension=before_extension)
        elif choice in (IfExists.FAIL, IfExists.MOVE_ASIDE) or target.is_folder():
            raise HopError(f"{file} cannot be moved: {target} exists")
        if options.simulate:
            self.log.basic(f"Simulation: {file} is left where it is")
        elif choice is IfExists.DELETE_SOURCE:
            file.delete()
        else:
            ensure_folder(target.parent, create=True)
            file.move_to(target)
        if options.add_to_result and choice is not IfExists.DELETE_SOURCE:
            self.add_result_file(self._result, target)
        self._tally.done += 1
