"""Saves the results of an xlsx workbook's formulas in their cells, where programs that compute nothing read them."""

import re
from collections.abc import Iterator, Mapping

from lxml import etree

from engine.errors import HopError
from engine.expressions.formula.cells import Cell, Error
from engine.transforms.spreadsheets.calculation import Calculation, Contents
from engine.transforms.spreadsheets.package import Element
from engine.transforms.spreadsheets.references import Reference
from engine.transforms.spreadsheets.xlsx_package import add
from engine.transforms.spreadsheets.xlsx_rows import ESCAPED_CHARACTERS
from engine.transforms.spreadsheets.xlsx_sheet import numbered_cells, numbered_rows, spell_out_shared_formulas

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_ERRORS = {error.value: error for error in Error}


def store_results(sheets: Mapping[str, Element], shared_texts: list[Element], names: dict[str, str]) -> None:
    """The defined names are in lower case. Raises HopError."""
    texts = [_text(each) for each in shared_texts]
    contents = Contents(list(sheets), names)
    cells: dict[Reference, Element] = {}
    for sheet, number, row in _rows(sheets):
        if row.get("hidden") in ("1", "true"):
            contents.hidden_rows.add((sheet, number))
        for column, cell in numbered_cells(row).items():
            place = Reference(number, column, sheet)
            if (formula := cell.find("{*}f")) is None:
                contents.values[place] = _value(cell, texts)
            elif formula.get("t", "normal") != "normal":
                raise HopError(f"{sheet}!{place} holds an array formula, which is not supported")
            else:
                contents.formulas[place], cells[place] = _unescaped(formula.text or ""), cell
    for place, result in Calculation(contents).results():
        etree.strip_elements(cells[place], "{*}v", "{*}is")
        kind, add(cells[place], "v").text = _saved(result)
        cells[place].set("t", kind)


def _rows(sheets: Mapping[str, Element]) -> Iterator[tuple[str, int, Element]]:
    for name, sheet in sheets.items():
        spell_out_shared_formulas(sheet)
        for data in sheet.iterchildren("{*}sheetData"):
            yield from ((name, number, row) for number, row in numbered_rows(data).items())


def _value(cell: Element, shared_texts: list[str]) -> Cell:
    kind, text = cell.get("t", "n"), cell.findtext("{*}v")
    if kind == "inlineStr":
        return "".join(map(_text, cell.iterchildren("{*}is")))
    if not text:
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
    return _unescaped(text)


def _text(item: Element) -> str:
    return _unescaped("".join(each.text or "" for path in ("{*}t", "{*}r/{*}t") for each in item.iterfind(path)))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text)


def _saved(result: Cell) -> tuple[str, str]:
    """The type and the text of the cell."""
    match result:
        case Error():
            return "e", result.value
        case bool():
            return "b", str(int(result))
        case str():
            return "str", _ESCAPE.sub(r"_x005F\g<0>", result).translate(ESCAPED_CHARACTERS)
    return "n", repr(result)
