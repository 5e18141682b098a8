from enum import Enum

from lxml import etree

from engine.connectors.files.selection import SelectionOptions
from engine.definitions.options import options, tag
from engine.errors import HopError, describe
from engine.formats.xml.parsing import SAFE, reporting_faults
from engine.locations import Location
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result


class Condition(Enum):
    NO_ERRORS = "success_if_no_errors"
    FEW_BAD = "success_if_bad_formed_files_less"
    ENOUGH_GOOD = "success_when_at_least"


class ResultFiles(Enum):
    ALL = "all_filenames"
    GOOD = "only_well_formed_filenames"
    BAD = "only_bad_formed_filenames"


@options
class WellFormedOptions(SelectionOptions):
    condition: Condition = tag("success_condition", default=Condition.NO_ERRORS, label="Success condition")
    limit: str = tag("nr_errors_less_than", default="", label="Nr files")
    result_files: ResultFiles = tag("resultfilenames", default=ResultFiles.ALL, label="Add filenames")


class WellFormed(Action[WellFormedOptions]):
    title = "Check if XML file is well formed"
    category = "XML"

    @classmethod
    def describe(cls, options: WellFormedOptions, given: Given) -> Description:
        return Description(reads=options.datasets(given))

    def execute(self, result: Result) -> bool:
        options = self.options
        good = bad = missing = 0
        for selection in options.chosen(result):
            try:
                files = selection.files_by_name_or_uri(self, subfolders=options.subfolders)
            except (HopError, OSError) as error:
                self.log.error(describe(error))
                files, missing = [], missing + 1
            for file in files:
                is_good = self._is_well_formed(file)
                good, bad = good + is_good, bad + (not is_good)
                if options.result_files is not (ResultFiles.BAD if is_good else ResultFiles.GOOD):
                    self.add_result_file(result, file)
        if options.condition is Condition.NO_ERRORS:
            succeeds = not (bad or missing)
        else:
            limit = self.number(options.limit, "The limit", blank=10)
            succeeds = bad < limit if options.condition is Condition.FEW_BAD else good >= limit
        result.lines.written, result.lines.rejected = good, bad
        result.errors = 0 if succeeds else bad + missing
        return succeeds

    def _is_well_formed(self, file: Location) -> bool:
        self.raise_if_stopped()
        try:
            with file.open("rb") as stream, reporting_faults(file):
                for _, element in etree.iterparse(stream, **SAFE):
                    element.clear()
                    while element.getprevious() is not None and element.getparent() is not None:
                        del element.getparent()[0]
        except (HopError, OSError) as error:
            self.log.error(describe(error))
            return False
        return True
