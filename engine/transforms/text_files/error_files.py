"""The small files in which Text file input reports missing files and the numbers of bad lines."""

from collections.abc import Iterable
from typing import Any

from engine.connectors.files.naming import time_stamp
from engine.locations import Location
from engine.runtime.transform import Transform
from engine.transforms.text_files.input_options import ErrorOptions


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
        if folder and text:
            report = self._reader.locate(folder).child(".".join(filter(None, (about.name, self._stamp, extension))))
            with report.open("ab") as stream:
                stream.write(text.encode())
            self._reader.add_result_file(report)
