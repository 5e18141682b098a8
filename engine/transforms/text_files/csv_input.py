import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import IO

import polars as pl

from engine.definitions.field_options import FieldOptions
from engine.definitions.options import PATH, options, tag
from engine.errors import HopError, RowError
from engine.files.details import with_constant, with_row_numbers
from engine.files.schema import SCHEMA, schema_fields
from engine.files.text import utf8_chunks
from engine.runtime.read_ahead import read_ahead
from engine.runtime.transform import Transform
from engine.transforms.text_files.blocks import Blocks, LineError
from engine.transforms.text_files.csv_records import CsvRecords
from engine.transforms.text_files.field_errors import FieldErrors
from engine.transforms.text_files.shares import Share, ShareReader, shares_of
from engine.transforms.text_files.splitting import Splitter
from engine.values import settings
from engine.values.batch import Batch
from engine.values.convert import convert
from engine.values.encodings import codec
from engine.values.field import Field, Layout
from engine.values.text import trim
from engine.values.types import HopType


@options
class CsvInputOptions:
    filename: str = tag(default="", refers_to=PATH)
    filename_field: str = ""
    include_filename: bool = False
    rownum_field: str = ""
    header: bool = False
    separator: str = ","
    enclosure: str = '"'
    lazy_conversion: bool = False
    add_filename_result: bool = False
    parallel: bool = False
    encoding: str = ""
    newline_possible: bool = False
    schema: str = tag("schemaDefinition", "schema_definition", default="", refers_to=SCHEMA)
    use_schema: bool = tag("ignoreFields", "ignore_fields", default=False)
    fields: list[FieldOptions] = tag("fields/field", factory=list)


class CsvInput(Transform[CsvInputOptions]):
    title = "CSV file input"
    supports_error_hop = True

    def open(self) -> None:
        options = self.options
        self._encoding = self.resolve(options.encoding)
        codec(self._encoding)
        declared = schema_fields(self, options.schema) if options.use_schema else options.fields
        self._layout = Layout(self._field(each) for each in declared)
        if not declared:
            raise HopError("No fields are declared")
        if not self.resolve(options.separator):
            raise HopError("No separator is set")
        self._splitter = Splitter(len(declared), self.resolve(options.separator), self.resolve(options.enclosure))
        if not self.copy.incoming:
            self.locate(options.filename)

    def _field(self, declared: FieldOptions) -> Field:
        field = declared.to_field().but(encoding=self._encoding, csv_mask=declared.format)
        if field.type in (HopType.NONE, HopType.STRING):
            return field.but(type=HopType.STRING)
        return field.but(read_as=field) if self.options.lazy_conversion else field

    def run(self) -> None:
        self.emit(self._with_extras(Batch.nulls(self._layout, 0), "", 1))
        for name, share in self._shares():
            if self.options.add_filename_result:
                self.add_result_file(share.file, "File was read by a CSV file input transform")
            try:
                self._read(name, share)
            except LineError as error:
                part = f" from byte {share.start}" if share.start else ""
                raise HopError(f"{share.file}{part}, {error}") from None

    def _shares(self) -> Iterator[tuple[str, Share]]:
        """What this copy reads of each file, and the file's name as it was given."""
        names = [self.resolve(self.options.filename)]
        if self.copy.incoming:
            field = self.resolve(self.options.filename_field)
            names = [name or "" for batch in self.input for name in batch.text(field)]
        files = [self.locate(name) for name in names]
        copies = len(self.pipeline.copies_of(self.name))
        if self.options.parallel and copies > 1:
            for share in shares_of(files, self.copy.number, copies, self._encoding):
                yield names[files.index(share.file)], share
        else:
            yield from zip(names, map(Share, files), strict=True)

    def _read(self, name: str, share: Share) -> None:
        self.counters.input += share.start == 0 and self.options.header
        row_number = 1
        with share.file.open("rb") as file, ThreadPoolExecutor(1) as beside:
            for frame in read_ahead(self._texts(file, share), beside):
                errors = FieldErrors()
                columns = [self._column(text, field, errors) for text, field in zip(frame, self._layout, strict=True)]
                batch = self._with_extras(Batch.from_columns(self._layout, columns), name, row_number)
                self.counters.input += len(batch)
                self._deliver(batch, errors, share, row_number)
                row_number += len(batch)

    def _texts(self, file: IO[bytes], share: Share) -> Iterator[pl.DataFrame]:
        stream = file if share.end is None else io.BufferedReader(ShareReader(file, share.start, share.end))
        blocks = Blocks(utf8_chunks(stream, self._encoding, len(self._layout)))
        records = CsvRecords(blocks, self._splitter, bare_newlines=self.options.newline_possible)
        at_start = share.start == 0
        return records.frames(self._layout.names, at_start=at_start, header=at_start and self.options.header)

    def _column(self, text: pl.Series, field: Field, errors: FieldErrors) -> pl.Series:
        if field.type is HopType.STRING:
            if settings.current().empty_differs_from_null:
                return trim(text.fill_null(""), field.trim)
            return trim(text.set(empty, None) if (empty := text == "").any() else text, field.trim)
        if field.read_as:
            return text
        return errors.convert(text, partial(convert, source=field.but(type=HopType.STRING), target=field.type))

    def _with_extras(self, batch: Batch, file_name: str, first_row: int) -> Batch:
        if self.options.include_filename and self.options.filename_field:
            batch = with_constant(batch, Field(self.options.filename_field), file_name)
        if self.options.rownum_field:
            batch = with_row_numbers(batch, self.options.rownum_field, first_row)
        return batch

    def _deliver(self, batch: Batch, errors: FieldErrors, share: Share, first_row: int) -> None:
        if not errors.by_row:
            self.emit(batch)
        elif self.has_error_hop:
            self.reject(batch, {position: _combined(causes) for position, causes in errors.by_row.items()})
            self.emit(batch.filter(errors.good_rows(len(batch))))
        else:
            first = min(errors.by_row)
            self.emit(batch.slice(0, first))
            raise HopError(f"{share.file}, row {first_row + first}: {errors.by_row[first][0]}")


def _combined(causes: list[RowError]) -> RowError:
    fields = ", ".join(cause.field for cause in causes)
    return RowError(", ".join(map(str, causes)), field=fields, code="CSVINPUT001", count=len(causes))
