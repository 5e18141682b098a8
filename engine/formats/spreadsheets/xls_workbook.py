"""Writes Excel's old binary format. An existing file is read into memory and written anew."""

import io
import math
from collections.abc import Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, field
from typing import IO, Any

import xlrd
import xlwt
from xlutils.filter import XLRDReader, XLWTWriter, process

from engine.errors import HopError
from engine.formats.spreadsheets.references import Reference
from engine.formats.spreadsheets.workbook import Column, Sheet, Workbook
from engine.formats.spreadsheets.xls_records import FORMULA, records, workbook_stream

# By the code of its record: what reading a file and writing it anew would lose.
_NOT_KEPT = {
    FORMULA: "formulas",
    0x00EC: "pictures, charts or comments",
    0x01B0: "conditional formats",
    0x01B8: "hyperlinks",
    0x01BE: "data validation",
    0x00D3: "macros",
}
_WIDTH_UNITS = 256
_PLAIN = xlwt.XFStyle()


@dataclass
class _Cells:
    """What a sheet holds."""

    values: dict[tuple[int, int], Any] = field(default_factory=dict)
    styles: dict[tuple[int, int], xlwt.XFStyle] = field(default_factory=dict)
    widths: dict[int, int] = field(default_factory=dict)
    heights: dict[int, int] = field(default_factory=dict)
    merged: list[tuple[int, int, int, int]] = field(default_factory=list)
    frozen: tuple[int, int] = (0, 0)
    visibility: int = 0
    password: str | None = None


class XlsSheet(Sheet):
    def __init__(self, book: "XlsWorkbook", cells: _Cells) -> None:
        self._book, self._cells = book, cells

    @property
    def row_count(self) -> int:
        return max((row for row, _ in self._cells.styles), default=-1) + 1

    def insert_rows(self, first: int, count: int) -> None:
        def moved(row: int) -> int:
            return row + count * (row >= first)

        cells = self._cells
        cells.values = {(moved(row), column): value for (row, column), value in cells.values.items()}
        cells.styles = {(moved(row), column): style for (row, column), style in cells.styles.items()}
        cells.heights = {moved(row): height for row, height in cells.heights.items()}
        cells.merged = [(moved(top), moved(bottom), left, right) for top, bottom, left, right in cells.merged]

    def _style(self, column: Column, top: int, position: int, keep_styles: bool) -> xlwt.XFStyle:
        own = not keep_styles and self._cells.styles.get((top, position))
        style = copy(self._style_of(column.style_cell) or own or _PLAIN)
        style.num_format_str = column.number_format or style.num_format_str
        return style

    def _write(self, top: int, left: int, columns: Sequence[Column], styles: list[Any], keep_styles: bool) -> None:
        cells = self._cells
        for position, (column, style) in enumerate(zip(columns, styles, strict=True), left):
            links = [None] * len(column) if column.links is None else column.links
            values = column.serials(from_1904=self._book.counts_from_1904)
            for row, (text, value, link) in enumerate(zip(column.texts, values, links, strict=True), top):
                if not (keep_styles and (row, position) in cells.styles):
                    cells.styles[row, position] = style
                if link:
                    shown = text if column.are_formulas else _literal(value if text is None else text)
                    cells.values[row, position] = _formula(f"HYPERLINK({_literal(_address(link))};{shown})")
                elif text is not None:
                    cells.values[row, position] = _formula(text) if column.are_formulas else text
                elif value is not None:
                    cells.values[row, position] = value

    def set_width(self, column: int, characters: float) -> None:
        self._cells.widths[column] = math.floor(characters * _WIDTH_UNITS)

    def protect(self, password: str) -> None:
        self._cells.password = password

    def _style_of(self, source: Reference | None) -> xlwt.XFStyle | None:
        if not source:
            return None
        cells = self._book.sheets.get(self._book.find(source.sheet) or "") if source.sheet else self._cells
        return cells.styles.get((source.row, source.column)) if cells else None


