"""Computes the formulas of a workbook, with the functions of the Formula transform and those for ranges."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from engine.errors import HopError, UnsupportedError
from engine.expressions import formula as formula_language
from engine.expressions.formula.cells import Cell, Error, Failure, Function, as_whole, require
from engine.expressions.formula.exact import FUNCTIONS, arguments_of, constant, field_name, finished, function_of
from engine.expressions.grammar import Syntax, branches, parse, word
from engine.transforms.spreadsheets.range_functions import RANGE_FUNCTIONS, Grid, single
from engine.transforms.spreadsheets.references import Reference, column_number, unquoted
from engine.transforms.spreadsheets.workbook import Workbook

_PART = re.compile(
    r"""
    "[^"]*" | \#[A-Z/0]+[!?]? | (?P<bracket>\[)
    | (?<![\w.$]) (?:(?P<sheet>'(?:[^']|'')+'|[\w.]+)!)?
      (?: (?P<first>\$?[A-Z]{1,3}\$?\d+) (?::(?P<last>\$?[A-Z]{1,3}\$?\d+))?
        | \$?(?P<left>[A-Z]{1,3}):\$?(?P<right>[A-Z]{1,3})
        | (?P<name>[^\W\d][\w.]*)
      ) (?![\w.(\[])
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Besides the aggregates.
_TAKE_RANGES = ("COUNT", "COUNTA", "CONCAT", "TEXTJOIN")
_SUBTOTALS = ("AVERAGE", "COUNT", "COUNTA", "MAX", "MIN", "PRODUCT", "STDEV", "STDEVP", "SUM", "VAR", "VARP")
_KEPT = 256


@dataclass
class Contents:
    sheets: list[str]
    # What each defined name, in lower case, stands for.
    names: dict[str, str]
    values: dict[Reference, Cell] = field(default_factory=dict)
    formulas: dict[Reference, str] = field(default_factory=dict)
    hidden_rows: set[tuple[str, int]] = field(default_factory=set)


class _Area(NamedTuple):
    sheet: str
    rows: range
    columns: range

    def places(self) -> Iterator[Reference]:
        return (Reference(row, column, self.sheet) for row in self.rows for column in self.columns)


class Calculation:
    def __init__(self, contents: Contents) -> None:
        self._contents, self._values = contents, contents.values
        self._sheets = {name.lower(): name for name in contents.sheets}
        self._last_row = max((place.row for place in (*contents.values, *contents.formulas)), default=0)
        self._syntax = lru_cache(_KEPT)(lambda text: parse(formula_language.__name__, text, "the formula"))
        self._grid = lru_cache(_KEPT)(self._read)

    def results(self) -> Iterator[tuple[Reference, Cell]]:
        """Raises HopError for a formula that cannot be computed."""
        formulas = self._contents.formulas
        parsed: dict[Reference, tuple[Syntax, list[_Area]]] = {}
        needs: dict[Reference | _Area, list[Reference] | list[_Area]] = {}
        try:
            for place, text in formulas.items():
                areas: list[_Area] = []
                parsed[place] = self._syntax(self._with_fields(text, place.sheet, areas)), areas
                needs[place] = areas
                for area in areas:
                    if area not in needs:
                        needs[area] = [each for each in area.places() if each in formulas]
            for place in (step for step in TopologicalSorter(needs).static_order() if isinstance(step, Reference)):
                result = single(self._evaluate(*parsed[place], place))
                self._values[place] = 0.0 if result is None else result
                yield place, self._values[place]
        except CycleError as cycle:
            place = next(each for each in cycle.args[1] if isinstance(each, Reference))
            raise HopError(f"The formula in {place.sheet}!{place} depends on its own result") from None
        except UnsupportedError as error:
            raise HopError(f"{place.sheet}!{place} holds ={formulas[place]}. Not supported: {error}") from None

    def _with_fields(self, text: str, home: str, areas: list[_Area], names_met: tuple[str, ...] = ()) -> str:
        """Each reference becomes a field such as [0], which stands for that item of `areas`."""

        def replaced(part: re.Match[str]) -> str:
            name, sheet = (part["name"] or "").lower(), self._sheets.get((unquoted(part["sheet"]) or home).lower())
            if part["bracket"] or "[" in (part["sheet"] or ""):
                raise UnsupportedError("a reference to a table or another file")
            if not sheet:
                raise UnsupportedError(f"a reference to the missing sheet {part['sheet']}")
            if name in self._contents.names and name not in names_met:
                return f"({self._with_fields(self._contents.names[name], home, areas, (*names_met, name))})"
            if name not in ("", "true", "false"):
                raise UnsupportedError(f"the name {part['name']}")
            if not (part["first"] or part["left"]):
                return part[0]
            areas.append(self._area(sheet, part))
            return f"[{len(areas) - 1}]"

        # Excel saves its newer functions with this prefix.
        return _PART.sub(replaced, text.replace("_xlfn.", ""))

    def _area(self, sheet: str, part: re.Match[str]) -> _Area:
        if part["first"]:
            corners = [Reference.parse(part["first"]), Reference.parse(part["last"] or part["first"])]
        else:
            left, right = column_number(part["left"]), column_number(part["right"])
            corners = [Reference(0, left), Reference(Workbook.most_rows - 1, right)]
        top, bottom = sorted(corner.row for corner in corners)
        left, right = sorted(corner.column for corner in corners)
        if bottom == Workbook.most_rows - 1:
            # A million blank rows would only cost time.
            bottom = max(top, self._last_row)
        return _Area(sheet, range(top, bottom + 1), range(left, right + 1))

    def _read(self, area: _Area) -> Grid:
        value_at = self._values.get
        return Grid([value_at(Reference(row, column, area.sheet)) for column in area.columns] for row in area.rows)

    def _evaluate(self, node: Syntax, areas: list[_Area], place: Reference) -> Grid:
        if node.data == "field":
            return self._grid(areas[int(field_name(node))])
        try:
            return Grid([[finished(self._call(node, areas, place)) if branches(node) else constant(node)]])
        except Failure as failure:
            return Grid([[failure.error]])
        except (ArithmeticError, ValueError):
            return Grid([[Error.NUMBER]])

    def _call(self, node: Syntax, areas: list[_Area], place: Reference) -> Cell:
        name, arguments = word(node).upper(), arguments_of(node)
        grids = [self._evaluate(each, areas, place) for each in arguments]
        ranges = [areas[int(field_name(each))] for each in arguments if each.data == "field"]
        if name in ("ROW", "COLUMN") and len(ranges) == len(arguments) <= 1:
            place = next(ranges[0].places()) if ranges else place
            return 1.0 + (place.row if name == "ROW" else place.column)
        if name == "SUBTOTAL" and arguments and all(each.data == "field" for each in arguments[1:]):
            return self._subtotal(as_whole(single(grids[0])), ranges[arguments[0].data == "field" :])
        if name not in RANGE_FUNCTIONS:
            return _of_values(node, grids)
        try:
            return RANGE_FUNCTIONS[name](*grids)
        except TypeError:
            raise UnsupportedError(f"the formula function {name} with {len(grids)} arguments") from None

    def _subtotal(self, code: int, ranges: list[_Area]) -> Cell:
        """It leaves out other subtotals, and from the code 101 on also hidden rows."""
        require(1 <= code % 100 <= len(_SUBTOTALS), Error.VALUE)
        function, hidden = FUNCTIONS[_SUBTOTALS[code % 100 - 1]], self._contents.hidden_rows if code > 100 else ()
        places = (place for area in ranges for place in area.places() if (place.sheet, place.row) not in hidden)
        counted = (place for place in places if "SUBTOTAL(" not in self._contents.formulas.get(place, "").upper())
        cells = [cell for cell in map(self._values.get, counted) if not isinstance(cell, function.skips)]
        return _computed(function, cells)


def _of_values(node: Syntax, grids: list[Grid]) -> Cell:
    function = function_of(node, len(grids))
    takes_ranges = "*" in function.parameters and (function.skips or word(node).upper() in _TAKE_RANGES)
    cells: list[Cell] = []
    for argument, grid in zip(arguments_of(node), grids, strict=True):
        skips = function.skips if argument.data == "field" else ()
        cells += (cell for cell in (grid.cells if takes_ranges else [single(grid)]) if not isinstance(cell, skips))
    return _computed(function, cells)


def _computed(function: Function, cells: list[Cell]) -> Cell:
    readers = function.readers(len(cells))
    result: Cell = function.compute(*(read(cell) for read, cell in zip(readers, cells, strict=True)))
    return result
