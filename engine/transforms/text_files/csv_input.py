import io
from collections.abc import Iterator
from functools import partial
from typing import IO

import polars as pl

from engine.connectors.files.details import counter_field, with_extras
from engine.connectors.files.listing import ListEntry
from engine.connectors.files.schema import SCHEMA, schema_fields
from engine.connectors.files.text import marked_codec, utf8_chunks
from engine.definitions.field_options import FieldOptions
from engine.definitions.options import ENCODING, FIELD, INPUT, options, tag
from engine.errors import HopError, RowError
from engine.formats.delimited.blocks import Blocks, LineError
from engine.formats.delimited.csv_records import FAULT, CsvRecords
from engine.formats.delimited.field_errors import FieldErrors, in_pieces
from engine.formats.delimited.record_ends import RecordEnds
from engine.formats.delimited.shares import Divider, Share, ShareReader
from engine.formats.delimited.splitting import Splitter
from engine.formats.samples import SEPARATORS, delimited_rows, fields_in, sample_file
from engine.kernels.read_ahead import read_ahead
from engine.kernels.threads import second_thread
from engine.runtime.description import Description, Given, Surroundings
from engine.runtime.transform import Transform
from engine.values import settings
from engine.values.batch import Batch
from engine.values.convert import convert
from engine.values.encodings import codec
from engine.values.field import Field, Layout, OpenLayout
from engine.values.text import trim
from engine.values.types import HopType


def _sampled_fields(options: "CsvInputOptions", given: Given) -> list[Field]:
    file = sample_file(given, [ListEntry(name=options.filename)])
    splitter = Splitter(0, given.resolve(options.separator), given.resolve(options.enclosure))
    return fields_in(delimited_rows(file, given.resolve(options.encoding), splitter), options.header)


@options
class CsvInputOptions:
    filename: str = tag(default="", refers_to=INPUT)
    filename_field: str = tag(default="", offers=FIELD)
    include_filename: bool = tag(default=False, label="Include the filename in the output")
    rownum_field: str = tag(default="", label="Row number field name")
    header: bool = tag(default=False, label="Header row present", new=True)
    separator: str = tag(default=",", label="Delimiter", offers=SEPARATORS)
    enclosure: str = '"'
    lazy_conversion: bool = False
    add_filename_result: bool = tag(default=False, label="Add filename to result")
    parallel: bool = tag(default=False, label="Running in parallel")
    encoding: str = tag(default="", label="File encoding", offers=ENCODING)
    newline_possible: bool = tag(default=False, label="New line possible in fields")
    schema: str = tag("schemaDefinition", "schema_definition", default="", refers_to=SCHEMA, label="Schema definition")
    use_schema: bool = tag("ignoreFields", "ignore_fields", default=False, label="Ignore manual fields")
    fields: list[FieldOptions] = tag("fields/field", factory=list, suggest=_sampled_fields)

    shown_first = ("filename", "separator", "enclosure", "encoding", "header", "fields")

    def read_fields(self, around: Surroundings, encoding: str) -> Layout:
        declared = schema_fields(around, self.schema) if self.use_schema else self.fields
        return Layout(self._field(each, encoding) for each in declared)

    def _field(self, declared: FieldOptions, encoding: str) -> Field:
        field = declared.to_field().but(encoding=encoding, csv_mask=declared.format)
        if field.type in (HopType.NONE, HopType.STRING):
            return field.but(type=HopType.STRING)
        return field.but(read_as=field) if self.lazy_conversion else field

    def extra_fields(self) -> dict[str, Field]:
        name = Field(self.filename_field if self.include_filename else "")
        extras = {"file": name, "row": counter_field(self.rownum_field)}
        return {role: field for role, field in extras.items() if field.name}


