"""References to cells, such as `Sheet2!$B$7`, alone and in formulas."""

import re
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from engine.errors import HopError

_SHEET = r"(?:(?P<sheet>'(?:[^']|'')+'|[\w.]+)!)?"
_CELL = r"\$?[A-Za-z]{1,3}\$?\d+"
_IN_FORMULA = re.compile(rf'"[^"]*"|(?<![\w.$]){_SHEET}(?P<cells>{_CELL}(?::{_CELL})?)(?![\w(])|,')

_IN_OPEN_FORMULA = re.compile(rf"""\"[^"]*"|\[\$?(?P<sheet>'(?:[^']|'')+'|\w*)\.(?P<cells>{_CELL}(?::\.{_CELL})?)""")
_OPEN_PART = re.compile(
    r"""\"[^"]*"|;|\[\$?(?P<sheet>'(?:[^']|'')+'|\w*)\.(?P<first>[$\w]+)(?::(?:\$?(?P=sheet))?\.(?P<last>[$\w]+))?]"""
)


class Reference(NamedTuple):
    row: int
    column: int
    sheet: str = ""

    @classmethod
    def parse(cls, text: str) -> "Reference":
        found = re.fullmatch(rf"{_SHEET}\$?([A-Za-z]{{1,3}})\$?([1-9]\d*)", text.strip())
        if not found:
            raise HopError(f"'{text}' is not a cell such as A1")
        return cls(int(found[3]) - 1, column_number(found[2]), unquoted(found["sheet"]))

    def __str__(self) -> str:
        return f"{column_letters(self.column)}{self.row + 1}"


def column_number(letters: str) -> int:
    return reduce(lambda number, letter: number * 26 + ord(letter) - ord("A") + 1, letters.upper(), 0) - 1


def column_letters(number: int) -> str:
    return (column_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def moved_down(formula: str, *, home: str, sheet: str, first_row: int, count: int) -> str:
    """A formula of the sheet `home`, after rows were inserted into `sheet`."""

    def row(digits: re.Match[str]) -> str:
        return str(int(digits[0]) + count * (int(digits[0]) > first_row))

    return _with_cells(
        formula, lambda named, cells: re.sub(r"\d+", row, cells) if (named or home).lower() == sheet.lower() else cells
    )


def filled_to(formula: str, down: int, right: int) -> str:
    """A formula as it becomes when it is copied to another cell."""

    def cell(found: re.Match[str]) -> str:
        column = found[2] if found[1] else column_letters(column_number(found[2]) + right)
        return f"{found[1]}{column}{found[3]}{int(found[4]) + (0 if found[3] else down)}"

    return _with_cells(formula, lambda _, cells: re.sub(r"(\$?)([A-Za-z]+)(\$?)(\d+)", cell, cells))


def as_open_formula(formula: str) -> str:
    """An Excel formula in the syntax of OpenDocument."""

    def respelled(part: re.Match[str]) -> str:
        if not part["cells"]:
            return ";" if part[0] == "," else part[0]
        return f"[{part['sheet'] or ''}.{part['cells'].upper().replace(':', ':.')}]"

    return formula if formula.lower().startswith("of:") else f"of:={_IN_FORMULA.sub(respelled, formula)}"


def as_excel_formula(formula: str) -> str:
    """The reverse of `as_open_formula`. A reference of another kind keeps its brackets."""

    def respelled(part: re.Match[str]) -> str:
        if not part["first"]:
            return "," if part[0] == ";" else part[0]
        sheet = f"{part['sheet']}!" if part["sheet"] else ""
        return sheet + ":".join(filter(None, part.group("first", "last")))

    return _OPEN_PART.sub(respelled, re.sub(r"^(\w+:)?=*", "", formula))


def open_formula_moved_down(formula: str, *, home: str, sheet: str, first_row: int, count: int) -> str:
    """`moved_down` for the syntax of OpenDocument."""

    def moved(part: re.Match[str]) -> str:
        if not part["cells"] or (unquoted(part["sheet"]) or home) != sheet:
            return part[0]
        cells = moved_down(part["cells"].replace(":.", ":"), home=sheet, sheet=sheet, first_row=first_row, count=count)
        return part[0].removesuffix(part["cells"]) + cells.replace(":", ":.")

    return _IN_OPEN_FORMULA.sub(moved, formula)


def _with_cells(formula: str, change: Callable[[str, str], str]) -> str:
    """`change` takes the sheet that a reference names, if any, and its cell or range."""

    def changed(part: re.Match[str]) -> str:
        cells = part["cells"]
        return part[0].removesuffix(cells) + change(unquoted(part["sheet"]), cells) if cells else part[0]

    return _IN_FORMULA.sub(changed, formula)


def unquoted(sheet: str | None) -> str:
    return sheet[1:-1].replace("''", "'") if sheet and sheet[0] == "'" else sheet or ""
