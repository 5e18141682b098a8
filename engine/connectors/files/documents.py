"""The base class of readers that take rows out of whole documents: JSON, YAML and XML."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, ClassVar, NamedTuple, TypeVar

import polars as pl

from engine.connectors.files.document_options import DocumentOptions
from engine.connectors.files.listing import existing_file, find_files
from engine.connectors.files.repeating import Repeater
from engine.errors import BadRows, HopError, RowError, describe
from engine.locations import Location
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.sizes import BATCH_BYTES, BATCH_ROWS, VALUE_BYTES
from engine.values.types import HopType, Row

# A file, the text in a field, or that field's null.
Document = Location | str | None
# What a document holds for each field of one row, not yet converted.
Record = Sequence[Any]


DocumentOptionsT = TypeVar("DocumentOptionsT", bound=DocumentOptions)


class _Origin(NamedTuple):
    """Where a record came from."""

    input_position: int
    file: Location | None
    details: Row

    def error(self, message: str, field: str, code: str) -> RowError:
        is_named = not self.file or str(self.file) in message
        return RowError(message if is_named else f"{self.file}: {message}", field=field, code=code)


@dataclass
class _Pending:
    """Records that wait to be converted together. A document that failed has one record of nulls, and an error."""

    records: list[Record] = field(default_factory=list)
    origins: list[_Origin] = field(default_factory=list)
    errors: dict[int, RowError] = field(default_factory=dict)
    size: int = 0


def _size_of(values: Collection[Any]) -> int:
    """About their bytes, with what objects and arrays among them hold."""
    size = VALUE_BYTES * len(values)
    for value in values:
        if (kind := type(value)) is str or kind is bytes:
            size += len(value)
        elif kind is list or kind is dict:
            size += _size_of(value if kind is list else value.values())
    return size


class DocumentReader(Transform[DocumentOptionsT]):
    supports_error_hop = True
    document_error_code: ClassVar[str]
    value_error_code: ClassVar[str]
    # Whether a rejected row has the fields that were being read, besides those of the input.
    rejects_whole_rows: ClassVar[bool] = False
    # Whether it takes one input row when files are listed, whose fields then come before those that are read.
    takes_lone_row: ClassVar[bool] = False

    @classmethod
    def describe(cls, options: DocumentOptionsT, given: Given) -> Description:
        layout = given.input if options.from_field or cls.takes_lone_row else Layout()
        source = [layout[options.source_field]] if options.from_field else []
        files = [] if options.from_field else options.files.datasets(given)
        declared = zip(options.read_fields(given.resolve), options.fields, strict=True)
        read = Layout(field.read_from(*files, column=each.column) for field, each in declared)
        if source and not (options.names_file or options.names_url):
            read = Layout(field.made_from(*source) for field in read)
        added = (*read, *options.extra_fields(given.resolve))
        output = Layout((*filter(options.passes_on, layout), *added))
        rejected = layout.plus(*added) if cls.rejects_whole_rows else layout
        return Description(output, rejected=rejected, uses=source, reads=files)

    def records(self, document: Document) -> Iterable[Record | HopError]:
        """An error that is given, not raised, spoils only one row."""
        raise NotImplementedError

    def column(self, found: Sequence[Any], field: Field) -> pl.Series:
        """What the records hold for one field, as its type. Raises BadRows."""
        raise NotImplementedError

    def open(self) -> None:
        options = self.options
        self.fields, self._extras = options.read_fields(self.resolve), options.extra_fields(self.resolve)
        self._repeater = Repeater([n for n, each in enumerate(options.fields) if each.repeat])
        self._details = options.filename_details(self.resolve) + options.details.chosen(self.resolve)
        self._pending = _Pending()

    def run(self) -> None:
        if not self.options.from_field:
            files = find_files(self, self.options.files.entries).complete()
            if not files and not self.options.allow_no_files:
                raise HopError("No file was found to read")
            self._read(self._row_for_listed_files(), ((0, file) for file in files))
            return
        if not self.options.source_field:
            raise HopError("The field that holds the source is not set")
        for batch in self.input.with_layout():
            self._read(batch, enumerate(self._sources_in(batch) if len(batch) else ()))
            if self._room() == 0:
                return

    def _row_for_listed_files(self) -> Batch:
        rows = self.input.read_all() if self.takes_lone_row else Batch.nulls(Layout(), 0)
        if len(rows) > 1:
            raise HopError("Files are listed, so only one input row is allowed. Take the source from a field instead")
        return rows if len(rows) else Batch.nulls(Layout(), 1)

    def _sources_in(self, batch: Batch) -> pl.Series:
        name = self.options.source_field
        # Laying a JSON field out as text would be slow, and change nothing.
        return batch.column(name) if batch.layout[name].type is HopType.JSON else batch.text(name)

    def _room(self) -> int:
        """How many more records may wait."""
        limit = self.options.limit
        return min(limit - self.counters.input, BATCH_ROWS) if limit > 0 else BATCH_ROWS

    def _read(self, rows: Batch, sources: Iterable[tuple[int, Document]]) -> None:
        room = self._room()
        for position, source in sources:
            self.raise_if_stopped()
            for record, origin in self._records_or_error(position, source):
                pending = self._pending
                if isinstance(record, Exception):
                    error = origin.error(describe(record), self.options.source_field, self.document_error_code)
                    pending.errors[len(pending.records)], record = error, (None,) * len(self.fields)
                pending.records.append(record)
                pending.origins.append(origin)
                pending.size += _size_of(record)
                is_full = len(pending.records) >= room or pending.size >= BATCH_BYTES
                if is_full or (pending.errors and not self.has_error_hop):
                    self._flush(rows)
                    if not (room := self._room()):
                        return
        self._flush(rows)

    def _records_or_error(self, position: int, source: Document) -> Iterator[tuple[Record | Exception, _Origin]]:
        origin = _Origin(position, None, (None,) * len(self._details))
        try:
            document = self._document(source)
            if isinstance(document, Location):
                origin = origin._replace(file=document)
                if self._is_skipped(document):
                    return
                origin = origin._replace(details=tuple(detail(document) for _, detail in self._details))
            yield from zip(self.records(document), repeat(origin))
        except (HopError, OSError) as error:
            yield error, origin

    def _document(self, source: Document) -> Document:
        if isinstance(source, Location) or not (self.options.names_file or self.options.names_url):
            return source
        return self.locate(source or "")

    def _is_skipped(self, file: Location) -> bool:
        is_url = self.options.from_field and not self.options.names_file
        if is_url:
            return False
        if existing_file(file).size() == 0:
            if not self.options.skip_empty:
                raise HopError(f"The file {file} is empty")
            self.log.basic(f"Skipped {file}, which is empty")
            return True
        if self.options.add_to_result:
            self.add_result_file(file, f"File was read by a {self.title} transform")
        return False

    def _flush(self, rows: Batch) -> None:
        pending, self._pending = self._pending, _Pending()
        count, errors = len(pending.records), pending.errors
        positions = [origin.input_position for origin in pending.origins]
        inputs = rows.take(positions) if rows.layout else Batch.nulls(rows.layout, count)
        bad_documents = set(errors)
        read = self._converted(pending)
        details = [origin.details for origin in pending.origins] if self._details else []
        about_files = Batch.from_rows(Layout(field for field, _ in self._details), details)
        if not errors:
            self._emit(inputs, read, about_files)
            return
        end = count if self.has_error_hop else min(errors)
        good = [position for position in range(end) if position not in errors]
        self._emit(*(part.take(good) if part.layout else part for part in (inputs, read, about_files)))
        if not self.has_error_hop:
            raise errors[end] if end in bad_documents else HopError(f"Row {self.counters.input + 1}: {errors[end]}")
        if self.rejects_whole_rows:
            inputs = inputs.append(*read.pairs(), *Batch.nulls(Layout(self._extras), count).pairs())
        self.reject(inputs, errors)

    def _converted(self, pending: _Pending) -> Batch:
        """Adds to the pending errors. A row is null from its first bad value on."""
        columns = []
        by_field = zip(*pending.records, strict=True) if pending.records else [()] * len(self.fields)
        for target, found in zip(self.fields, by_field, strict=True):
            while True:
                if pending.errors:
                    found = tuple(None if row in pending.errors else value for row, value in enumerate(found))
                try:
                    columns.append((target, self.column(found, target)))
                    break
                except BadRows as bad:
                    for row, error in bad.errors.items():
                        pending.errors[row] = pending.origins[row].error(str(error), error.field, self.value_error_code)
        return Batch.of(columns, len(pending.records))

    def _emit(self, inputs: Batch, read: Batch, about_files: Batch) -> None:
        output = self._joined(inputs, self._repeater.filled(read), about_files)
        self.counters.input += len(output)
        self.emit(output)

    def _joined(self, inputs: Batch, read: Batch, about_files: Batch) -> Batch:
        options = self.options
        kept = [(field, column) for field, column in inputs.pairs() if options.passes_on(field)]
        extras = about_files.frame.get_columns()
        if options.rownum:
            numbers = pl.int_range(1, len(read) + 1, eager=True) + self.counters.input
            extras.insert(int(options.include_filename), numbers)
        return Batch.of([*kept, *read.pairs(), *zip(self._extras, extras, strict=True)], len(read))