class CsvInput(Transform[CsvInputOptions]):
    title = "CSV file input"
    category = "Input"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: CsvInputOptions, given: Given) -> Description:
        uses = [given.input[given.resolve(options.filename_field)]] if given.inputs else []
        files = [given.file(options.filename)] if given.text(options.filename) and not uses else []
        read = Layout(each.read_from(*files) for each in options.read_fields(given, given.text(options.encoding)))
        # Only a template has no fields, and it is given some before it runs.
        output = (read or OpenLayout(datasets=files)).plus(*options.extra_fields().values())
        return Description(output, rejected=output, uses=uses, reads=files)

    def open(self) -> None:
        options = self.options
        self._encoding = self.resolve(options.encoding)
        codec(self._encoding)
        self._layout, self._extras = options.read_fields(self, self._encoding), options.extra_fields()
        if not self._layout:
            raise HopError("No fields are declared")
        if not self.resolve(options.separator):
            raise HopError("No separator is set")
        separator, enclosure = self.resolve(options.separator), self.resolve(options.enclosure)
        keeps_empty = settings.current().empty_differs_from_null
        self._splitter = Splitter(len(self._layout), separator, enclosure, keeps_empty=keeps_empty)
        if not self.copy.incoming:
            self.locate(options.filename)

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
        if self.options.parallel and copies > 1 and self._each_copy_gets_every_name(copies):
            divider = Divider(self._splitter, self._encoding, self.options.newline_possible)
            for share in divider.shares_of(files, self.copy.number, copies):
                yield names[files.index(share.file)], share
        else:
            yield from zip(names, map(Share, files), strict=True)

    def _each_copy_gets_every_name(self, copies: int) -> bool:
        """Otherwise no other copy would read the rest of a file."""
        senders = [self.pipeline.copies_of(name) for name in self.copy.incoming]
        if senders and self.copy.step.partitioning.active:
            return self.copy.step.partitioning.mirrors
        return not any(each[0].step.distribute or len(each) == copies for each in senders)

    def _read(self, name: str, share: Share) -> None:
        self.counters.input += share.start == 0 and self.options.header
        row_number = 1
        with share.file.open("rb") as file, second_thread() as beside:
            for frame in read_ahead(self._texts(file, share), beside):
                for _, (batch, errors) in in_pieces(frame, len(self._layout), self._converted):
                    self.counters.input += len(batch)
                    self._deliver(self._with_extras(batch, name, row_number), errors, share, row_number)
                    row_number += len(batch)

    def _texts(self, file: IO[bytes], share: Share) -> Iterator[pl.DataFrame]:
        def blocks(start: int, end: int | None) -> Blocks:
            stream = file if end is None else io.BufferedReader(ShareReader(file, start, end))
            return Blocks(utf8_chunks(stream, encoding, len(self._layout)), RecordEnds(self._splitter))

        options, encoding = self.options, self._encoding
        records = CsvRecords(
            self._splitter, self._layout.names, header=options.header, bare_newlines=options.newline_possible
        )
        if not share.start:
            yield from records.frames(blocks(0, share.end))
            return
        # Only the start of the file has the byte order mark.
        encoding = marked_codec(file.read(4), encoding)[1]
        records.learn_width(blocks(0, share.end))
        yield from records.frames_of_part(blocks(share.start, share.end))

    def _converted(self, frame: pl.DataFrame) -> tuple[Batch, FieldErrors]:
        errors = FieldErrors(frame[FAULT])
        columns = [self._column(text, field, errors) for text, field in zip(frame, self._layout, strict=False)]
        return Batch.from_columns(self._layout, columns), errors

    def _column(self, text: pl.Series, field: Field, errors: FieldErrors) -> pl.Series:
        if field.type is HopType.STRING:
            if not self._splitter.keeps_empty and (empty := text == "").any():
                text = text.set(empty, None)
            return trim(text, field.trim)
        if field.read_as:
            return text
        return errors.convert(text, partial(convert, source=field.but(type=HopType.STRING), target=field.type))

    def _with_extras(self, batch: Batch, file_name: str, first_row: int) -> Batch:
        return with_extras(batch, self._extras, file=file_name, row=range(first_row, first_row + len(batch)))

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
    fields = ", ".join(cause.field for cause in causes if cause.field)
    return RowError(", ".join(map(str, causes)), field=fields, code="CSVINPUT001", count=len(causes))
