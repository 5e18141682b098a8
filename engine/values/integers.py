"""Java's arithmetic on Integer columns, except that a result out of range is an error for its row."""

import operator
from collections.abc import Callable
from typing import cast

import polars as pl

from engine.values.rowwise import refuse

# No sum or product of two numbers below this overflows.
_SMALL = 2**31


def add(left: pl.Series, right: pl.Series) -> pl.Series:
    return _checked(operator.add, left, right)


def subtract(left: pl.Series, right: pl.Series) -> pl.Series:
    return _checked(operator.sub, left, right)


def multiply(left: pl.Series, right: pl.Series) -> pl.Series:
    return _checked(operator.mul, left, right)


def divide(left: pl.Series, right: pl.Series) -> pl.Series:
    """Cut towards zero."""
    refuse((right == 0) & left.is_not_null(), "Division by zero")
    return _checked(lambda a, b: a.abs() // b.abs() * (a.sign() * b.sign()), left, right)


def remainder(left: pl.Series, right: pl.Series) -> pl.Series:
    """With the sign of `left`."""
    refuse((right == 0) & left.is_not_null(), "Division by zero")
    return _checked(lambda a, b: a.abs() % b.abs() * a.sign(), left, right)


def _checked(operation: Callable[[pl.Series, pl.Series], pl.Series], left: pl.Series, right: pl.Series) -> pl.Series:
    if _is_small(left) and _is_small(right):
        return operation(left, right)
    wide = operation(left.cast(pl.Int128), right.cast(pl.Int128))
    result = wide.cast(pl.Int64, strict=False)
    refuse(result.is_null() & wide.is_not_null(), "The result is outside the range of an Integer")
    return result


def _is_small(column: pl.Series) -> bool:
    return all(abs(cast(int, end or 0)) < _SMALL for end in (column.min(), column.max()))
