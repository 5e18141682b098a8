"""What JSON output and Enhanced JSON output share: where the documents go."""

import shutil
import tempfile
from typing import Any

from engine.connectors.files.naming import OutputFile, claim, ensure_folder
from engine.connectors.files.text import Encoding
from engine.definitions.options import ENCODING, MASK, PATH, options, tag
from engine.formats.json.escapes import escaped_for
from engine.locations import Location
from engine.runtime.transform import Transform
from engine.values.sizes import BATCH_BYTES


@options
class JsonFile(OutputFile):
    name: str = tag("fileName", "file/name", default="", refers_to=PATH, label="Filename")
    extension: str = tag("extension", "file/extention", "file/extension", default="")
    with_date: bool = tag("dateInFilename", "file/add_date", default=False, label="Include date in filename")
    with_time: bool = tag("timeInFilename", "file/add_time", default=False, label="Include time in filename")
    with_own_format: bool = tag("specifyingFormat", default=False, label="Specify date time format")
    date_time_format: str = tag("dateTimeFormat", default="", refers_to=MASK)
    with_copy: bool = tag(
        "transformNrInFilename", "file/split", default=False, label="Include transform nr in filename"
    )
    with_partition: bool = tag(
        "partNrInFilename", "file/haspartno", default=False, label="Include partition nr in filename"
    )
    append: bool = tag("fileAppended", "file/append", default=False)
    create_folder: bool = tag(
        "createParentFolder", "file/create_parent_folder", default=False, label="Create parent folder"
    )
    wait_for_rows: bool = tag(
        "doNotOpenNewFileInit", "file/doNotOpenNewFileInit", default=False, label="Do not create file at start"
    )
    encoding: str = tag(default="UTF-8", offers=ENCODING)
    add_to_result: bool = tag("addToResult", default=False, label="Add file to result filenames")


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
