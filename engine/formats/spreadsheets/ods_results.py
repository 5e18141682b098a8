"""Computes the formulas of an OpenDocument spreadsheet that have no saved result."""

import io
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

import python_calamine as calamine

from engine.expressions.formula.cells import Cell, Error
from engine.formats.spreadsheets.calculation import MOST_CELLS_FOR_READING, Calculation, Contents
from engine.formats.spreadsheets.ods_styles import named
from engine.formats.spreadsheets.package import Element, Package
from engine.formats.spreadsheets.references import Reference, as_excel_formula

_DAY_ZERO, _DAY = datetime(1899, 12, 30), timedelta(days=1)
_LAST_DAY = 2_958_465
_NAME, _STYLE_NAME = named("table:name"), named("style:name")


def missing_results(content: bytes) -> dict[Reference, Any]:
    """As calamine would give them, or NoResult."""
    package = Package(content)
    root = package["content.xml"]
    tables = root.findall("{*}body/{*}spreadsheet/{*}table")
    names = {
        each.get(_NAME, "").lower(): as_excel_formula(f"[{each.get(named('table:cell-range-address'))}]")
        for each in root.iter("{*}named-range")
    }
    contents = Contents([table.get(_NAME, "") for table in tables], names, dict(_values(content)))
    styles: dict[Reference, str | None] = {}
    for sheet, table in zip(contents.sheets, tables, strict=True):
        for place, cell in _unsaved_formulas(table, sheet):
            styles[place] = cell.get(named("table:style-name"))
            if height := int(cell.get(named("table:number-matrix-rows-spanned"), 0)):
                width = int(cell.get(named("table:number-matrix-columns-spanned"), 1))
                contents.add_array(place, Reference(place.row + height - 1, place.column + width - 1))
            else:
                contents.formulas[place] = as_excel_formula(cell.get(named("table:formula"), ""))
    dates = _date_styles([root, *([package["styles.xml"]] if "styles.xml" in package else [])])
    results: dict[Reference, Any] = {}
    for place, result in Calculation(contents, MOST_CELLS_FOR_READING).results():
        if type(result) is float and styles[place] in dates and 0 <= result <= _LAST_DAY:
            results[place] = _DAY_ZERO + timedelta(milliseconds=round(result * 86_400_000))
        else:
            results[place] = None if isinstance(result, Error) else result
    return results


def _values(content: bytes) -> Iterator[tuple[Reference, Cell]]:
    with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            for row, cells in enumerate(sheet.to_python(skip_empty_area=False, empty_as_none=True)):
                for column, cell in enumerate(cells):
                    if cell is not None:
                        yield Reference(row, column, name), _as_cell(cell)


def _as_cell(value: Any) -> Cell:
    match value:
        case bool() | str():
            return value
        case datetime():
            return (value - _DAY_ZERO) / _DAY
        case date():
            return _as_cell(datetime.combine(value, time()))
        case time():
            return _as_cell(datetime.combine(_DAY_ZERO, value))
        case timedelta():
            return value / _DAY
    return float(value)


def _unsaved_formulas(table: Element, sheet: str) -> Iterator[tuple[Reference, Element]]:
    for rows, row in _numbered(table.iter(named("table:table-row")), "table:number-rows-repeated"):
        for columns, cell in _numbered(row.iterchildren("*"), "table:number-columns-repeated"):
            if cell.get(named("table:formula")) and not _has_result(cell):
                yield from ((Reference(number, column, sheet), cell) for number in rows for column in columns)


def _has_result(cell: Element) -> bool:
    return cell.find(named("text:p")) is not None or any(name.endswith("value") for name in map(str, cell.keys()))


def _numbered(elements: Iterator[Element], repeats: str) -> Iterator[tuple[range, Element]]:
    end = 0
    for element in elements:
        start, end = end, end + int(element.get(named(repeats), 1))
        yield range(start, end), element


def _date_styles(roots: list[Element]) -> set[str | None]:
    """The names of the cell styles that show a number as a date or time."""
    formats = {each.get(_STYLE_NAME) for root in roots for each in root.iter("{*}date-style", "{*}time-style")}
    styles = (each for root in roots for each in root.iter(named("style:style")))
    return {each.get(_STYLE_NAME) for each in styles if each.get(named("style:data-style-name"), "") in formats}
