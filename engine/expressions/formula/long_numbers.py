"""Evaluates a formula on numbers with more digits than a double has, such as identifiers, and keeps those digits."""

import operator
from collections.abc import Callable, Mapping
from decimal import ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_UP, ROUND_UP, Decimal
from functools import partial, reduce
from typing import Any

from engine.errors import RowError
from engine.expressions.formula.cells import Cell, Error, Failure, as_any, as_decimal, as_text, as_truth, require
from engine.expressions.formula.exact import COMPARISONS, arguments_of, constant, field_name, finished, function_of
from engine.expressions.grammar import Syntax, branches, word
from engine.values.big_number import EXACT, quotient

# From here on, a whole number has more than Excel's 15 digits.
LONG = 10**15

LongCell = Cell | Decimal

_MOST_PLACES = 400
# They give one of their arguments as it is.
_CHOOSERS = ("CHOOSE", "IF", "IFERROR", "IFNA", "IFS")


def _divide(left: Decimal, right: Decimal) -> Decimal:
    require(right, Error.DIVISION)
    return quotient(left, right)


def _whole_quotient(left: Decimal, right: Decimal) -> Decimal:
    require(right, Error.DIVISION)
    return EXACT.divide_int(left, right)


def _modulo(left: Decimal, right: Decimal) -> Decimal:
    require(right, Error.DIVISION)
    rest = EXACT.remainder(left, right)
    return EXACT.add(rest, right) if rest and (rest < 0) != (right < 0) else rest


def _rounded(mode: str, number: Decimal, places: Decimal = Decimal(0)) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-max(min(int(places), _MOST_PLACES), -_MOST_PLACES)), mode, EXACT)


_KEEPING_DIGITS: dict[str, Callable[..., Decimal | bool]] = {
    **COMPARISONS,
    "+": lambda *numbers: reduce(EXACT.add, numbers),
    "-": lambda *numbers: (EXACT.subtract if len(numbers) == 2 else EXACT.minus)(*numbers),
    "*": EXACT.multiply,
    "/": _divide,
    "ABS": EXACT.abs,
    "INT": partial(_rounded, ROUND_FLOOR),
    "ISEVEN": lambda number: int(number) % 2 == 0,
    "ISODD": lambda number: int(number) % 2 == 1,
    "MAX": lambda *numbers: max(numbers),
    "MIN": lambda *numbers: min(numbers),
    "MOD": _modulo,
    "QUOTIENT": _whole_quotient,
    "ROUND": partial(_rounded, ROUND_HALF_UP),
    "ROUNDDOWN": partial(_rounded, ROUND_DOWN),
    "ROUNDUP": partial(_rounded, ROUND_UP),
    "SUM": lambda *numbers: reduce(EXACT.add, numbers),
    "TRUNC": partial(_rounded, ROUND_DOWN),
}
# These may make a long number out of short ones.
_GROWING = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def evaluate_long(node: Syntax, row: Mapping[str, LongCell]) -> LongCell:
    """A long number is a Decimal. Raises RowError where a function would lose whole digits of one."""
    if node.data == "field":
        return row[field_name(node)]
    if not branches(node):
        return Decimal(word(node)) if node.data == "number" and is_long(Decimal(word(node))) else constant(node)
    name, arguments = word(node).upper(), arguments_of(node)
    function = function_of(node, len(arguments))
    given = [
        (cell, read)
        for argument, read in zip(arguments, function.readers(len(arguments)), strict=True)
        if not isinstance(cell := evaluate_long(argument, row), function.skips if argument.data == "field" else ())
    ]
    try:
        values = [cell if isinstance(cell, Decimal) else read(cell) for cell, read in given]
        if name in _KEEPING_DIGITS and _are_long(name, values):
            return _KEEPING_DIGITS[name](*(Decimal(str(each)) for each in values))
        for position, (cell, read) in enumerate(given):
            if isinstance(cell, Decimal):
                values[position] = _read_long(cell, read, name)
        result: LongCell = function.compute(*values)
        return result if name in _CHOOSERS else finished(result)
    except Failure as failure:
        return failure.error
    except (ArithmeticError, ValueError):
        return Error.NUMBER


def is_long(number: Decimal) -> bool:
    return abs(number) >= LONG or Decimal(repr(float(number))) != number


def _are_long(name: str, values: list[Any]) -> bool:
    """Whether all are numbers, and one of them or their result is long."""
    kinds = set(map(type, values))
    if kinds == {float} and name in _GROWING:
        return bool(abs(reduce(_GROWING[name], values)) >= LONG)
    return Decimal in kinds and kinds <= {Decimal, float}


def _read_long(number: Decimal, read: Callable[[Cell], Any], name: str) -> Any:
    """As the argument of a function that knows only doubles."""
    if read is as_text:
        return f"{number:f}"
    if read is as_any and name in _CHOOSERS:
        return number
    needs_digits = read not in (as_any, as_truth) and name not in COMPARISONS
    if needs_digits and abs(number) >= LONG and number != as_decimal(float(number)):
        advice = "Make the field a Number first if its last digits do not matter, or use Calculator"
        raise RowError(f"{name or '%'} works with 15 digits, and {number:f} has more. {advice}")
    return read(float(number))
