"""What JSON output and Enhanced JSON output share: where the documents go."""

import json
import shutil
import tempfile
from contextlib import suppress
from enum import Enum
from typing import Any

from engine.connectors.files.naming import OutputFile, claim, ensure_folder
from engine.connectors.files.text import Encoding
from engine.definitions.options import MASK, PATH, options, tag
from engine.locations import Location
from engine.runtime.transform import Transform
from engine.values.sizes import BATCH_BYTES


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
    """Writes each document to the next file of a series, or to the only one, once it is complete."""

    def __init__(self, writer: Transform[Any], file: JsonFile, *, numbered: bool) -> None:
        self._writer, self._file, self._numbered = writer, file, numbered
        self._encoding = Encoding(writer.resolve(file.encoding))
        self._written = 0
        self._first = self._next_file()
        self._document = tempfile.SpooledTemporaryFile(BATCH_BYTES)  # noqa: SIM115
        if not file.wait_for_rows:
            self._store(self._first)

    def write(self, part: str) -> None:
        if not self._document.tell():
            self._document.write(self._encoding.mark)
        self._document.write(self._encoding.encode(escaped_for(part, self._encoding.codec)))

    def end_document(self) -> None:
        target = self._next_file() if self._written else self._first
        if not self._file.append:
            claim(self._writer, target)
        self._store(target)
        self._written += 1

    def close(self) -> None:
        self._document.close()

    def _next_file(self) -> Location:
        split = self._written if self._numbered else None
        return self._writer.locate(self._file.stem(self._writer, split=split) + self._file.suffix(self._writer))

    def _store(self, target: Location) -> None:
        ensure_folder(target.parent, create=self._file.create_folder)
        self._document.seek(0)
        with target.open("ab" if self._file.append else "wb") as stream:
            shutil.copyfileobj(self._document, stream)
        self._document.seek(0)
        self._document.truncate()
        if self._file.add_to_result:
            self._writer.add_result_file(target, f"File was written by a {self._writer.title} transform")


def escaped_for(json_text: str, codec: str = "utf-8") -> str:
    """With an escape for each character that the codec lacks, or gives back as another."""
    with suppress(UnicodeEncodeError):
        if json_text.isascii() or json_text.encode(codec).decode(codec) == json_text:
            return json_text
    lacking = (each for each in set(json_text) if each.encode(codec, "ignore").decode(codec) != each)
    return json_text.translate({ord(each): json.dumps(each)[1:-1] for each in lacking})
