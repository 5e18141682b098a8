"""The small files in which a reader reports missing files and the numbers of bad lines."""

from collections.abc import Iterable
from typing import Any

from engine.connectors.files.naming import time_stamp
from engine.definitions.options import PATH, options, tag
from engine.locations import Location
from engine.runtime.transform import Transform


@options
class ErrorOptions:
    ignored: bool = tag("error_ignored", default=False, label="Ignore errors")
    skip_lines: bool = tag("error_line_skipped", default=False, label="Skip error lines")
    missing_files_folder: str = tag(
        "error_line_files_destination_directory", default="", refers_to=PATH, label="Error files directory"
    )
    missing_files_extension: str = tag("error_line_files_extension", default="error", label="Error files extension")
    line_numbers_folder: str = tag(
        "line_number_files_destination_directory",
        default="",
        refers_to=PATH,
        label="Failing line numbers files directory",
    )
    line_numbers_extension: str = tag("line_number_files_extension", default="line")


class ErrorFiles:
    def __init__(self, reader: Transform[Any], options: ErrorOptions) -> None:
        self._reader, self._options = reader, options
        self._stamp = time_stamp("ddMMyyyy-HHmmss")

    def missing(self, file: Location) -> None:
        text = "This file was not accessible\n" if file.exists() else "This file does not exist\n"
        self._append(self._options.missing_files_folder, file, self._options.missing_files_extension, text)

    def bad_lines(self, file: Location, numbers: Iterable[int]) -> None:
        text = "".join(f"{number}\n" for number in numbers)
        self._append(self._options.line_numbers_folder, file, self._options.line_numbers_extension, text)

    def _append(self, folder: str, about: Location, extension: str, text: str) -> None:
        if folder and text and not self._reader.context.preview:
            report = self._reader.locate(folder).child(".".join(filter(None, (about.name, self._stamp, extension))))
            with report.open("ab") as stream:
                stream.write(text.encode())
            self._reader.add_result_file(report)
