"""Saves the results of an xlsx workbook's formulas in their cells, where programs that compute nothing read them."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from typing import TYPE_CHECKING

from lxml import etree

from engine.expressions.formula.cells import Cell, Error
from engine.formats.spreadsheets.calculation import MOST_CELLS_FOR_READING, Calculation, Contents
from engine.formats.spreadsheets.package import Element
from engine.formats.spreadsheets.references import Reference
from engine.formats.spreadsheets.workbook import NoResult
from engine.formats.spreadsheets.xlsx_package import add
from engine.formats.spreadsheets.xlsx_rows import escaped, unescaped
from engine.formats.spreadsheets.xlsx_sheet import numbered_cells, numbered_rows, spell_out_shared_formulas

if TYPE_CHECKING:
    from engine.formats.spreadsheets.xlsx_workbook import XlsxWorkbook

_ERRORS = {error.value: error for error in Error}


class Saved(Enum):
    """What the results that a workbook already has are worth."""

    TRUSTED = auto()
    # Good enough only for a formula that cannot be computed.
    FALLBACK = auto()
    IGNORED = auto()


def store_results(book: "XlsxWorkbook", saved: Saved) -> dict[Reference, NoResult]:
    """Returns the cells that are left without one."""
    texts, defined = [_text(each) for each in book.shared_texts()], book.defined_names()
    uses = Counter(name for name, _ in defined)
    # A name that several sheets define for themselves is left out, and so refused.
    contents = Contents(list(book.sheet_parts()), {name: text for name, text in defined if uses[name] == 1})
    cells: dict[Reference, Element] = {}
    for sheet, number, row in _rows(book):
        if row.get("hidden") in ("1", "true"):
            contents.hidden_rows.add((sheet, number))
        for column, cell in numbered_cells(row).items():
            place, formula, value = Reference(number, column, sheet), cell.find("{*}f"), _value(cell, texts)
            has_result = value is not None and saved is not Saved.IGNORED
            if formula is None or has_result:
                contents.values[place] = value
            if formula is None or (has_result and saved is Saved.TRUSTED):
                continue
            if formula.get("t", "normal") == "normal":
                contents.formulas[place], cells[place] = unescaped(formula.text or ""), cell
            elif not has_result:
                contents.add_array(place, Reference.parse(formula.get("ref", str(place)).rpartition(":")[2]))
    failures: dict[Reference, NoResult] = {}
    if book.counts_from_1904:
        unsaved = (contents.formulas.keys() - contents.values.keys()) | contents.arrays
        return dict.fromkeys(unsaved, NoResult("the workbook counts its dates from 1904, which is not supported"))
    for place, result in Calculation(contents, None if saved is Saved.IGNORED else MOST_CELLS_FOR_READING).results():
        if isinstance(result, NoResult):
            failures[place] = result
            continue
        etree.strip_elements(cells[place], "{*}v", "{*}is")
        kind, add(cells[place], "v").text = _saved(result)
        cells[place].set("t", kind)
    return failures


def _rows(book: "XlsxWorkbook") -> Iterator[tuple[str, int, Element]]:
    for name, part in book.sheet_parts().items():
        spell_out_shared_formulas(sheet := book.package[part])
        for data in sheet.iterchildren("{*}sheetData"):
            yield from ((name, number, row) for number, row in numbered_rows(data).items())


def _value(cell: Element, shared_texts: list[str]) -> Cell:
    kind, text = cell.get("t", "n"), cell.findtext("{*}v")
    if kind == "inlineStr":
        return "".join(map(_text, cell.iterchildren("{*}is")))
    if text is None or not (text or kind == "str"):
        return None
    match kind:
        case "n":
            return float(text)
        case "s":
            return shared_texts[int(text)]
        case "b":
            return text in ("1", "true")
        case "e":
            return _ERRORS.get(text, Error.VALUE)
    return unescaped(text)


def _text(item: Element) -> str:
    return unescaped("".join(each.text or "" for path in ("{*}t", "{*}r/{*}t") for each in item.iterfind(path)))


def _saved(result: Cell) -> tuple[str, str]:
    """The type and the text of the cell."""
    match result:
        case Error():
            return "e", result.value
        case bool():
            return "b", str(int(result))
        case str():
            return "str", escaped(result)
    return "n", repr(result)
