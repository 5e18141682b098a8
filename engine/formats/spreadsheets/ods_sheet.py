"""One table of an OpenDocument spreadsheet."""

import base64
import hashlib
import re
from collections.abc import Sequence
from copy import deepcopy
from datetime import datetime
from typing import TYPE_CHECKING, Any

from engine.formats.spreadsheets.ods_styles import add, named, style_with_format
from engine.formats.spreadsheets.package import Element
from engine.formats.spreadsheets.references import as_open_formula, open_formula_moved_down
from engine.formats.spreadsheets.workbook import Column, Sheet

if TYPE_CHECKING:
    from engine.formats.spreadsheets.ods_workbook import OdsWorkbook

_ROW, _CELL, _STYLE = named("table:table-row"), named("table:table-cell"), named("table:style-name")
_ROWS_REPEATED, _COLUMNS_REPEATED = named("table:number-rows-repeated"), named("table:number-columns-repeated")
_INCHES_PER_CHARACTER = 0.085


class OdsSheet(Sheet):
    def __init__(self, book: "OdsWorkbook", table: Element) -> None:
        self._book, self._table = book, table
        rows = list(table.iter(_ROW))
        # A sheet is often padded to a million rows with one that is empty and repeated.
        while rows and not _is_filled(rows[-1]):
            if len(rows) == 1 or int(rows[-1].get(_ROWS_REPEATED, 1)) == 1 and len(rows[-1]) > 1:
                break
            padding = rows.pop()
            next(padding.iterancestors()).remove(padding)
        self._rows = _singles(rows, _ROWS_REPEATED, sum(int(row.get(_ROWS_REPEATED, 1)) for row in rows[:-1]) + 1)

    @property
    def row_count(self) -> int:
        filled = (n for n in reversed(range(len(self._rows))) if _is_filled(self._rows[n]))
        return next(filled, -1) + 1

    def style_at(self, row: int, column: int) -> str | None:
        return self._cells(row, column + 1)[column].get(_STYLE) if row < len(self._rows) else None

    def insert_rows(self, first: int, count: int) -> None:
        if first >= len(self._rows):
            return
        added = [self._new_row() for _ in range(count)]
        for row in added:
            self._rows[first].addprevious(row)
        self._rows[first:first] = added
        name, formula = self._table.get(named("table:name"), ""), named("table:formula")
        for home, table in self._book.tables().items():
            for cell in table.iterfind(f".//*[@{formula}]"):
                text = cell.get(formula, "")
                cell.set(formula, open_formula_moved_down(text, home=home, sheet=name, first_row=first, count=count))

    def _write(self, top: int, left: int, columns: Sequence[Column], styles: list[Any], keep_styles: bool) -> None:
        rows = [self._cells(top + n, left + len(columns))[left:] for n in range(len(columns[0]))]
        for position, (column, style) in enumerate(zip(columns, styles, strict=True)):
            extras = (
                [None] * len(column) if each is None else each
                for each in (column.links, column.comments, column.authors)
            )
            for row, text, value, link, comment, author in zip(rows, column.texts, column.values, *extras, strict=True):
                cell = row[position]
                if style and not (keep_styles and (len(cell) or cell.get(_STYLE))):
                    cell.set(_STYLE, style)
                if text is not None or value is not None:
                    _set_content(cell, value if text is None else text, link, is_formula=column.are_formulas)
                if comment:
                    cell.insert(0, note := add(cell, "office:annotation"))
                    add(note, "dc:creator").text = author
                    _add_paragraphs(note, comment, None)

    def set_width(self, column: int, characters: float) -> None:
        tag, name = named("table:table-column"), f"hopwidth{round(characters)}"
        columns = _singles(list(self._table.iter(tag)), _COLUMNS_REPEATED, column + 1)
        while len(columns) <= column:
            columns[-1].addnext(added := self._table.makeelement(tag))
            columns.append(added)
        columns[column].set(_STYLE, name)
        if all(each.get(named("style:name")) != name for each in self._book.styles):
            style = add(self._book.styles, "style:style", {"style:name": name, "style:family": "table-column"})
            width = f"{round(characters) * _INCHES_PER_CHARACTER:.2f}in"
            add(style, "style:table-column-properties", {"style:column-width": width})

    def protect(self, password: str) -> None:
        self._table.set(named("table:protected"), "true")
        if password:
            digest = hashlib.sha1(password.encode("utf-16-le")).digest()
            self._table.set(named("table:protection-key"), base64.b64encode(digest).decode())

    def _new_row(self) -> Element:
        row = self._table.makeelement(_ROW)
        add(row, "table:table-cell")
        return row

    def _cells(self, number: int, count: int) -> list[Element]:
        """At least so many of a row's first cells, which are made where they are missing."""
        while len(self._rows) <= number:
            self._rows[-1].addnext(row := self._new_row())
            self._rows.append(row)
        row = self._rows[number]
        cells = _singles(list(row), _COLUMNS_REPEATED, count)
        return cells + [add(row, "table:table-cell") for _ in range(count - len(cells))]

    def _style(self, column: Column, top: int, position: int, keep_styles: bool) -> str | None:
        style = None
        if source := column.style_cell:
            name = self._book.find(source.sheet)
            sheet = self._book.sheet(name) if name else self
            style = sheet.style_at(source.row, source.column)
        if not (style or keep_styles):
            style = self.style_at(top, position)
        if not column.number_format:
            return style
        return style_with_format(
            self._book.styles, style, column.number_format, is_date=column.values.dtype.is_temporal()
        )


def _is_filled(row: Element) -> bool:
    return any(len(cell) or cell.get(named("office:value-type")) for cell in row)


def _singles(elements: list[Element], repeats: str, count: int) -> list[Element]:
    """The first `count` of these rows, columns or cells, with the repeated ones among them spelled out."""
    singles: list[Element] = []
    for element in elements:
        while len(singles) < count:
            remaining = int(element.attrib.pop(repeats, "1")) - 1
            singles.append(element)
            if not remaining:
                break
            element.addnext(element := deepcopy(element))
            element.set(repeats, str(remaining))
    return singles


def _set_content(cell: Element, value: Any, link: str | None, *, is_formula: bool) -> None:
    kept = {name: text for name, text in cell.items() if name == _STYLE or "-spanned" in name}
    cell.clear()
    cell.attrib.update(kept)
    if is_formula:
        cell.set(named("table:formula"), as_open_formula(value))
        return
    if isinstance(value, bool):
        kind, attribute, text = "boolean", "office:boolean-value", str(value).lower()
    elif isinstance(value, datetime):
        kind, attribute, text = "date", "office:date-value", value.isoformat()
    elif isinstance(value, float):
        kind, attribute, text = "float", "office:value", str(value).removesuffix(".0")
    else:
        kind, attribute, text = "string", "", value
    cell.set(named("office:value-type"), kind)
    if attribute:
        cell.set(named(attribute), text)
    _add_paragraphs(cell, text, link)


def _add_paragraphs(parent: Element, text: str, link: str | None) -> None:
    for line in text.split("\n"):
        holder = add(parent, "text:p")
        if link:
            holder = add(holder, "text:a", {"xlink:type": "simple", "xlink:href": link})
        # OpenDocument drops leading and repeated spaces unless they are counted, and takes a tab for a space.
        holder.text, *rest = re.split(r"(\t|(?:^|(?<=[ \t])) +)", line)
        for blank, following in zip(rest[::2], rest[1::2], strict=True):
            mark = add(holder, "text:tab") if blank == "\t" else add(holder, "text:s", {"text:c": str(len(blank))})
            mark.tail = following
