"""The spreadsheet functions that need the shape of a range, which the Formula transform does not have."""

import math
import re
from collections.abc import Callable
from functools import cached_property, partial
from itertools import chain, compress

from engine.errors import UnsupportedError
from engine.expressions.formula.cells import (
    Cell,
    Error,
    Failure,
    as_number,
    as_truth,
    as_value,
    as_whole,
    compare,
    require,
)
from engine.expressions.formula.exact import COMPARISONS
from engine.expressions.formula.statistical_functions import STATISTICAL_FUNCTIONS, total

Test = Callable[[Cell], bool]

_CRITERION = re.compile(r"(<>|<=|>=|=|<|>)?(.*)", re.DOTALL)
_WILDCARDS = {"*": ".*", "?": "."}


class Grid(list[list[Cell]]):
    """The rows of a range. Every argument is given as one, so a plain value is a single cell."""

    @cached_property
    def cells(self) -> list[Cell]:
        return list(chain.from_iterable(self))

    @cached_property
    def transposed(self) -> "Grid":
        return Grid(map(list, zip(*self, strict=True)))

    @cached_property
    def first_column(self) -> "Grid":
        return Grid(row[:1] for row in self)

    @cached_property
    def first_positions(self) -> dict[tuple[type, Cell], int]:
        """Thousands of rows may look up values in one table."""
        return {_key(cell): position for position, cell in reversed(list(enumerate(self.cells)))}


def _key(cell: Cell) -> tuple[type, Cell]:
    return type(cell), cell.lower() if isinstance(cell, str) else cell


def single(grid: Grid) -> Cell:
    if len(grid) != 1 or len(grid[0]) != 1:
        raise UnsupportedError("a range where one value is expected")
    return grid[0][0]


def _equals(wanted: Cell) -> Test:
    """A text may have wildcards."""
    if not isinstance(wanted, str):
        return lambda cell: type(cell) is type(wanted) and cell == wanted
    parts = (_WILDCARDS.get(part) or re.escape(part[-1]) for part in re.findall(r"~[*?~]|.", wanted, re.DOTALL))
    pattern = re.compile("".join(parts), re.IGNORECASE | re.DOTALL)
    return lambda cell: isinstance(cell, str) and bool(pattern.fullmatch(cell))


def _typed(text: str) -> Cell:
    try:
        return as_truth(text) if text.upper() in ("TRUE", "FALSE") else as_number(text)
    except Failure:
        return text


def _criterion(given: Cell) -> Test:
    """Such as 5, ">=5" or "a*"."""
    found = _CRITERION.fullmatch(given) if isinstance(given, str) else None
    if found and not found[2]:
        return lambda cell: cell is not None if found[1] == "<>" else cell is None or (cell == "" and not found[1])
    sign, wanted = (found[1] or "=", _typed(found[2])) if found else ("=", 0.0 if given is None else given)
    equals = _equals(wanted)
    if sign == "=":
        return lambda cell: equals(_typed(cell) if isinstance(cell, str) and type(wanted) is float else cell)
    if sign == "<>":
        return lambda cell: not equals(cell)
    return lambda cell: type(cell) is type(wanted) and COMPARISONS[sign](compare(cell, wanted), 0)


def _matches(*pairs: Grid) -> list[bool]:
    """For each cell, whether every range meets the criterion that follows it."""
    tests = [map(_criterion(single(test)), grid.cells) for grid, test in zip(pairs[::2], pairs[1::2], strict=True)]
    return [all(each) for each in zip(*tests, strict=True)]


def _where_all(aggregate: str, values: Grid, *pairs: Grid) -> Cell:
    if any((len(grid), len(grid[0])) != (len(values), len(values[0])) for grid in pairs[::2]):
        raise UnsupportedError("ranges of different sizes")
    chosen = map(as_value, compress(values.cells, _matches(*pairs)))
    return float(STATISTICAL_FUNCTIONS[aggregate].compute(*(cell for cell in chosen if type(cell) is float)))


def _where(aggregate: str, tested: Grid, criterion: Grid, values: Grid | None = None) -> Cell:
    return _where_all(aggregate, values or tested, tested, criterion)


