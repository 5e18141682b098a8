from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import polars as pl

from engine.connectors.files.compression import reading
from engine.connectors.files.details import behind_row, with_extras
from engine.connectors.files.error_files import ErrorFiles
from engine.connectors.files.listing import Found, find_files
from engine.connectors.files.text import Encoding, utf8_chunks
from engine.errors import BadArchive, HopError, RowError, describe
from engine.formats.delimited.blocks import LineError
from engine.formats.delimited.field_errors import FieldErrors
from engine.formats.delimited.layout_check import check_layout
from engine.formats.delimited.splitting import Splitter
from engine.kernels.read_ahead import read_ahead
from engine.kernels.threads import second_thread
from engine.locations import Location
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.transforms.text_files.input_options import InputField, TextFileInputOptions
from engine.transforms.text_files.text_lines import TextLines
from engine.transforms.text_files.text_rows import TextRows
from engine.values import settings
from engine.values.batch import Batch
from engine.values.field import Layout, OpenLayout
from engine.values.types import Value, column_of

_ERROR_SUMMARIES: dict[str, Callable[[Sequence[RowError]], Value]] = {
    "count": len,
    "fields": lambda causes: "\t".join(cause.field for cause in causes if cause.field),
    "text": lambda causes: "\n".join(map(str, causes)),
}


