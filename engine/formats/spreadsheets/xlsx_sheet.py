"""One sheet of an xlsx workbook. Rows below the existing ones go to a temporary file, and never become a tree."""

import tempfile
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any

import polars as pl
from lxml import etree

from engine.errors import HopError
from engine.formats.spreadsheets.package import Element, parse_part
from engine.formats.spreadsheets.references import Reference, column_letters, column_number, filled_to, moved_down
from engine.formats.spreadsheets.workbook import Column, Sheet, password_hash
from engine.formats.spreadsheets.xlsx_comments import add_comments, move_comments
from engine.formats.spreadsheets.xlsx_package import MAIN, RELATION_ID, add, child_in_order
from engine.formats.spreadsheets.xlsx_rows import row_elements
from engine.values.text import joined_bytes

if TYPE_CHECKING:
    from engine.formats.spreadsheets.xlsx_workbook import XlsxWorkbook

_ORDER = """sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection protectedRanges
    scenarios autoFilter sortState dataConsolidate customSheetViews mergeCells phoneticPr conditionalFormatting
    dataValidations hyperlinks printOptions pageMargins pageSetup headerFooter rowBreaks colBreaks customProperties
    cellWatches ignoredErrors smartTags drawing legacyDrawing""".split()  # noqa: SIM905
_NEW_ROWS = "new rows"
_MOST_BYTES = 2**31 - 2**24


