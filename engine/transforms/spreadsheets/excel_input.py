from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import polars as pl

from engine.connectors.files.details import FileDetails, counter_field, file_details, with_extras
from engine.connectors.files.document_options import DocumentField
from engine.connectors.files.error_files import ErrorFiles, ErrorOptions
from engine.connectors.files.listing import FileList, existing_file, find_files, read_file_list, write_file_list
from engine.connectors.files.repeating import Repeater
from engine.connectors.files.schema import SCHEMA, schema_fields
from engine.definitions.node import Node
from engine.definitions.options import FIELD, SOURCE, options, tag
from engine.definitions.passwords import reveal_password
from engine.errors import BadRows, HopError, RowError
from engine.formats.delimited.blocks import LineError
from engine.formats.delimited.layout_check import check_header
from engine.formats.samples import ROWS, fields_in, sample_file
from engine.formats.spreadsheets.cell_values import cells_as, counts_milliseconds
from engine.formats.spreadsheets.references import Reference
from engine.locations import Location
from engine.runtime.description import Description, Given, Surroundings
from engine.runtime.transform import Transform
from engine.values.batch import Batch
from engine.values.field import Field, Layout, OpenLayout, Trim
from engine.values.java_regex import compile_pattern
from engine.values.sizes import batched, row_size
from engine.values.types import HopType

# A row's number in its sheet, counted from 1, and its cells.
NumberedRow = tuple[int, list[Any]]

_ROWS_CHECKED = 20


@options
class SheetChoice:
    name: str = tag(default="", label="Sheet name")
    start_row: int = tag("startrow", default=0)
    start_column: int = tag("startcol", default=0)
    is_regex: bool = tag(default=False, label="Regex")


def _sampled_fields(options: "ExcelInputOptions", given: Given) -> list[Field]:
    from engine.formats.spreadsheets.reading import reading_workbook

    file, sheet = sample_file(given, options.files.entries), next(iter(options.sheets), SheetChoice())
    password, wanted = reveal_password(options.password, given.variables), given.resolve(sheet.name)
    with reading_workbook(file, password, given.context.project.system_properties) as book:
        for name in book.names:
            if compile_pattern(wanted).fullmatch(name) if sheet.is_regex else wanted.lower() in ("", name.lower()):
                rows = islice(book.rows(name), sheet.start_row, sheet.start_row + ROWS)
                fields = fields_in([row[sheet.start_column :] for row in rows], options.header)
                # A cell further down may have decimals, which an Integer would round away.
                return [each.but(type=HopType.NUMBER) if each.type is HopType.INTEGER else each for each in fields]
        raise HopError(f"{file} has no sheet '{wanted}'. Its sheets are: {', '.join(book.names)}")


def _write_files(files: FileList, transform: Node) -> None:
    """We tell a file's format from its bytes. Hop has to be told, so that follows the names."""
    write_file_list("file", files, transform)
    names = " ".join(f"{entry.name} {entry.wildcard}" for entry in files.entries).lower()
    told = transform.get("spreadsheet_type")
    if ".ods" in names:
        transform.set("spreadsheet_type", "ODS")
    elif not told or (".xls" in names and told == "ODS"):
        transform.set("spreadsheet_type", "POI")


@options
class ExcelInputOptions:
    files: FileList = tag(".", factory=FileList, parse=read_file_list, write=_write_files)
    accept_filenames: bool = tag(default=False, label="Accept filenames from previous transform")
    accept_field: str = tag(
        default="", label="Field in the input to use as filename", offers=FIELD, when="accept_filenames"
    )
    accept_transform_name: str = tag(
        default="", refers_to=SOURCE, label="Transform to read filenames from", when="accept_filenames"
    )
    password: str = tag(default="", secret=True)
    sheets: list[SheetChoice] = tag("sheets/sheet", factory=list, label="List of sheets to read")
    header: bool = tag(default=False, new=True)
    skip_empty_rows: bool = tag("noempty", default=False, label="No empty rows")
    stop_on_empty: bool = tag("stoponempty", default=False, label="Stop on empty row")
    limit: int = 0
    fields: list[DocumentField] = tag("fields/field", factory=list, suggest=_sampled_fields)
    schema: str = tag("schema_definition", "schemaDefinition", default="", refers_to=SCHEMA, label="Schema definition")
    use_schema: bool = tag("ignore_fields", default=False, label="Ignore manual fields")
    strict_types: bool = False
    errors: ErrorOptions = tag(".", factory=ErrorOptions, label="Error handling")
    file_field: str = tag("filefield", default="", label="Full filename field")
    sheet_field: str = tag("sheetfield", default="", label="Sheetname field")
    sheet_row_field: str = tag("sheetrownumfield", default="", label="Sheet row nr field")
    row_field: str = tag("rownumfield", default="", label="Row nr written field")
    details: FileDetails = file_details()
    add_to_result: bool = tag("add_to_result_filenames", default=False, label="Add filenames to result")

    shown_first = ("files.entries", "sheets", "header", "fields")

    def declared_fields(self, around: Surroundings) -> list[DocumentField]:
        if self.use_schema:
            return [each.as_options(DocumentField) for each in schema_fields(around, self.schema)]
        return self.fields

    def extra_fields(self) -> dict[str, Field]:
        extras = {
            "file": Field(self.file_field, length=250),
            "sheet": Field(self.sheet_field, length=250),
            "sheet_row": counter_field(self.sheet_row_field),
            "row": counter_field(self.row_field),
        }
        return {role: field for role, field in extras.items() if field.name}


