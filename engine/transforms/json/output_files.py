"""What JSON output and Enhanced JSON output share: where the documents go."""

from enum import Enum
from typing import Any

from engine.definitions.options import MASK, PATH, options, tag
from engine.files.naming import OutputFile, claim, ensure_folder
from engine.files.text import Encoding
from engine.locations import Location
from engine.runtime.transform import Transform


class Operation(Enum):
    VALUE = "outputvalue"
    FILE = "writetofile"
    BOTH = "both"


@options
class JsonFile(OutputFile):
    name: str = tag("fileName", "file/name", default="", refers_to=PATH)
    extension: str = tag("extension", "file/extention", "file/extension", default="")
    with_date: bool = tag("dateInFilename", "file/add_date", default=False)
    with_time: bool = tag("timeInFilename", "file/add_time", default=False)
    with_own_format: bool = tag("specifyingFormat", default=False)
    date_time_format: str = tag("dateTimeFormat", default="", refers_to=MASK)
    with_copy: bool = tag("transformNrInFilename", "file/split", default=False)
    with_partition: bool = tag("partNrInFilename", "file/haspartno", default=False)
    append: bool = tag("fileAppended", "file/append", default=False)
    create_folder: bool = tag("createParentFolder", "file/create_parent_folder", default=False)
    wait_for_rows: bool = tag("doNotOpenNewFileInit", "file/doNotOpenNewFileInit", default=False)
    encoding: str = "UTF-8"
    add_to_result: bool = tag("addToResult", default=False)


class JsonFiles:
    """Writes each document to the next file of a series, or to the only one."""

    def __init__(self, writer: Transform[Any], file: JsonFile, *, numbered: bool) -> None:
        self._writer, self._file, self._numbered = writer, file, numbered
        self._encoding = Encoding(writer.resolve(file.encoding))
        self._written = 0
        self._first = self._next_file()
        if not file.wait_for_rows:
            self._store(self._first, b"")

    def write(self, document: str) -> None:
        target = self._next_file() if self._written else self._first
        if not self._file.append:
            claim(self._writer, target)
        self._store(target, self._encoding.mark + self._encoding.encode(document))
        self._written += 1

    def _next_file(self) -> Location:
        split = self._written if self._numbered else None
        return self._writer.locate(self._file.stem(self._writer, split=split) + self._file.suffix(self._writer))

    def _store(self, target: Location, content: bytes) -> None:
        ensure_folder(target.parent, create=self._file.create_folder)
        with target.open("ab" if self._file.append else "wb") as stream:
            stream.write(content)
        if self._file.add_to_result:
            self._writer.add_result_file(target, f"File was written by a {self._writer.title} transform")
