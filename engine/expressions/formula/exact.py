"""Evaluates any formula, one row at a time."""

import math
import operator
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial

from engine.errors import UnsupportedError
from engine.expressions.formula.cells import Cell, Error, Failure, Function, compare
from engine.expressions.formula.date_functions import DATE_FUNCTIONS
from engine.expressions.formula.engineering_functions import ENGINEERING_FUNCTIONS
from engine.expressions.formula.finance_functions import FINANCE_FUNCTIONS
from engine.expressions.formula.logic_functions import LOGIC_FUNCTIONS
from engine.expressions.formula.math_functions import MATH_FUNCTIONS, divide, multiply, power
from engine.expressions.formula.statistical_functions import STATISTICAL_FUNCTIONS
from engine.expressions.formula.text_functions import TEXT_FUNCTIONS
from engine.expressions.grammar import Syntax, branches, word

Evaluator = Callable[[Sequence[Cell]], Cell]

FUNCTIONS = {
    **DATE_FUNCTIONS,
    **ENGINEERING_FUNCTIONS,
    **FINANCE_FUNCTIONS,
    **LOGIC_FUNCTIONS,
    **MATH_FUNCTIONS,
    **STATISTICAL_FUNCTIONS,
    **TEXT_FUNCTIONS,
}
COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def _holds(test: Callable[[int, int], bool], left: Cell, right: Cell) -> bool:
    return test(compare(left, right), 0)


_OPERATORS = {
    **{("binary", sign): Function("vv", partial(_holds, test)) for sign, test in COMPARISONS.items()},
    ("binary", "&"): Function("tt", operator.add),
    ("binary", "+"): Function("nn", operator.add),
    ("binary", "-"): Function("nn", operator.sub),
    ("binary", "*"): Function("nn", multiply),
    ("binary", "/"): Function("nn", divide),
    ("binary", "^"): Function("nn", power),
    ("unary", "-"): Function("n", operator.neg),
    ("unary", "+"): Function("v", lambda cell: cell if isinstance(cell, str) else float(cell or 0)),
    ("percentage", ""): Function("n", lambda number: number / 100),
}


def field_name(node: Syntax) -> str:
    return word(node)[1:-1]


def arguments_of(node: Syntax) -> list[Syntax]:
    arguments = branches(node)
    return [] if [each.data for each in arguments] == ["missing"] else arguments


def constant(node: Syntax) -> Cell:
    """The value of a node that has no branches and is no field."""
    text = word(node)
    match node.data:
        case "number":
            return finished(float(text))
        case "text":
            return text[1:-1].replace('""', '"')
        case "error":
            return Error(text)
        case "name" if text.upper() in ("TRUE", "FALSE"):
            return text.upper() == "TRUE"
        case "name":
            raise UnsupportedError(f"the name {text} in a formula. A field is written as [{text}]")
    return None


def evaluator(node: Syntax, fields: list[str]) -> Evaluator:
    """A function of the values of `fields`. Raises UnsupportedError."""
    if node.data == "field":
        return operator.itemgetter(fields.index(field_name(node)))
    if not branches(node):
        value = constant(node)
        return lambda _: value
    arguments = arguments_of(node)
    function = function_of(node, len(arguments))
    steps = [
        (evaluator(argument, fields), read, function.skips if argument.data == "field" else ())
        for argument, read in zip(arguments, function.readers(len(arguments)), strict=True)
    ]

    def call(row: Sequence[Cell]) -> Cell:
        try:
            values = [read(cell) for evaluate, read, skips in steps if not isinstance(cell := evaluate(row), skips)]
            return finished(function.compute(*values))
        except Failure as failure:
            return failure.error
        except (ArithmeticError, ValueError):
            return Error.NUMBER

    return call


def function_of(node: Syntax, count: int) -> Function:
    """What an operator or a call with so many arguments stands for. Raises UnsupportedError."""
    if operation := _OPERATORS.get((node.data, word(node))):
        return operation
    name = word(node).upper()
    if name not in FUNCTIONS:
        raise UnsupportedError(f"the formula function {name}")
    if not FUNCTIONS[name].takes(count):
        raise UnsupportedError(f"the formula function {name} with {count} arguments")
    return FUNCTIONS[name]


def finished(result: Cell | int | Decimal) -> Cell:
    if isinstance(result, bool) or not isinstance(result, float | int | Decimal):
        return result
    # Adding zero turns -0.0 into 0.0.
    return float(result) + 0.0 if math.isfinite(result) else Error.NUMBER
