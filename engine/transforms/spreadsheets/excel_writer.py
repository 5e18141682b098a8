import re
import threading
from collections.abc import Iterable, Iterator

from lxml import etree

from engine.connectors.files.listing import existing_file
from engine.connectors.files.naming import ensure_folder
from engine.errors import HopError
from engine.formats.spreadsheets.limits import check_compression
from engine.formats.spreadsheets.ods_workbook import OdsWorkbook
from engine.formats.spreadsheets.package import ZIP_FAULTS
from engine.formats.spreadsheets.references import Reference
from engine.formats.spreadsheets.workbook import Column, Sheet, Workbook
from engine.formats.spreadsheets.xlsx_workbook import XlsxWorkbook
from engine.kernels.spill import Parked, Spill
from engine.locations import Location
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.spreadsheets.sheet_columns import data_column, fitting_width, title_column
from engine.transforms.spreadsheets.writer_options import ExcelWriterOptions, IfExists, RowWriting
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.rowwise import map_columns, refuse
from engine.values.sizes import batched

# A file is read, changed and saved in one go, so that writers of its different sheets do not undo each other's work.
_SAVING = threading.Lock()
_SHEET_NAME = re.compile(r"(?!')[^\\/?*:\[\]]{1,31}(?<!')")


class ExcelWriter(BatchTransform[ExcelWriterOptions]):
    title = "Microsoft Excel writer"
    category = "Output"
    side_effect = "writes to a file"
    _spill: Spill | None = None

    @classmethod
    def describe(cls, options: ExcelWriterOptions, given: Given) -> Description:
        layout, file, template = given.input, options.file, options.template
        fields = options.written_fields(given, layout)
        columns = {each.title or each.name: layout[each.name] for each in fields}
        notes = (name for each in fields for name in (each.link_field, each.comment_field, each.author_field))
        uses = [layout[name] for name in notes if name]
        reads = [given.file(template.filename)] if template.use_file and given.text(template.filename) else []
        if file.name_in_field:
            uses += [layout[given.resolve(file.name_field)], *columns.values()]
            return Description(layout, uses=uses, reads=reads)
        writes = file.writes(given, columns, numbered=file.rows_per_file > 0)
        return Description(layout, uses=uses, reads=reads, writes=writes)

    def open(self) -> None:
        options = self.options
        self._sheet_name = self.resolve(options.file.sheet)
        extension = self.resolve(options.file.extension or options.file.name).rpartition(".")[2]
        self._format = _workbook_class(extension.lower())
        if self._format is not OdsWorkbook and not _SHEET_NAME.fullmatch(self._sheet_name):
            raise HopError(f"The sheet name '{self._sheet_name}' must have 1 to 31 characters, none of \\ / ? * : [ ]")
        self._start = Reference.parse(self.resolve(options.starting_cell) or "A1")
        self._fields = options.written_fields(self, Layout())
        self._waiting: dict[Location, list[Parked]] = {}
        self._spill = Spill()
        self._files_started = 0
        self._room = 0

    def prepare(self, layout: Layout) -> None:
        self._fields = self.options.written_fields(self, layout)

    def process(self, batch: Batch) -> Batch:
        assert self._spill
        file = self.options.file
        # A row that no sheet holds is refused as it comes.
        map_columns(lambda field: len(data_column(batch, field, self._format)), self._fields)
        if file.name_in_field:
            names = batch.text(self.resolve(file.name_field)).fill_null("")
            refuse(names == "", f"Field '{file.name_field}' holds no file name")
            for name in names.unique(maintain_order=True):
                waiting = self._waiting.setdefault(self.locate(name + file.suffix(self)), [])
                waiting.append(self._spill.park(batch.filter(names == name)))
            return batch
        rest = batch
        while len(rest):
            if not self._room:
                self._start_file()
            (waiting,) = self._waiting.values()
            waiting.append(self._spill.park(rest.slice(0, self._room)))
            rest, self._room = rest.slice(self._room), max(self._room - len(rest), 0)
            if not self._room and not self._splits():
                raise HopError(f"A sheet of this format holds {self._format.most_rows:,} rows. Split the file")
        return batch

    def finish(self) -> None:
        file = self.options.file
        if not (self._files_started or file.name_in_field or file.wait_for_rows):
            self._start_file()
        self._save_waiting()

    def close(self) -> None:
        if self._spill:
            self._spill.close()

    def _splits(self) -> bool:
        return self.options.file.rows_per_file > 0 and not self.options.append

    def _start_file(self) -> None:
        self._save_waiting()
        file = self.options.file
        stem = file.stem(self, split=self._files_started if file.rows_per_file > 0 else None)
        self._waiting[self.locate(stem + file.suffix(self))] = []
        self._files_started += 1
        self._room = file.rows_per_file if self._splits() else self._format.most_rows + 1

    def _save_waiting(self) -> None:
        for file, rows in self._waiting.items():
            self.raise_if_stopped()
            ensure_folder(file.parent, create=self.options.file.create_folder)
            with _SAVING:
                self._save(file, rows)
            if self.options.add_to_result:
                self.add_result_file(file, "File was written by an Excel writer transform")
        self._waiting.clear()

    def _save(self, file: Location, rows: list[Parked]) -> None:
        # For each sheet that this pipeline has saved in the file: who wrote rows to it, if anyone did.
        saved: dict[str, ExcelWriter | None] = self.execution.shared.setdefault((ExcelWriter, file), {})
        earlier = saved.get(self._sheet_name.lower())
        if earlier and self._would_undo(earlier):
            if not rows:
                return
            raise HopError(
                f"Another copy or transform writes the sheet '{self._sheet_name}' of {file} too. "
                "Put the copy number in the file name, or append to the sheet"
            )
        keeps_file = bool(saved) or self.options.file.if_file_exists is IfExists.REUSE
        self._rewrite(file, rows, reuses_file=keeps_file and file.exists() and file.size() > 0)
        saved[self._sheet_name.lower()] = self if rows else earlier

    def _would_undo(self, earlier: "ExcelWriter") -> bool:
        options = self.options
        if IfExists.REPLACE in (options.file.if_file_exists, options.file.if_sheet_exists):
            return True
        # Another transform may well fill other cells of the sheet, but a copy fills the same ones.
        return earlier.name == self.name and not options.append and options.row_writing is RowWriting.OVERWRITE

    def _rewrite(self, file: Location, rows: list[Parked], *, reuses_file: bool) -> None:
        source = file if reuses_file else self._template_file()
        try:
            content = source.read_bytes() if source else None
            check_compression(content or b"", self.context.project.system_properties)
            book = self._format(content)
            book.set_extension(file.name.rpartition(".")[2].lower())
        except HopError as error:
            raise HopError(f"{source} cannot be opened for writing: {error}") from None
        except (etree.XMLSyntaxError, *ZIP_FAULTS) as error:
            raise HopError(f"{source} is damaged, encrypted or of another format: {error}") from None
        name, continues = self._ready_sheet(book, reuses_file)
        self._fill(book.sheet(name), rows, continues)
        # As in Hop, an xlsx file that is streamed is not recalculated.
        is_streamed = self.options.file.streams and self._format is XlsxWorkbook
        with file.replacing() as stream:
            (book.save_recalculated if self.options.recalculate and not is_streamed else book.save)(stream)

    def _template_file(self) -> Location | None:
        template = self.options.template
        return existing_file(self.locate(template.filename)) if template.use_file else None

    def _ready_sheet(self, book: Workbook, reuses_file: bool) -> tuple[str, bool]:
        """The sheet's name, and whether it is one of an earlier run that is continued."""
        options, template = self.options, self.options.template
        existing = book.find(self._sheet_name)
        name = existing or self._sheet_name
        replaces = reuses_file and options.file.if_sheet_exists is IfExists.REPLACE
        if replaces or not existing:
            model = None
            # As in Hop, a workbook made from nothing does without the template sheet.
            if template.use_sheet and book.names:
                wanted = self.resolve(template.sheet)
                if not (model := book.find(wanted)):
                    raise HopError(f"The template sheet '{wanted}' is not among: {', '.join(book.names)}")
            book.create_sheet(name, model)
            if model and model != name and template.hide_sheet:
                book.hide(model)
        if options.make_active:
            book.activate(name)
        return name, bool(existing and reuses_file and not replaces)

    def _fill(self, sheet: Sheet, rows: list[Parked], continues: bool) -> None:
        options, left = self.options, self._start.column
        titles = [title_column(field) for field in self._fields]
        has_header = options.header and not (continues and options.append_without_header)
        height = (has_header + sum(map(len, rows)) + options.footer) if titles else 0
        top = self._first_row(sheet, continues, has_header)
        pushes = options.row_writing is RowWriting.PUSH_DOWN
        if pushes:
            sheet.insert_rows(top, height + (options.append_empty_rows if continues and not options.append else 0))
        self._format.check_size(max(top + height, sheet.row_count), left + len(titles))
        widths: dict[int, float] = {}

        def measured(portions: Iterable[list[Column]]) -> Iterator[list[Column]]:
            for columns in portions:
                for position, column in enumerate(columns if options.file.autosize else (), left):
                    widths[position] = max(widths.get(position, 0), fitting_width(column))
                yield columns

        blocks = (
            ([titles], int(has_header)),
            (self._portions(rows), sum(map(len, rows))),
            ([titles], int(options.footer)),
        )
        for portions, count in blocks:
            if titles and count:
                sheet.write(top, left, measured(portions), keep_styles=options.keep_styles)
                top += count
        self.counters.output += height
        for position, width in widths.items():
            sheet.set_width(position, width)
        if options.file.protect_sheet:
            sheet.protect(self.password(options.file.password))

    def _portions(self, rows: list[Parked]) -> Iterator[list[Column]]:
        assert self._spill
        for some in batched(rows, lambda parked: parked.size):
            for batch in Batch.concat([self._spill.fetch(parked) for parked in some]).pieces():
                self.raise_if_stopped()
                yield [data_column(batch, field, self._format) for field in self._fields]

    def _first_row(self, sheet: Sheet, continues: bool, has_header: bool) -> int:
        options, top = self.options, self._start.row
        if continues:
            top = (sheet.row_count if options.append else top) + options.append_offset
            if options.append or options.row_writing is RowWriting.OVERWRITE:
                top += max(options.append_empty_rows, 0)
        if not (has_header or self.resolve(options.starting_cell)):
            top = max(top, sheet.row_count - 1)
        if top < 0:
            raise HopError(f"The offset {options.append_offset} leads above the first row")
        return top


def _workbook_class(extension: str) -> type[Workbook]:
    if extension in ("ods", "ots"):
        return OdsWorkbook
    if extension == "xlsb":
        raise HopError("Excel's binary format xlsb cannot be written. Use the extension xlsx")
    if extension not in ("xls", "xlt"):
        return XlsxWorkbook
    from engine.formats.spreadsheets.xls_workbook import XlsWorkbook

    return XlsWorkbook