class XlsWorkbook(Workbook):
    most_rows = 65_536
    most_columns = 256

    def __init__(self, content: bytes | None) -> None:
        self.sheets: dict[str, _Cells] = {}
        self.counts_from_1904 = False
        self._active = ""
        self._palette: dict[int, tuple[int, int, int] | None] = {}
        if content:
            self._read(content)

    @property
    def names(self) -> list[str]:
        return list(self.sheets)

    def sheet(self, name: str) -> Sheet:
        return XlsSheet(self, self.sheets[name])

    def create_sheet(self, name: str, template: str | None) -> None:
        self.sheets[name] = deepcopy(self.sheets[template]) if template else _Cells()
        self.sheets[name].visibility = 0

    def hide(self, name: str) -> None:
        self.sheets[name].visibility = 1

    def activate(self, name: str) -> None:
        self._active = name

    def set_extension(self, extension: str) -> None:
        """Excel goes by the name alone."""

    def save(self, stream: IO[bytes]) -> None:
        book = xlwt.Workbook(encoding="utf-8", style_compression=2)
        book.dates_1904 = self.counts_from_1904
        for index, colour in self._palette.items():
            if colour and 8 <= index <= 63:
                book.set_colour_RGB(index, *colour)
        # A formula may name any sheet, so all are added first.
        sheets = [book.add_sheet(name) for name in self.sheets]
        for position, (sheet, cells) in enumerate(zip(sheets, self.sheets.values(), strict=True)):
            _fill(sheet, cells)
            if sheet.name == self._active:
                book.active_sheet, sheet.selected = position, True
        book.save(stream)

    def _read(self, content: bytes) -> None:
        try:
            book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())
        except Exception as error:  # In a damaged file, xlrd fails in many ways.
            raise HopError(f"It is not an xls file that can be changed: {error}") from None
        _check_nothing_is_lost(content)
        process(XLRDReader(book, ""), converter := XLWTWriter())
        self.counts_from_1904, self._palette = bool(book.datemode), book.colour_map
        for sheet in book.sheets():
            cells = self.sheets[sheet.name] = _Cells(visibility=sheet.visibility)
            cells.widths = {column: info.width for column, info in sheet.colinfo_map.items()}
            cells.heights = {row: info.height for row, info in sheet.rowinfo_map.items() if info.height_mismatch}
            cells.merged = [(top, bottom - 1, left, right - 1) for top, bottom, left, right in sheet.merged_cells]
            cells.frozen = (sheet.horz_split_pos, sheet.vert_split_pos) if sheet.panes_are_frozen else (0, 0)
            self._active = sheet.name if sheet.sheet_visible else self._active
            for row in range(sheet.nrows):
                for column, cell in enumerate(sheet.row(row)):
                    if cell.ctype != xlrd.XL_CELL_EMPTY:
                        cells.styles[row, column] = converter.style_list[cell.xf_index]
                        cells.values[row, column] = _cell_value(cell)


def _cell_value(cell: xlrd.sheet.Cell) -> Any:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[cell.value]
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value


def _check_nothing_is_lost(content: bytes) -> None:
    for code, _ in records(workbook_stream(content)):
        if code in _NOT_KEPT:
            raise HopError(f"It has {_NOT_KEPT[code]}, which cannot be kept in an xls file. Use xlsx instead")


def _fill(sheet: xlwt.Worksheet, cells: _Cells) -> None:
    sheet.visibility = cells.visibility
    for (row, column), style in cells.styles.items():
        sheet.write(row, column, cells.values.get((row, column)), style)
    for column, width in cells.widths.items():
        sheet.col(column).width = width
    for row, height in cells.heights.items():
        sheet.row(row).height, sheet.row(row).height_mismatch = height, True
    sheet.merged_ranges.extend(cells.merged)
    if any(cells.frozen):
        sheet.panes_frozen, (sheet.horz_split_pos, sheet.vert_split_pos) = True, cells.frozen
    if cells.password is not None:
        sheet.protect, sheet.password = True, cells.password


def _formula(text: str) -> xlwt.Formula:
    try:
        return xlwt.Formula(text)
    except Exception as error:  # xlwt raises nothing narrower
        raise HopError(f"The formula {text} cannot be written to an xls file: {error}") from None


def _literal(value: Any) -> str:
    return str(value).upper() if isinstance(value, bool | float) else '"' + (value or "").replace('"', '""') + '"'


def _address(link: str) -> str:
    return f"#{link}" if link.startswith("'") else link