class TextFileInput(Transform[TextFileInputOptions]):
    title = "Text file input"
    category = "Input"
    supports_error_hop = True

    @classmethod
    def refusals(cls, options: TextFileInputOptions) -> Iterable[str]:
        return options.compression.refusals()

    @classmethod
    def describe(cls, options: TextFileInputOptions, given: Given) -> Description:
        files, names, uses = options.files.datasets(given), Layout(), []
        if options.accept_filenames:
            source = options.accept_transform_name
            names = given.info(source) if source.lower() in given.sources else given.input
            files, uses = [], [names[options.accept_field]]
        declared = options.layout_of(options.declared_fields(given))
        own = Layout(field.read_from(*files) for field in declared).plus(
            *options.errors.line_fields().values(),
            *options.extra_fields().values(),
            *options.details.fields(given.resolve),
        )
        if options.names_fields_after_file:
            output: Layout = OpenLayout(own.fields[len(declared) :], files)
        else:
            output = names.plus(*own) if options.passes_input_on else own
        rejected = names.plus(*options.errors.file_fields(given.resolve).values())
        return Description(output, rejected=rejected, uses=uses, reads=files)

    def open(self) -> None:
        options = self.options
        self._encoding = self.resolve(options.encoding)
        codec = Encoding(self._encoding).codec
        self._found = Found() if options.accept_filenames else find_files(self, options.files.entries)
        if not options.errors.ignored:
            self._found.complete()
        fields = self._declared_fields()
        self._splitter = self._make_splitter(len(fields))
        self._lines = TextLines(options, self._splitter, self.resolve)
        self._rows = TextRows(options, fields, self._splitter, codec if options.length_unit.lower() == "bytes" else "")
        self._error_files = ErrorFiles(self, options.errors)
        self._extras, self._error_fields = options.extra_fields(), options.errors.line_fields()
        self._rows_written = 0
        source = options.accept_transform_name
        self._names = self.info_stream(source) if source.lower() in self.copy.incoming else self.input

    def _declared_fields(self) -> list[InputField]:
        first = next(iter(self._found.files + self._found.missing), None)
        if self.options.names_fields_after_file and first:
            stem = first.name.removesuffix(f".{first.extension}")
            return [replace(field, name=f"{stem}_{field.name}") for field in self.options.fields]
        return self.options.declared_fields(self)

    def _make_splitter(self, width: int) -> Splitter:
        options = self.options
        separator, enclosure, escape = map(self.resolve, (options.separator, options.enclosure, options.escape))
        if options.is_delimited and not separator:
            raise HopError("No separator is set")
        keeps_empty = settings.current().empty_differs_from_null and not options.null_if_not_enclosed
        escape = "" if escape == enclosure else escape
        return Splitter(width, separator or ";", enclosure, escape, options.errors.ignored, keeps_empty)

    def run(self) -> None:
        for missing in self._found.missing:
            self.log.basic(f"The required file {missing} is missing")
            self._error_files.missing(missing)
        for file, row in self._files():
            try:
                self._read(file, row)
            except (OSError, BadArchive) as error:
                self._give_up_on(file, row, describe(error))
        if not self.copy.output_layout:
            nothing = Batch.nulls(self._rows.layout, 0)
            nothing = self._with_extras(self._with_errors(nothing, FieldErrors()), None, pl.Series(dtype=pl.Int64))
            self.emit(self._behind(Batch.nulls(self._names.layout, 1), nothing))

    def _files(self) -> Iterator[tuple[Location, Batch]]:
        """Each file, and the input row that named it."""
        yield from ((file, Batch.nulls(Layout(), 1)) for file in self._found.files)
        if self.options.accept_filenames:
            # Hop waits for every name, so the files may be written by the transforms before this one.
            rows = self._names.read_all()
            for position, name in enumerate(rows.text(self.options.accept_field) if len(rows) else ()):
                yield self.locate(name or ""), rows.slice(position, 1)

    def _give_up_on(self, file: Location, row: Batch, cause: str) -> None:
        errors = self.options.errors
        if not (errors.ignored and errors.skip_bad_files):
            raise HopError(cause)
        self.log.basic(f"Skipped a bad file. {cause}")
        if self.has_error_hop and (fields := errors.file_fields(self.resolve)):
            row = with_extras(row, fields, file=str(file), message=cause)
            self.reject(row, {0: RowError(str(file), code="ERROR_CODE")})

    def _read(self, file: Location, row: Batch) -> None:
        if self.options.add_to_result_filenames:
            self.add_result_file(file, "File was read by a Text file input transform")
        self.counters.input += self.options.header_lines
        rows_in_file, width = 0, None
        with reading(file, self.options.compression) as stream, second_thread() as beside:
            try:
                chunks = utf8_chunks(stream, self._encoding, len(self.options.fields))
                for lines in read_ahead(self._lines.of(self._checked(chunks)), beside):
                    if self.options.limit > 0:
                        # As in Hop, headers count towards the limit, and each further file still gives a row.
                        lines = lines.head(max(self.options.limit - self.counters.input, int(not rows_in_file)))
                    if len(lines) and not rows_in_file:
                        width = self._rows.width_of(self._lines.header, lines["text"][0])
                    for piece, (batch, errors) in self._rows.convert(lines, width):
                        self.counters.input += len(piece)
                        self._deliver(piece, batch, errors, file, row, rows_in_file + 1)
                        rows_in_file += len(piece)
                    if rows_in_file and 0 < self.options.limit <= self.counters.input:
                        break
            except LineError as error:
                raise HopError(f"{file}, {error}") from None
        self.counters.updated += 1

    def _checked(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        options = self.options
        start = next(chunks, b"")
        has_odd_lines = options.filters or options.layout_paged or options.line_wrapped or options.errors.ignored
        if options.is_delimited and not has_odd_lines:
            check_layout(start, self._splitter, self._rows.layout.names, options.header_lines)
        yield start
        yield from chunks

    def _deliver(
        self, lines: pl.DataFrame, batch: Batch, errors: FieldErrors, file: Location, row: Batch, first_number: int
    ) -> None:
        numbers = pl.int_range(first_number, first_number + len(batch), eager=True)
        bad = sorted(errors.by_row)
        fails = bool(bad) and not self.options.errors.ignored
        if fails:
            batch, numbers = batch.slice(0, bad[0]), numbers.head(bad[0])
        else:
            batch = self._with_errors(batch, errors)
            self._error_files.bad_lines(file, (lines["index"][n] for n in bad for _ in errors.by_row[n]))
            if bad and self.options.errors.skip_lines:
                good = errors.good_rows(len(batch))
                batch, numbers = batch.filter(good), numbers.filter(good)
        self.emit(self._behind(row, self._with_extras(self._rows.with_repeats(batch), file, numbers)))
        self._rows_written += len(batch)
        if fails:
            raise LineError(lines["line"][bad[0]], str(errors.by_row[bad[0]][0]))

    def _with_errors(self, batch: Batch, errors: FieldErrors) -> Batch:
        for role, field in self._error_fields.items():
            values = [_ERROR_SUMMARIES[role](errors.by_row.get(n, ())) for n in range(len(batch))]
            batch = batch.append((field, column_of(values, field.type)))
        return batch

    def _with_extras(self, batch: Batch, file: Location | None, numbers_in_file: pl.Series) -> Batch:
        options, first = self.options, self._rows_written + 1
        numbers = numbers_in_file if options.rownum_by_file else range(first, first + len(batch))
        batch = with_extras(batch, self._extras, file=file and file.full_name, row=numbers)
        return options.details.append_to(batch, file, self.resolve)

    def _behind(self, row: Batch, batch: Batch) -> Batch:
        return behind_row(row, batch) if self.options.passes_input_on else batch
