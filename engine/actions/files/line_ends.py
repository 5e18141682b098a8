from collections.abc import Iterator

from engine.connectors.files.listing import files_in, name_filter
from engine.connectors.files.selection import Selection, existing, row_texts
from engine.connectors.files.tally import Condition, Tally
from engine.connectors.files.text import CHUNK_BYTES
from engine.connectors.files.transfers import copying
from engine.definitions.options import options, tag
from engine.locations import Location
from engine.runtime.action import Action
from engine.runtime.description import Description, Given, Write
from engine.runtime.result import Result


@options
class Conversion(Selection):
    # "dostounix", "unixtodos" or "guess"
    direction: str = tag("ConversionType", default="guess", label="Conversion")


@options
class ConvertLineEndsOptions:
    conversions: list[Conversion] = tag("fields/field", factory=list, label="Files/Folders")
    from_rows: bool = tag("arg_from_previous", default=False, label="Copy previous results to args")
    subfolders: bool = tag("include_subfolders", default=False, label="Include subfolders")
    success_condition: Condition = Condition.NO_ERRORS
    limit: str = tag("nr_errors_less_than", default="", label="Nr files")
    added_to_result: str = tag("resultfilenames", default="all_filenames", label="Add filenames")


class ConvertLineEnds(Action[ConvertLineEndsOptions]):
    title = "Convert file between Windows and Unix"
    category = "File management"

    @classmethod
    def describe(cls, options: ConvertLineEndsOptions, given: Given) -> Description:
        files = [] if options.from_rows else [each.dataset(given) for each in options.conversions if each.name]
        return copying([Write(each, origins=[each]) for each in files])

    def execute(self, result: Result) -> bool:
        options = self.options
        tally = Tally(self, options.success_condition, options.limit)
        from_rows = (Conversion(name=name, wildcard=mask, direction=way) for name, mask, way in row_texts(result, 3))
        for conversion in tally.while_hopeful(from_rows if options.from_rows else options.conversions):
            with tally.attempt():
                for file in tally.while_hopeful(self._files(conversion)):
                    outcome = "only_error_filenames"
                    with tally.attempt():
                        _convert(file, conversion.direction.lower())
                        tally.done += 1
                        outcome = "only_processed_filenames"
                    if options.added_to_result in ("all_filenames", outcome):
                        self.add_result_file(result, file)
        result.lines.written, result.lines.rejected = tally.done, tally.errors
        if succeeded := tally.verdict(result):
            result.errors = 0
        return succeeded

    def _files(self, conversion: Conversion) -> list[Location]:
        source = existing(self.locate(conversion.name))
        if not source.is_folder():
            return [source]
        # In this action, Hop matches the wildcard with the whole URI.
        wanted = name_filter(self.resolve(conversion.wildcard))
        return [each for each in files_in(source, bool, subfolders=self.options.subfolders) if wanted(each.uri)]


def _convert(file: Location, direction: str) -> None:
    if direction in ("dostounix", "unixtodos"):
        to_unix = direction == "dostounix"
    else:
        to_unix = all(chunk.count(b"\r") == chunk.count(b"\r\n") == chunk.count(b"\n") for chunk in _chunks(file))
    with file.replacing() as converted:
        for chunk in _chunks(file):
            unix = chunk.replace(b"\r\n", b"\n")
            converted.write(unix if to_unix else unix.replace(b"\n", b"\r\n"))


def _chunks(file: Location) -> Iterator[bytes]:
    """None of them ends between a CR and its LF."""
    with file.open("rb") as stream:
        while chunk := stream.read(CHUNK_BYTES):
            yield chunk + stream.readline(CHUNK_BYTES) if chunk.endswith(b"\r") else chunk