def _position(wanted: Cell, line: Grid, order: int) -> int:
    """`order` is 0 for an exact match, 1 where the cells ascend and -1 where they descend."""
    wanted, cells = as_value(wanted), line.cells
    if order:
        alike = (n for n, cell in enumerate(cells) if type(cell) is type(wanted))
        position = max((n for n in alike if compare(cells[n], wanted) * order <= 0), default=-1)
    elif isinstance(wanted, str) and re.search("[*?~]", wanted):
        position = next(compress(range(len(cells)), map(_equals(wanted), cells)), -1)
    else:
        position = line.first_positions.get(_key(wanted), -1)
    require(position >= 0 and wanted is not None, Error.NOT_AVAILABLE)
    return position


def _match(wanted: Grid, line: Grid, order: Grid | None = None) -> Cell:
    require(1 in (len(line), len(line[0])), Error.NOT_AVAILABLE)
    return _position(single(wanted), line, as_whole(single(order)) if order else 1) + 1.0


def _vertical_lookup(wanted: Grid, table: Grid, column: Grid, is_sorted: Grid | None = None) -> Cell:
    number = as_whole(single(column))
    require(number >= 1, Error.VALUE)
    require(number <= len(table[0]), Error.REFERENCE)
    order = as_truth(single(is_sorted)) if is_sorted else 1
    return table[_position(single(wanted), table.first_column, order)][number - 1]


def _index(table: Grid, first: Grid, second: Grid | None = None) -> Cell:
    row, column = as_whole(single(first)), as_whole(single(second)) if second else int(1 in (len(table), len(table[0])))
    if not second and len(table) == 1:
        row, column = 1, row
    if 0 in (row, column):
        raise UnsupportedError("INDEX of a whole row or column")
    require(0 < row <= len(table) and 0 < column <= len(table[0]), Error.REFERENCE)
    return table[row - 1][column - 1]


def _sum_of_products(*grids: Grid) -> Cell:
    require(len({(len(grid), len(grid[0])) for grid in grids}) == 1, Error.VALUE)
    factors = ([cell if type(cell) is float else 0.0 for cell in map(as_value, grid.cells)] for grid in grids)
    return total(*map(math.prod, zip(*factors, strict=True)))


def _lookup(wanted: Grid, line: Grid, results: Grid) -> Cell:
    if 1 not in (len(line), len(line[0])) or len(line.cells) != len(results.cells):
        raise UnsupportedError("ranges of different sizes")
    return results.cells[_position(single(wanted), line, 1)]


def _numbers(grid: Grid) -> list[float]:
    return [cell for cell in map(as_value, grid.cells) if type(cell) is float]


def _at_rank(grid: Grid, rank: Grid, *, largest_first: bool) -> Cell:
    numbers, place = sorted(_numbers(grid), reverse=largest_first), math.ceil(as_number(single(rank)))
    require(1 <= place <= len(numbers))
    return numbers[place - 1]


def _rank(given: Grid, grid: Grid, ascending: Grid | None = None) -> Cell:
    numbers, number = _numbers(grid), as_number(single(given))
    require(number in numbers, Error.NOT_AVAILABLE)
    return sorted(numbers, reverse=not (ascending and as_number(single(ascending)))).index(number) + 1.0


RANGE_FUNCTIONS: dict[str, Callable[..., Cell]] = {
    "AVERAGEIF": partial(_where, "AVERAGE"),
    "AVERAGEIFS": partial(_where_all, "AVERAGE"),
    "COUNTBLANK": lambda grid: float(sum(cell in (None, "") for cell in grid.cells)),
    "COUNTIF": lambda grid, criterion: float(sum(_matches(grid, criterion))),
    "COUNTIFS": lambda *pairs: float(sum(_matches(*pairs))),
    "HLOOKUP": lambda wanted, table, *rest: _vertical_lookup(wanted, table.transposed, *rest),
    "HYPERLINK": lambda address, label=None: single(label or address),
    "INDEX": _index,
    "LARGE": partial(_at_rank, largest_first=True),
    "LOOKUP": _lookup,
    "MATCH": _match,
    "MAXIFS": partial(_where_all, "MAX"),
    "MINIFS": partial(_where_all, "MIN"),
    "RANK": _rank,
    "SMALL": partial(_at_rank, largest_first=False),
    "SUMIF": partial(_where, "SUM"),
    "SUMIFS": partial(_where_all, "SUM"),
    "SUMPRODUCT": _sum_of_products,
    "VLOOKUP": _vertical_lookup,
}
