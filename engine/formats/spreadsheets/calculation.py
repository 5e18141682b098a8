"""Computes the formulas of a workbook, with the functions of the Formula transform and those for ranges."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from engine.errors import UnsupportedError
from engine.expressions import formula as formula_language
from engine.expressions.formula.cells import Cell, Error, Failure, Function, as_whole, require
from engine.expressions.formula.exact import FUNCTIONS, arguments_of, constant, field_name, finished, function_of
from engine.expressions.grammar import Syntax, branches, parse, word
from engine.formats.spreadsheets.range_functions import RANGE_FUNCTIONS, Grid, single
from engine.formats.spreadsheets.references import Reference, column_number, unquoted
from engine.formats.spreadsheets.workbook import NoResult, Workbook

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
# How many cells the ranges of all formulas may have together, where a file was only meant to be read.
MOST_CELLS_FOR_READING = 20_000_000


@dataclass
class Contents:
    sheets: list[str]
    # What each defined name, in lower case, stands for.
    names: dict[str, str]
    # A formula that is among these keeps its value if it cannot be computed.
    values: dict[Reference, Cell] = field(default_factory=dict)
    formulas: dict[Reference, str] = field(default_factory=dict)
    hidden_rows: set[tuple[str, int]] = field(default_factory=set)
    # The cells that array formulas fill.
    arrays: set[Reference] = field(default_factory=set)

    def add_array(self, first: Reference, last: Reference) -> None:
        rows, columns = range(first.row, last.row + 1), range(first.column, last.column + 1)
        self.arrays.update(_Area(first.sheet, rows, columns).places())


class _Area(NamedTuple):
    sheet: str
    rows: range
    columns: range

    def places(self) -> Iterator[Reference]:
        return (Reference(row, column, self.sheet) for row in self.rows for column in self.columns)


Step = Reference | _Area


class Calculation:
    def __init__(self, contents: Contents, most_cells: int | None) -> None:
        self._contents, self._values, self._most_cells = contents, contents.values, most_cells
        self._cells_in_ranges = 0
        self._needs: dict[Step, list[Reference] | list[_Area]] = {}
        self._sheets = {name.lower(): name for name in contents.sheets}
        self._last_row = max((place.row for place in (*contents.values, *contents.formulas)), default=0)
        self._syntax = lru_cache(_KEPT)(lambda text: parse(formula_language.__name__, text, "the formula"))
        self._grid = lru_cache(_KEPT)(self._read)

    def results(self) -> Iterator[tuple[Reference, Cell | NoResult]]:
        """A formula that cannot be computed spoils only those that depend on it, and comes before them."""
        formulas = self._contents.formulas
        array = NoResult("it is an array formula, which is not supported")
        failures: dict[Step, NoResult] = dict.fromkeys(self._contents.arrays, array)
        yield from ((place, array) for place in sorted(self._contents.arrays))
        parsed = {place: self._parsed(place) for place in formulas}
        for step, is_circular in _in_order(self._needs):
            spoiler = next((each for each in self._needs.get(step, ()) if each in failures), None)
            if isinstance(step, _Area):
                if spoiler is not None:
                    failures[step] = failures[spoiler]
                continue
            if step not in formulas:
                continue
            result: Cell | NoResult
            if is_circular:
                result = NoResult("it depends on its own result, or on a formula that does")
            else:
                result = self._result(step, parsed[step]) if spoiler is None else failures[spoiler]
            if not isinstance(result, NoResult):
                self._values[step] = result
            elif step in self._values:
                continue
            else:
                failures[step] = result
            yield step, result

    def _parsed(self, place: Reference) -> tuple[Syntax, list[_Area]] | UnsupportedError:
        """Also notes what the formula needs."""
        contents, areas = self._contents, list[_Area]()
        self._needs[place] = []
        try:
            syntax = self._syntax(self._with_fields(contents.formulas[place], place.sheet, areas))
            for area in (each for each in areas if each not in self._needs):
                if (size := len(area.rows) * len(area.columns)) > 1:
                    self._cells_in_ranges += size
                    if self._most_cells and self._cells_in_ranges > self._most_cells:
                        raise UnsupportedError(f"ranges of more than {self._most_cells:,} cells in one workbook")
                self._needs[area] = [
                    each for each in area.places() if each in contents.formulas or each in contents.arrays
                ]
        except UnsupportedError as error:
            return error.with_traceback(None)
        self._needs[place] = areas
        return syntax, areas

    def _result(self, place: Reference, parsed: tuple[Syntax, list[_Area]] | UnsupportedError) -> Cell | NoResult:
        try:
            if isinstance(parsed, UnsupportedError):
                raise parsed
            result = single(self._evaluate(*parsed, place))
        except UnsupportedError as error:
            return NoResult(f"{place.sheet}!{place} holds ={self._contents.formulas[place]}. Not supported: {error}")
        return 0.0 if result is None else result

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


def _in_order(needs: Mapping[Step, Iterable[Step]]) -> Iterator[tuple[Step, bool]]:
    """Each after what it needs, and with whether a circle keeps it from that."""
    sorter, waiting = TopologicalSorter(needs), dict.fromkeys(needs)
    # It still gives all that no circle blocks.
    with suppress(CycleError):
        sorter.prepare()
    while ready := sorter.get_ready():
        for step in ready:
            waiting.pop(step, None)
            yield step, False
        sorter.done(*ready)
    yield from ((step, True) for step in waiting)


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
