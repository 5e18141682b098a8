"""The actions that work on the result's list of files."""

from collections.abc import Callable

from engine.connectors.files.listing import matching, name_filter
from engine.connectors.files.naming import ensure_folder
from engine.connectors.files.selection import SelectionOptions, existing
from engine.connectors.files.tally import Condition, Tally
from engine.connectors.files.transfers import Operation, Stamp
from engine.definitions.options import PATH, options, tag
from engine.locations import Location
from engine.runtime.action import Action
from engine.runtime.description import Description, Given, Write
from engine.runtime.result import Result


@options
class AddResultFilesOptions(SelectionOptions):
    clear_first: bool = tag("delete_all_before", default=False, label="Clear result filenames")


class AddResultFiles(Action[AddResultFilesOptions]):
    title = "Add filenames to result"
    category = "File management"

    @classmethod
    def describe(cls, options: AddResultFilesOptions, given: Given) -> Description:
        return Description()

    def execute(self, result: Result) -> bool:
        if self.options.clear_first:
            result.files.clear()
        tally = Tally(self)
        for selection in self.options.chosen(result):
            with tally.attempt():
                for file in selection.files(self, subfolders=self.options.subfolders):
                    self.add_result_file(result, file)
        return tally.verdict(result)


@options
class ResultFilter:
    specify_wildcard: bool = tag(default=False, label="Limit action to")
    wildcard: str = ""
    exclusion: str = tag("wildcardexclude", default="", label="Exclude wildcard")

    def matcher(self, resolve: Callable[[str], str]) -> Callable[[str], bool]:
        if not self.specify_wildcard:
            return name_filter("")
        return name_filter(resolve(self.wildcard), resolve(self.exclusion))


class ForgetResultFiles(Action[ResultFilter]):
    title = "Delete filenames from result"
    category = "File management"

    @classmethod
    def describe(cls, options: ResultFilter, given: Given) -> Description:
        return Description()

    def execute(self, result: Result) -> bool:
        wanted = self.options.matcher(self.resolve)
        for uri, file in list(result.files.items()):
            if wanted(file.location.name) and (not self.options.specify_wildcard or file.location.exists()):
                del result.files[uri]
        return True


@options
class ProcessResultFilesOptions(ResultFilter):
    operation: Operation = tag("action", default=Operation.COPY, label="Action")
    folder: str = tag("destination_folder", default="", refers_to=PATH, label="Destination folder")
    create_folder: bool = tag("CreateDestinationFolder", default=False)
    overwrite: bool = tag("OverwriteFile", default=False, label="Replace existing file")
    stamp: Stamp = tag(".", factory=Stamp)
    forget_source: bool = tag("RemovedSourceFilename", default=False, label="Remove source filenames from result")
    add_destination: bool = tag("AddDestinationFilename", default=False, label="Add destination filename to result")
    success_condition: Condition = Condition.NO_ERRORS
    limit: str = tag("nr_errors_less_than", default="", label="Nr errors lesser than")


class ProcessResultFiles(Action[ProcessResultFilesOptions]):
    title = "Process result filenames"
    category = "File management"

    @classmethod
    def describe(cls, options: ProcessResultFilesOptions, given: Given) -> Description:
        if options.operation is Operation.DELETE:
            return Description()
        wildcard = (options.specify_wildcard and options.wildcard) or ".*"
        return Description(writes=[Write(options.stamp.marking(matching(given, options.folder, wildcard)))])

    def execute(self, result: Result) -> bool:
        options = self.options
        if options.operation is not Operation.DELETE:
            ensure_folder(self.locate(options.folder), create=options.create_folder)
        tally, wanted = Tally(self, options.success_condition, options.limit), options.matcher(self.resolve)
        for file in tally.while_hopeful([each.location for each in result.files.values()]):
            with tally.attempt():
                if wanted(existing(file).name):
                    tally.done += self._process(file, result)
        result.lines.written = tally.done
        return tally.verdict(result)

    def _process(self, file: Location, result: Result) -> bool:
        """Whether anything was done."""
        options = self.options
        if options.operation is Operation.DELETE:
            file.delete()
            del result.files[file.uri]
            return True
        target = self.locate(options.folder).child(options.stamp.added_to(file.name))
        if target.exists() and not options.overwrite:
            return False
        (file.copy_to if options.operation is Operation.COPY else file.move_to)(target)
        if options.forget_source:
            del result.files[file.uri]
        if options.add_destination:
            self.add_result_file(result, target)
        return True