class XlsxSheet(Sheet):
    def __init__(self, book: "XlsxWorkbook", name: str, part: str) -> None:
        self._book, self._name, self._part = book, name, part
        self._root = book.package[part]
        self._data = self._child("sheetData")
        self._rows = numbered_rows(self._data)
        spell_out_shared_formulas(self._root)
        self._new_rows = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115
        self._corner = Reference(0, 0)

    @property
    def row_count(self) -> int:
        return max(self._rows, default=-1) + 1

    def style_at(self, row: int, column: int) -> int | None:
        cell = numbered_cells(self._rows[row]).get(column) if row in self._rows else None
        return None if cell is None else int(cell.get("s", 0))

    def insert_rows(self, first: int, count: int) -> None:
        def moved(text: str) -> str:
            return moved_down(text, home=self._name, sheet=self._name, first_row=first, count=count)

        for number, row in self._rows.items():
            if number >= first:
                row.set("r", str(number + count + 1))
                for column, cell in numbered_cells(row).items():
                    cell.set("r", str(Reference(number + count, column)))
        self._rows = numbered_rows(self._data)
        tables = [self._book.package[part] for part in self._book.package.related(self._part, "table").values()]
        for element in (each for root in (self._root, *tables) for each in root.iter("{*}*")):
            for attribute in {"ref", "sqref"}.intersection(element.keys()):
                element.set(attribute, moved(element.get(attribute, "")))
        move_comments(self._book.package, self._part, first, count)
        self._book.move_references(self._name, first, count)

    def _write(self, top: int, left: int, columns: Sequence[Column], styles: list[Any], keep_styles: bool) -> None:
        styles = [self._cell_styles(column, style) for column, style in zip(columns, styles, strict=True)]
        overlap = self.row_count - top
        for rows in row_elements(top, left, columns, styles, from_1904=self._book.counts_from_1904):
            for text in rows.head(max(overlap, 0)):
                self._merge(parse_part(f'<rows xmlns="{MAIN}">{text}</rows>')[0], keep_styles)
            self._new_rows.write(joined_bytes(rows.slice(max(overlap, 0))))
            overlap -= len(rows)
            if self._new_rows.tell() > _MOST_BYTES:
                raise HopError(f"A sheet holds 2 GB of XML, and '{self._name}' would have more. Split the file")
        self._corner = Reference(top + len(columns[0]) - 1, left + len(columns) - 1)
        for position, column in enumerate(columns, left):
            self._add_links(column, top, position)
            self._add_comments(column, top, position)

    def set_width(self, column: int, characters: float) -> None:
        spans, number = self._child("cols"), column + 1
        span = self._column_span(column)
        if span is None:
            span = add(spans, "col")
        else:
            for start, end in ((int(span.get("min", 0)), number - 1), (number + 1, int(span.get("max", 0)))):
                if start <= end:
                    spans.append(rest := deepcopy(span))
                    rest.attrib.update({"min": str(start), "max": str(end)})
        span.attrib.update({"min": str(number), "max": str(number), "width": str(characters), "customWidth": "1"})
        spans[:] = sorted(spans, key=lambda each: int(each.get("min", 0)))

    def protect(self, password: str) -> None:
        protection = self._child("sheetProtection")
        protection.attrib.update({"sheet": "1", "objects": "1", "scenarios": "1"})
        if password:
            protection.set("password", f"{password_hash(password):04X}")

    def content(self) -> Iterator[bytes]:
        self._data[:] = [self._rows[number] for number in sorted(self._rows)]
        last_columns = (max(numbered_cells(row), default=0) for row in self._rows.values())
        corner = Reference(max(self._corner.row, self.row_count - 1), max([self._corner.column, *last_columns]))
        self._child("dimension").set("ref", f"A1:{corner}")
        self._data.append(etree.Comment(_NEW_ROWS))
        before, _, after = self._book.package.content(self._part).rpartition(f"<!--{_NEW_ROWS}-->".encode())
        yield before
        with self._new_rows as rows:
            rows.seek(0)
            if self._data.prefix:
                yield rows.read().replace(b"<row ", f'<row xmlns="{MAIN}" '.encode())
            yield from iter(lambda: rows.read(1 << 20), b"")
        yield after

    def _child(self, tag: str) -> Element:
        return child_in_order(self._root, tag, _ORDER)

    def _column_span(self, column: int) -> Element | None:
        spans = self._root.iterfind("{*}cols/{*}col")
        return next((each for each in spans if int(each.get("min", 0)) <= column + 1 <= int(each.get("max", 0))), None)

    def _style(self, column: Column, top: int, position: int, keep_styles: bool) -> int:
        style = None
        if source := column.style_cell:
            name = self._book.find(source.sheet or self._name)
            style = self._book.sheet(name).style_at(source.row, source.column) if name else None
        if style is None and not keep_styles:
            style = self.style_at(top, position)
        if style is None:
            span = self._column_span(position)
            style = 0 if span is None else int(span.get("style", 0))
        return self._book.styles.with_format(style, column.number_format) if column.number_format else style

    def _cell_styles(self, column: Column, style: int) -> pl.Series:
        if column.links is None:
            return pl.repeat(style, len(column), eager=True)
        return pl.Series([style, self._book.styles.as_link(style)]).gather(column.links.is_not_null().cast(pl.UInt32))

    def _merge(self, new: Element, keep_styles: bool) -> None:
        row = self._rows.setdefault(int(new.get("r", 0)) - 1, new)
        if row is new:
            return
        cells = numbered_cells(row)
        for column, cell in numbered_cells(new).items():
            old = cells.get(column)
            if old is not None and keep_styles:
                cell.set("s", old.get("s", "0"))
            if old is None or len(cell):
                cells[column] = cell
            else:
                old.set("s", cell.get("s", "0"))
        row[:] = [cells[column] for column in sorted(cells)]
        row.attrib.pop("spans", "")

    def _add_links(self, column: Column, top: int, position: int) -> None:
        if column.links is None or column.links.null_count() == len(column):
            return
        links, letters = self._child("hyperlinks"), column_letters(position)
        for number, address in enumerate(column.links, top + 1):
            if address and address.startswith("'"):
                add(links, "hyperlink", ref=f"{letters}{number}", location=address)
            elif address:
                target = address.replace(" ", "%20")
                identifier = self._book.package.relate(self._part, "hyperlink", target, TargetMode="External")
                add(links, "hyperlink", {RELATION_ID: identifier}, ref=f"{letters}{number}")

    def _add_comments(self, column: Column, top: int, position: int) -> None:
        if column.comments is None or column.authors is None:
            return
        notes = enumerate(zip(column.authors, column.comments, strict=True), top)
        if comments := {Reference(row, position): (author, text) for row, (author, text) in notes if text}:
            self._child("legacyDrawing").set(RELATION_ID, add_comments(self._book.package, self._part, comments))


def spell_out_shared_formulas(sheet: Element) -> None:
    """Excel stores a filled-down formula in its first cell only, which may be about to be overwritten or moved."""
    firsts: dict[str | None, tuple[str, Reference]] = {}
    for formula in list(sheet.iterfind('.//{*}c[@r]/{*}f[@t="shared"]')):
        cell = Reference.parse(next(formula.iterancestors()).get("r", ""))
        text, first = firsts.setdefault(formula.get("si"), (formula.text or "", cell))
        formula.clear()
        formula.text = filled_to(text, cell.row - first.row, cell.column - first.column)


def numbered_rows(data: Element) -> dict[int, Element]:
    """A row or cell without a number follows the one before."""
    rows, number = {}, 0
    for row in data.iterchildren("{*}row"):
        number = int(row.get("r", number + 1))
        row.set("r", str(number))
        rows[number - 1] = row
    return rows


def numbered_cells(row: Element) -> dict[int, Element]:
    cells, column = {}, -1
    for cell in row.iterchildren("{*}c"):
        column = column_number(name.rstrip("0123456789")) if (name := cell.get("r")) else column + 1
        cells[column] = cell
    return cells
