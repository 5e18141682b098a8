"""What the two XML outputs share: a series of files, which may be zipped."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import IO, Any

from engine.connectors.files.compression import Compression, writing
from engine.connectors.files.naming import OutputFile, claim, ensure_folder
from engine.connectors.files.text import Encoding
from engine.definitions.options import options, tag
from engine.runtime.description import Given, Write
from engine.runtime.transform import Transform
from engine.values.field import Field


@options
class XmlFile(OutputFile):
    rows_per_file: int = tag("splitevery", default=0, label="Split every ... rows")
    zipped: bool = False
    add_to_result: bool = tag("add_to_result_filenames", default=False, label="Add filenames to result")
    wait_for_rows: bool = tag("do_not_open_newfile_init", default=False, label="Do not create file at start")
    omit_nulls: bool = tag("omit_null_values", default=False, label="Omit null values from XML output")
    skip_if_empty: bool = tag("do_not_create_empty_file", default=False, label="Do not create file if no rows")

    def series(self, given: Given, columns: Mapping[str, Field], extension: str = "") -> list[Write]:
        """What `XmlFiles` writes, or with an extension what it writes beside that."""
        return self.writes(given, columns, numbered=self.rows_per_file > 0, extension=extension or "zip" * self.zipped)


class XmlFiles:
    def __init__(self, writer: Transform[Any], file: XmlFile, encoding: str) -> None:
        self._writer, self._file, self._encoding = writer, file, Encoding(encoding or "UTF-8")
        self._closing = ExitStack()
        self._stream: IO[bytes] | None = None
        self._stem = ""
        self._started = 0

    def start(self, *, is_result: bool = True) -> None:
        """Closes the file before."""
        self.close()
        file, self._started = self._file, self._started + 1
        self._stem = file.stem(self._writer) + (f"_{self._started:05}" if file.rows_per_file > 0 else "")
        plain = self._writer.locate(self._stem + file.suffix(self._writer))
        target = self._writer.locate(f"{self._stem}.zip") if file.zipped else plain
        claim(self._writer, target)
        ensure_folder(target.parent, create=False)
        compression = Compression.ZIP if file.zipped else Compression.NONE
        self._stream = self._closing.enter_context(writing(target, compression, entry=plain.name))
        self._stream.write(self._encoding.mark)
        if file.add_to_result and is_result:
            self._writer.add_result_file(target, f"File was written by an {self._writer.title} transform")

    def write(self, utf8: bytes) -> None:
        assert self._stream
        self._stream.write(self._encoding.from_utf8(utf8))

    def write_beside(self, extension: str, text: str) -> None:
        """Another file, named like the current one."""
        target = self._writer.locate(f"{self._stem}.{extension}")
        with target.open("wb") as stream:
            stream.write(self._encoding.mark + self._encoding.encode(text))
        if self._file.add_to_result:
            self._writer.add_result_file(target)

    def close(self) -> None:
        self._closing.close()
