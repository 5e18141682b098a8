"""Serialize to file, and De-serialize from file."""

import io
from contextlib import ExitStack
from itertools import islice
from typing import IO, cast

from engine.connectors.files.compression import Compression, reading, writing
from engine.connectors.files.naming import ensure_folder
from engine.definitions.options import PATH, options, tag
from engine.errors import HopError
from engine.formats.cube import CubeReader, layout_bytes, rows_bytes
from engine.runtime.description import Description, Given, Write
from engine.runtime.transform import BatchTransform, Transform
from engine.values.batch import Batch
from engine.values.field import Layout, OpenLayout
from engine.values.sizes import batched, row_size
from engine.values.types import HopType, Row, column_of


@options
class CubeInputOptions:
    file: str = tag("file/name", default="", refers_to=PATH, label="Filename")
    limit: str = ""
    add_to_result: bool = tag("addfilenameresult", default=False)


class CubeInput(Transform[CubeInputOptions]):
    title = "De-serialize from file"
    category = "Input"

    @classmethod
    def describe(cls, options: CubeInputOptions, given: Given) -> Description:
        file = given.file(options.file)
        return Description(OpenLayout(datasets=[file]), reads=[file])

    def run(self) -> None:
        file = self.locate(self.options.file)
        limit = self.number(self.options.limit, "The limit", blank=0)
        with reading(file, Compression.GZIP) as stream:
            if self.options.add_to_result:
                self.add_result_file(file)
            try:
                reader = CubeReader(io.BufferedReader(cast(io.RawIOBase, stream)))
                rows = islice(reader.rows(), limit if limit > 0 else None)
                self.emit(_batch(reader.layout, []))
                for some in batched(rows, row_size):
                    self.counters.input += len(some)
                    self.emit(_batch(reader.layout, some))
            except (EOFError, ValueError, ArithmeticError):
                raise HopError(f"{file} is cut short, or was not written by Serialize to file") from None


@options
class CubeOutputOptions:
    file: str = tag("file/name", default="", refers_to=PATH, label="Filename")
    create_folder: bool = tag("file/filename_create_parent_folders", default=False)
    add_to_result: bool = tag("file/add_to_result_filenames", default=False)
    only_with_rows: bool = tag("file/do_not_open_newfile_init", default=False, label="Do not create file at start")


class CubeOutput(BatchTransform[CubeOutputOptions]):
    title = "Serialize to file"
    category = "Output"
    side_effect = "writes to a file"

    @classmethod
    def describe(cls, options: CubeOutputOptions, given: Given) -> Description:
        layout = given.input
        return Description(layout, writes=[Write.of(given.file(options.file), layout)])

    def open(self) -> None:
        self._files = ExitStack()
        self._stream: IO[bytes] | None = None
        self._file = self.locate(self.options.file)
        if self.execution.shared.setdefault((CubeOutput, self._file), self) is not self:
            raise HopError(f"Several transforms or copies would overwrite each other in {self._file}")

    def process(self, batch: Batch) -> Batch:
        if len(batch) or not self.options.only_with_rows:
            for position in batch.layout.keeping_digits:
                batch.as_doubles(position)
            rows = rows_bytes(batch.layout, batch.rows())
            (self._stream or self._start(batch.layout)).write(rows)
            self.counters.output += len(batch)
        return batch

    def finish(self) -> None:
        self._files.close()

    def close(self) -> None:
        self._files.close()

    def _start(self, layout: Layout) -> IO[bytes]:
        ensure_folder(self._file.parent, create=self.options.create_folder)
        self._stream = self._files.enter_context(writing(self._file, Compression.GZIP))
        self._stream.write(layout_bytes(layout))
        if self.options.add_to_result:
            self.add_result_file(self._file)
        return self._stream


def _batch(layout: Layout, rows: list[Row]) -> Batch:
    kinds = [HopType.STRING if field.read_as else field.type for field in layout]
    columns = [column_of((row[position] for row in rows), kind) for position, kind in enumerate(kinds)]
    return Batch.from_columns(layout, columns, len(rows))
