import re
from dataclasses import replace

from engine.connectors.files.listing import name_filter, walk
from engine.connectors.files.naming import ensure_folder
from engine.connectors.files.tally import Tally
from engine.connectors.files.transfers import Transfer, TransferOptions, copying
from engine.definitions.options import options, tag
from engine.locations import Location
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result


@options
class CopyFilesOptions(TransferOptions):
    copy_empty_folders: bool = False
    overwrite: bool = tag("overwrite_files", default=False, label="Replace existing files")
    remove_source: bool = tag("remove_source_files", default=False, label="Remove source files")


class CopyFiles(Action[CopyFilesOptions]):
    title = "Copy files"
    category = "File management"

    @classmethod
    def describe(cls, options: CopyFilesOptions, given: Given) -> Description:
        transfers = [
            replace(each, name=_path(each.name), destination=_path(each.destination)) for each in options.transfers
        ]
        return copying(replace(options, transfers=transfers).writes(given))

    def execute(self, result: Result) -> bool:
        tally = Tally(self)
        for transfer in self.options.chosen(result):
            with tally.attempt():
                self._transfer(transfer, result)
        return tally.verdict(result)

    def _transfer(self, transfer: Transfer, result: Result) -> None:
        options = self.options
        source, destination = self.locate(_path(transfer.name)), self.locate(_path(transfer.destination))
        options.prepare(source, destination)
        if not source.is_folder():
            is_target = options.destination_is_a_file and not destination.is_folder()
            self._copy(source, destination if is_target else destination.child(source.name), result)
            return
        wildcard = self.resolve(transfer.wildcard)
        wanted = name_filter(wildcard)
        for each in list(walk(source, options.subfolders, follow_links=not options.remove_source)):
            target = destination.child(each.relative_to(source))
            if not each.is_folder():
                if wanted(each.name):
                    self._copy(each, target, result)
            elif options.subfolders and options.copy_empty_folders and not wildcard:
                target.make_folders()

    def _copy(self, file: Location, target: Location, result: Result) -> None:
        self.raise_if_stopped()
        if target.exists() and not self.options.overwrite:
            self.log.basic(f"{target} exists, so it is left as it is")
            return
        ensure_folder(target.parent, create=True)
        file.copy_to(target)
        if self.options.remove_source:
            file.delete()
        if self.options.add_to_result:
            self.add_result_file(result, target)


def _path(saved: str) -> str:
    """Without what older versions saved in front of each."""
    return re.sub(r"^EMPTY_(SOURCE|DEST)_URL-\d+-", "", saved)
