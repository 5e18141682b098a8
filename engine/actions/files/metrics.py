from collections.abc import Iterable, Iterator
from decimal import Decimal, InvalidOperation
from enum import Enum

from engine.connectors.files.listing import name_filter
from engine.connectors.files.selection import Selection
from engine.connectors.files.tally import Tally
from engine.definitions.options import is_yes, options, tag
from engine.errors import HopError
from engine.kernels.comparisons import ORDER_TESTS
from engine.locations import Location
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result


class Source(Enum):
    LISTED = "files"
    RESULT_FILES = "filenamesresult"
    RESULT_ROWS = "previousresult"


class Scale(Enum):
    BYTES = "bytes"
    KILOBYTES = "kbytes"
    MEGABYTES = "mbytes"
    GIGABYTES = "gbytes"


@options
class Measured(Selection):
    subfolders: bool = tag("include_subFolders", default=False, label="Include subfolders")


@options
class FileMetricsOptions:
    source: Source = tag("source_files", default=Source.LISTED, label="Source files")
    listed: list[Measured] = tag("fields/field", factory=list, label="Files/Folders")
    result_wildcard: str = tag("result_filenames_wildcard", default="")
    name_field: str = tag("Result_field_file", default="", label="File result field")
    wildcard_field: str = tag("Result_field_wildcard", default="")
    subfolders_field: str = tag("Result_field_includesubfolders", default="")
    metric: str = tag("evaluation_type", default="size", label="Evaluate", offers=("size", "count"))
    scale: Scale = Scale.BYTES
    comparison: str = tag(
        "successnumbercondition", default="greater", label="Success when", offers=(*ORDER_TESTS, "between")
    )
    value: str = tag("comparevalue", default="")
    minimum: str = tag("minvalue", default="")
    maximum: str = tag("maxvalue", default="")


class FileMetrics(Action[FileMetricsOptions]):
    title = "Evaluate files metrics"
    category = "Conditions"
    only_asks = True

    @classmethod
    def describe(cls, options: FileMetricsOptions, given: Given) -> Description:
        return Description()

    @classmethod
    def refusals(cls, options: FileMetricsOptions) -> Iterable[str]:
        if options.comparison not in (*ORDER_TESTS, "between"):
            yield f"the success condition '{options.comparison}'"

    def execute(self, result: Result) -> bool:
        options, tally = self.options, Tally(self)
        files = self._files(result, tally)
        counts = options.metric == "count"
        total = len(files) if counts else sum(file.size() for file in files)
        unit = 1 if counts else 1024 ** list(Scale).index(options.scale)
        result.errors, result.reason = tally.errors, f"there are {total} {'files' if counts else 'bytes'}"
        if options.comparison == "between":
            return self._bound(options.minimum) * unit <= total <= self._bound(options.maximum) * unit
        return bool(ORDER_TESTS[options.comparison](total, self._bound(options.value) * unit))

    def _bound(self, text: str) -> Decimal:
        try:
            return Decimal(self.resolve(text))
        except InvalidOperation:
            raise HopError(f"The value to compare with should be a number, not '{self.resolve(text)}'") from None

    def _files(self, result: Result, tally: Tally) -> list[Location]:
        options = self.options
        if options.source is Source.RESULT_FILES:
            wanted = name_filter(self.resolve(options.result_wildcard))
            locations = (file.location for file in result.files.values())
            return [each for each in locations if wanted(each.name) and each.exists()]
        if options.source is Source.LISTED and not options.listed:
            raise HopError("No files are listed")
        files = []
        for measured in options.listed if options.source is Source.LISTED else self._from_rows(result):
            with tally.attempt():
                files += measured.files(self, subfolders=measured.subfolders)
        return files

    def _from_rows(self, result: Result) -> Iterator[Measured]:
        options = self.options
        names = [self.resolve(name) for name in (options.name_field, options.wildcard_field, options.subfolders_field)]
        if not names[0]:
            raise HopError("The field that holds the file name is not set")
        for batch in result.rows:
            columns = [batch.text(name).fill_null("") if name else [""] * len(batch) for name in names]
            for name, wildcard, subfolders in zip(*columns, strict=True):
                yield Measured(name=name, wildcard=wildcard, subfolders=is_yes(subfolders))