def _layout_of(declared: list[DocumentField]) -> Layout:
    """Cells are trimmed as they are read, and not again."""
    return Layout(each.to_field().but(trim=Trim.NONE) for each in declared)


class ExcelInput(Transform[ExcelInputOptions]):
    title = "Microsoft Excel input"
    category = "Input"

    @classmethod
    def describe(cls, options: ExcelInputOptions, given: Given) -> Description:
        files, uses = options.files.datasets(given), []
        if options.accept_filenames:
            names = given.info(options.accept_transform_name) if options.accept_transform_name else given.input
            files, uses = [], [names[options.accept_field]]
        read = Layout(field.read_from(*files) for field in _layout_of(options.declared_fields(given)))
        extras = (*options.extra_fields().values(), *options.details.fields(given.resolve))
        # Only a template has no fields, and it is given some before it runs.
        return Description((read or OpenLayout(datasets=files)).plus(*extras), uses=uses, reads=files)

    def open(self) -> None:
        options = self.options
        declared = options.declared_fields(self)
        if not declared:
            raise HopError("No fields are declared")
        self._fields = [each.to_field() for each in declared]
        self._layout, self._extras = _layout_of(declared), options.extra_fields()
        self._repeated = [position for position, each in enumerate(declared) if each.repeat]
        self._not_yet_reported = {field.name for field in self._fields if counts_milliseconds(field)}
        self._error_files = ErrorFiles(self, options.errors)
        self._names = self.input
        if options.accept_filenames and options.accept_transform_name:
            self._names = self.info_stream(options.accept_transform_name)

    def run(self) -> None:
        from engine.formats.spreadsheets.reading import reading_workbook

        options = self.options
        self.emit(self._with_extras(Batch.nulls(self._layout, 0), None, "", []))
        password, properties = self.password(options.password), self.context.project.system_properties
        present: dict[str, None] = {}
        any_chosen = False
        for file in self._files():
            if options.add_to_result:
                self.add_result_file(file, "File was read by an Excel input transform")
            with reading_workbook(file, password, properties) as book:
                present |= dict.fromkeys(book.names)
                for name, choice in self._chosen_sheets(book.names, file):
                    any_chosen = True
                    try:
                        self._read_sheet(file, name, choice, book.rows(name))
                    except HopError as error:
                        if choice.name or len(book.names) == 1:
                            raise
                        raise HopError(f"{error}. No sheet is named in the options, so all are read") from None
                    if self._is_full():
                        return
        if present and not any_chosen and not any(choice.is_regex for choice in options.sheets):
            wanted = ", ".join(choice.name for choice in options.sheets)
            raise HopError(f"No file has a sheet named {wanted}. The sheets are: {', '.join(present)}")

    def _files(self) -> list[Location]:
        options = self.options
        if options.accept_filenames:
            names = [name for batch in self._names for name in batch.text(options.accept_field)]
            return [existing_file(self.locate(name or "")) for name in names]
        found = find_files(self, options.files.entries)
        if not (options.errors.ignored and found.files):
            return found.complete()
        for file in found.missing:
            self._error_files.missing(file)
        return found.files

    def _chosen_sheets(self, names: list[str], file: Location) -> Iterator[tuple[str, SheetChoice]]:
        choices = self.options.sheets or [SheetChoice()]
        for choice in choices:
            wanted = self.resolve(choice.name)
            if len(choices) == 1 and not choice.name:
                matches = names
            elif choice.is_regex:
                matches = [name for name in names if compile_pattern(wanted).fullmatch(name)]
            else:
                matches = [name for name in names if name.lower() == wanted.lower()]
            if not matches:
                self.log.basic(f"{file} has no sheet '{wanted}'")
            yield from ((name, choice) for name in matches)

    def _is_full(self) -> bool:
        return 0 < self.options.limit <= self.counters.input

    def _read_sheet(self, file: Location, sheet: str, choice: SheetChoice, cells: Iterator[list[Any]]) -> None:
        options = self.options
        rows: Iterator[NumberedRow] = islice(enumerate(cells, 1), choice.start_row, None)
        if options.header:
            first = list(islice(rows, _ROWS_CHECKED))
            self._check_header(sheet, first, choice)
            rows = chain(first[1:], rows)
        rows, repeater = self._wanted(rows), Repeater(self._repeated)
        while not self._is_full():
            # Again if bad rows were skipped, since those do not count for the limit.
            room, is_over = options.limit - self.counters.input if options.limit > 0 else None, True
            for block in batched(islice(rows, room), lambda numbered: row_size(numbered[1])):
                self._emit_block(file, sheet, choice.start_column, block, repeater)
                is_over = room is None
            if is_over:
                return

    def _emit_block(self, file: Location, sheet: str, left: int, block: list[NumberedRow], repeater: Repeater) -> None:
        handling = self.options.errors
        batch, errors = self._converted([row[left:] for _, row in block])
        numbers, fails = [number for number, _ in block], bool(errors) and not handling.ignored
        if not fails:
            self._error_files.bad_lines(file, [numbers[row] for row in sorted(errors)])
        if fails or (errors and handling.skip_lines):
            good = [row for row in range(min(errors) if fails else len(block)) if row not in errors]
            batch, numbers = batch.keep(good), [numbers[row] for row in good]
        output = self._with_extras(repeater.filled(batch), file, sheet, numbers)
        self.counters.input += len(output)
        self.emit(output)
        if fails:
            position, error = errors[row := min(errors)]
            raise HopError(f"Sheet '{sheet}', cell {Reference(block[row][0] - 1, left + position)}: {error}")

    def _check_header(self, sheet: str, rows: list[NumberedRow], choice: SheetChoice) -> None:
        texts = [[str(cell or "") for cell in row[choice.start_column :]] for _, row in rows]
        try:
            check_header(texts, self._layout.names, 1)
        except LineError as error:
            row = choice.start_row + error.line
            advice = f", or set the sheet's start row to {row - 1}" * (error.line > 1)
            raise HopError(f"Sheet '{sheet}', row {row}: {error.cause}{advice}") from None

    def _wanted(self, rows: Iterator[NumberedRow]) -> Iterator[NumberedRow]:
        for number, row in rows:
            is_empty = not any(row) and all(cell is None or cell == "" for cell in row)
            if not (is_empty and self.options.skip_empty_rows):
                yield number, row
            if is_empty and self.options.stop_on_empty:
                return

    def _converted(self, rows: list[list[Any]]) -> tuple[Batch, dict[int, tuple[int, RowError]]]:
        """With null for a bad cell. For each row that has one, also the first one's position and fault."""
        errors: dict[int, tuple[int, RowError]] = {}
        columns: list[pl.Series] = []
        for position, field in enumerate(self._fields):
            cells = [row[position] for row in rows] if position < len(rows[0]) else [None] * len(rows)
            while len(columns) == position:
                try:
                    columns.append(cells_as(cells, field, strict=self.options.strict_types))
                except BadRows as bad:
                    for row, error in bad.errors.items():
                        cells[row] = None
                        errors.setdefault(row, (position, error))
            if field.name in self._not_yet_reported and not {int, float}.isdisjoint(map(type, cells)):
                self._not_yet_reported.remove(field.name)
                self.log.minimal(
                    f"Field '{field.name}' has numbers that are not formatted as dates. They are taken for "
                    "milliseconds since 1970: format the cells as dates, or use the mask yyyyMMdd"
                )
        return Batch.from_columns(self._layout, columns), errors

    def _with_extras(self, batch: Batch, file: Location | None, sheet: str, numbers: list[int]) -> Batch:
        first = self.counters.input + 1
        in_sheet, in_all = pl.Series(numbers, dtype=pl.Int64), range(first, first + len(batch))
        batch = with_extras(
            batch, self._extras, file=file and file.full_name, sheet=sheet, sheet_row=in_sheet, row=in_all
        )
        return self.options.details.append_to(batch, file, self.resolve)
