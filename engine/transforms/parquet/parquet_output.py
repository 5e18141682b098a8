from collections.abc import Callable, Iterator
from contextlib import ExitStack
from enum import Enum
from typing import Any

import polars as pl

from engine.connectors.files.naming import claim, ensure_folder, time_stamp
from engine.definitions.options import COLUMN, FIELD, MASK, PATH, options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.description import Description, Given, Write
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.compare import is_null
from engine.values.field import Field, Layout
from engine.values.moments import now_ms, wide
from engine.values.rowwise import only
from engine.values.types import HopType

# Rows are gathered up to this size, and then written as one row group.
_BYTES_IN_MEMORY = 32 << 20
_PAGE_BYTES = 1 << 20


class Codec(Enum):
    """The value is what it adds to a file's name."""

    UNCOMPRESSED = ""
    SNAPPY = ".snappy"
    GZIP = ".gz"
    BROTLI = ".br"
    ZSTD = ".zstd"
    LZ4_RAW = ".lz4raw"
    LZ4 = ".lz4hadoop"
    LZO = ".lzo"


@options
class WrittenField:
    source: str = tag("source_field", default="", label="Source field", offers=FIELD)
    name: str = tag("target_field", default="", label="Target field", offers=COLUMN)


@options
class ParquetOutputOptions:
    base_name: str = tag("filename_base", default="", refers_to=PATH, label="Base file name")
    extension: str = tag("filename_ext", default="")
    with_date: bool = tag("filename_include_date", default=False, label="Include date")
    with_time: bool = tag("filename_include_time", default=False, label="Include time")
    with_own_format: bool = tag("filename_include_datetime", default=False, label="Include date-time format")
    date_time_format: str = tag("filename_datetime_format", default="yyyyMMdd-HHmmss", refers_to=MASK)
    with_copy: bool = tag("filename_include_copy", default=False, label="Include transform copy number")
    with_split: bool = tag("filename_include_split", default=False, label="Split into parts and include number")
    rows_per_file: str = tag("filename_split_size", default="1000000", label="Split size")
    create_folder: bool = tag("filename_create_parent_folders", default=False, label="Create parent folders")
    codec_before_extension: bool = tag(
        "filename_compression_before_extension", default=False, label="Include compression codec before extension"
    )
    codec: Codec = tag(
        "compression_codec",
        default=Codec.UNCOMPRESSED,
        write=lambda codec, node: node.set(".", codec.name),
        label="Compression codec",
    )
    fields: list[WrittenField] = tag("fields/field", factory=list)

    shown_first = ("base_name", "extension", "codec", "fields")

    def suffix(self, resolve: Callable[[str], str]) -> str:
        extension = f".{resolve(self.extension) or 'parquet'}"
        return self.codec.value + extension if self.codec_before_extension else extension + self.codec.value

    def columns(self, layout: Layout) -> dict[str, Field]:
        """The field that fills each column of the file."""
        fields = self.fields or [WrittenField(source=name) for name in layout.names]
        columns = {each.name or each.source: layout[each.source] for each in fields}
        if len(columns) < len(fields):
            raise HopError("Two fields have the same target name")
        return columns


class ParquetOutput(BatchTransform[ParquetOutputOptions]):
    title = "Parquet file output"
    category = "Output"
    side_effect = "writes to a file"

    @classmethod
    def refusals(cls, options: ParquetOutputOptions) -> Iterator[str]:
        if options.codec in (Codec.LZO, Codec.LZ4):
            yield f"{options.codec.name} compression"

    @classmethod
    def describe(cls, options: ParquetOutputOptions, given: Given) -> Description:
        layout, base = given.input, given.text(options.base_name)
        columns = options.columns(layout)
        is_stamped = options.with_date or options.with_time or options.with_own_format
        name = base + "-*" * (is_stamped or options.with_copy or options.with_split) + options.suffix(given.text)
        return Description(layout, writes=[Write(given.file(name), columns)] if base else [])

    def open(self) -> None:
        options = self.options
        self._most_rows = self.number(options.rows_per_file, "The split size", blank=0) if options.with_split else 0
        self._started_at = now_ms()
        self._open_file = ExitStack()
        self._writer: Any = None
        self._files_started = self._rows_in_file = self._bytes_gathered = 0
        self._frames: list[pl.DataFrame] = []

    def run(self) -> None:
        # A failure leaves no half file behind.
        with self._open_file:
            super().run()

    def process(self, batch: Batch) -> Batch:
        rest, row_bytes = self._stored(batch), batch.size / max(len(batch), 1)
        while rest.height:
            self._writer = self._writer or self._start_file(rest, row_bytes)
            part = rest.head(self._most_rows - self._rows_in_file) if self._most_rows > 0 else rest
            rest = rest.slice(part.height)
            self._frames.append(part)
            self._rows_in_file += part.height
            self._bytes_gathered += int(part.height * row_bytes)
            if self._rows_in_file == self._most_rows:
                self.finish()
            elif len(self._frames) > 1000 or self._bytes_gathered > _BYTES_IN_MEMORY:
                self._write_group()
        self.counters.output += len(batch)
        return batch

    def finish(self) -> None:
        self._write_group()
        self._open_file.close()
        self._writer, self._rows_in_file = None, 0

    def _start_file(self, frame: pl.DataFrame, row_bytes: float) -> Any:
        from pyarrow.parquet import ParquetWriter

        codec = self.options.codec
        writer = ParquetWriter(
            self._open_file.enter_context(self._next_file().replacing()),
            frame.clear().to_arrow().schema,
            compression="none" if codec is Codec.UNCOMPRESSED else codec.name.removesuffix("_RAW"),
            store_schema=False,
            # A page can end only after this many rows.
            write_batch_size=min(max(int(_PAGE_BYTES // max(row_bytes, 1)), 1), 1024),
        )
        return self._open_file.enter_context(writer)

    def _write_group(self) -> None:
        if self._frames:
            self._writer.write_table(pl.concat(self._frames).to_arrow())
        self._frames, self._bytes_gathered = [], 0

    def _next_file(self) -> Location:
        options = self.options
        self._files_started += 1
        masks = ["yyyyMMdd"] * options.with_date + ["HHmmss"] * options.with_time
        masks += [self.resolve(options.date_time_format)] * options.with_own_format
        parts = [self.resolve(options.base_name), *(time_stamp(mask, self._started_at) for mask in masks)]
        if not parts[0]:
            raise HopError("No file name is set")
        parts += [f"{self.copy.number:02}"] * options.with_copy + [f"{self._files_started:04}"] * options.with_split
        file = self.locate("-".join(parts) + options.suffix(self.resolve))
        claim(self, file)
        ensure_folder(file.parent, create=options.create_folder)
        return file

    def _stored(self, batch: Batch) -> pl.DataFrame:
        columns = self.options.columns(batch.layout)
        return pl.DataFrame({column: _stored_column(batch, field.name) for column, field in columns.items()})


def _stored_column(batch: Batch, name: str) -> pl.Series:
    field, column = batch.layout[name], batch.column(name)
    if field.keeps_digits:
        return batch.as_doubles(name)
    if field.type is HopType.DATE:
        return column.cast(pl.Datetime("ms", "UTC"))
    if field.type is HopType.TIMESTAMP:
        return (column // wide(1000)).cast(pl.Int64).cast(pl.Datetime("us", "UTC"))
    return only(batch.text(name), ~is_null(column, field)) if column.dtype == pl.String else column
