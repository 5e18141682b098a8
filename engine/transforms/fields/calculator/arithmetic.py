"""Sums and products. The first operand decides the type, except that an Integer gives way to one with decimals."""

import math
import operator
from collections.abc import Callable
from decimal import Decimal
from functools import reduce
from typing import NamedTuple

import polars as pl

from engine.errors import RowError
from engine.transforms.fields.calculator.call import Call, Function, Operand, Result
from engine.values import big_number, integers
from engine.values.convert import convert
from engine.values.field import Field
from engine.values.java_text import java_text
from engine.values.rowwise import map_present, refuse
from engine.values.types import HopType, repeated

Operation = Callable[[pl.Series, pl.Series], pl.Series]

_LONGEST_REPEATED_TEXT = 100_000_000


class Arithmetic(NamedTuple):
    type: HopType
    add: Operation
    subtract: Operation
    multiply: Operation
    divide: Operation
    remainder: Operation

    def hundred(self, like: pl.Series) -> pl.Series:
        return repeated(100, self.type, len(like))

    def percentage(self, a: pl.Series, b: pl.Series) -> pl.Series:
        return self.divide(self.multiply(a, b), self.hundred(a))


def _number_remainder(a: pl.Series, b: pl.Series) -> pl.Series:
    # Polars' remainder is floored, and not exact.
    columns = [a.to_list(), b.to_list()]
    return map_present(lambda x, y: math.fmod(x, y) if y and math.isfinite(x) else math.nan, columns, HopType.NUMBER)


def _big_remainder(a: Decimal, b: Decimal) -> Decimal:
    if not b:
        raise RowError("Division by zero")
    return big_number.EXACT.remainder(a, b)


_ARITHMETICS = {
    arithmetic.type: arithmetic
    for arithmetic in (
        Arithmetic(HopType.NUMBER, operator.add, operator.sub, operator.mul, operator.truediv, _number_remainder),
        Arithmetic(
            HopType.INTEGER, integers.add, integers.subtract, integers.multiply, integers.divide, integers.remainder
        ),
        Arithmetic(
            HopType.BIG_NUMBER,
            big_number.add,
            big_number.subtract,
            lambda a, b: big_number.without_spare_zeros(big_number.multiply(a, b), a, b),
            lambda a, b: big_number.without_spare_zeros(big_number.divide(a, b), a),
            lambda a, b: big_number.without_spare_zeros(big_number.combine(_big_remainder, a, b), a, b),
        ),
    )
}


def numeric_type(operands: list[Operand]) -> HopType:
    """Raises BadRows if the first is no number, unless it is null throughout."""
    first = operands[0]
    if not first.type.is_numeric:
        refuse(first.column.is_not_null(), f"'{first.field.name}' is a {first.type.value}, and this needs a number")
        return HopType.NUMBER
    with_decimals = (operand.type for operand in operands if operand.type in (HopType.NUMBER, HopType.BIG_NUMBER))
    return next(with_decimals, HopType.INTEGER)


def _evaluate(formula: Callable[..., pl.Series], operands: list[Operand], kind: HopType | None = None) -> Result:
    kind = kind or numeric_type(operands)
    return Result(formula(_ARITHMETICS[kind], *(operand.to(kind) for operand in operands)), kind)


def _formula(formula: Callable[..., pl.Series], operands: int) -> Function:
    return Function(lambda call: _evaluate(formula, call.operands), HopType.NUMBER, operands)


def _add(call: Call) -> Result:
    first, operands = call.a.type, call.operands
    if first in (HopType.STRING, HopType.BOOLEAN):
        combine = operator.add if first is HopType.STRING else _either
        total = Result(reduce(combine, (operand.to(first) for operand in operands)), first)
    else:
        total = _evaluate(lambda on, *terms: reduce(on.add, terms), operands)
    if call.target.type is HopType.STRING and any(operand.type is HopType.STRING for operand in operands):
        return Result(java_text(*total), HopType.STRING)
    return total


def _either(a: pl.Series, b: pl.Series) -> pl.Series:
    return a.cast(pl.Int8) + b.cast(pl.Int8) > 0


def _subtract(call: Call) -> Result:
    kind = None if call.a.type.is_numeric else HopType.INTEGER
    return _evaluate(lambda on, a, b: on.subtract(a, b), call.operands, kind)


def _multiply(call: Call) -> Result:
    for text, count in (call.operands, call.operands[::-1]):
        if text.type is HopType.STRING and count.type.is_numeric:
            columns = [text.to(HopType.STRING).to_list(), count.to(HopType.INTEGER).to_list()]
            return Result(map_present(_repeat, columns, HopType.STRING), HopType.STRING)
    return _evaluate(lambda on, a, b: on.multiply(a, b), call.operands)


def _repeat(text: str, count: int) -> str:
    if len(text) * count > _LONGEST_REPEATED_TEXT:
        raise RowError(f"Repeating a text {count} times would pass the limit of {_LONGEST_REPEATED_TEXT} characters")
    return text if count < 0 else text * count


def _remainder(call: Call) -> Result:
    """Alone among the functions, it works in the declared type."""
    kind = call.target.type if call.target.type.is_numeric else None
    return _evaluate(lambda on, a, b: on.remainder(a, b), call.operands, kind)


def _root(square: Callable[..., pl.Series], operands: int) -> Function:
    def compute(call: Call) -> Result:
        kind = numeric_type(call.operands)
        roots = square(*(operand.to(HopType.NUMBER) for operand in call.operands)).sqrt()
        return Result(convert(roots, Field(call.target.name, HopType.NUMBER), kind), kind)

    return Function(compute, HopType.NUMBER, operands)


def _absolute(call: Call) -> Result:
    kind = numeric_type(call.operands)
    column = call.a.to(kind)
    if kind is HopType.INTEGER:
        return Result(integers.multiply(column, column.sign()), kind)
    return Result(column.abs() if kind is HopType.NUMBER else column.str.strip_prefix("-"), kind)


FUNCTIONS = {
    "ADD": Function(_add, HopType.NUMBER, 2),
    "ADD3": Function(_add, HopType.NUMBER, 3),
    "SUBTRACT": Function(_subtract, HopType.NUMBER, 2),
    "MULTIPLY": Function(_multiply, HopType.NUMBER, 2),
    "DIVIDE": _formula(lambda on, a, b: on.divide(a, b), 2),
    "REMAINDER": Function(_remainder, HopType.NUMBER, 2),
    "SQUARE": _formula(lambda on, a: on.multiply(a, a), 1),
    "SQUARE_ROOT": _root(lambda a: a, 1),
    "PERCENT_1": _formula(lambda on, a, b: on.divide(on.multiply(a, on.hundred(a)), b), 2),
    "PERCENT_2": _formula(lambda on, a, b: on.subtract(a, on.percentage(a, b)), 2),
    "PERCENT_3": _formula(lambda on, a, b: on.add(a, on.percentage(a, b)), 2),
    "COMBINATION_1": _formula(lambda on, a, b, c: on.add(a, on.multiply(b, c)), 3),
    "COMBINATION_2": _root(lambda a, b: a * a + b * b, 2),
    "ABS": Function(_absolute, HopType.INTEGER),
}
