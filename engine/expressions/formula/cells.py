"""The values of a formula, and how one kind is taken for another. None is a blank cell."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from enum import Enum
from typing import Any

from engine.expressions.formula.serials import serial_in_text
from engine.values.text import fold_case_value

_FIFTEEN_DIGITS = Context(prec=15, rounding=ROUND_HALF_UP)
_NUMBER = re.compile(r"[\x00-\x20]*([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)[\x00-\x20]*", re.ASCII | re.IGNORECASE)
# Apache POI does arithmetic on 2/29/2024, but not on a date whose year comes first or is missing.
_NO_IMPLICIT_DATE = re.compile(r"\s*(\d{4}[-/]|\w+[-/]\d+\s*$)")
_LONGEST_PLAIN_NUMBER = 20


class Error(Enum):
    NULL = "#NULL!"
    DIVISION = "#DIV/0!"
    VALUE = "#VALUE!"
    REFERENCE = "#REF!"
    NAME = "#NAME?"
    NUMBER = "#NUM!"
    NOT_AVAILABLE = "#N/A"


Cell = float | str | bool | Error | None


class Failure(Exception):
    """Ends a function, whose result is then this error value."""

    def __init__(self, error: Error) -> None:
        self.error = error


def require(condition: object, error: Error = Error.NUMBER) -> None:
    if not condition:
        raise Failure(error)


def as_any(cell: Cell) -> Cell:
    return cell


def as_value(cell: Cell) -> float | str | bool | None:
    if isinstance(cell, Error):
        raise Failure(cell)
    return cell


def as_number(cell: Cell) -> float:
    if type(cell) is float:
        return cell
    value = as_value(cell)
    if not isinstance(value, str):
        return float(value or 0)
    found = _NUMBER.fullmatch(value)
    require(found or not _NO_IMPLICIT_DATE.match(value), Error.VALUE)
    return float(found[1]) if found else as_day(value)


def as_day(cell: Cell) -> float:
    """As `as_number`, for the few functions that take a date in any spelling."""
    if not isinstance(cell, str) or _NUMBER.fullmatch(cell):
        return as_number(cell)
    if (serial := serial_in_text(cell)) is None:
        raise Failure(Error.VALUE)
    return serial


def as_whole(cell: Cell) -> int:
    return math.floor(as_number(cell))


def as_text(cell: Cell) -> str:
    value = as_value(cell)
    if isinstance(value, bool):
        return str(value).upper()
    return number_text(value) if isinstance(value, float) else value or ""


def as_truth(cell: Cell) -> bool:
    value = as_value(cell)
    if isinstance(value, str):
        require(value.upper() in ("TRUE", "FALSE"), Error.VALUE)
        return value.upper() == "TRUE"
    return bool(value)


def as_decimal(number: float) -> Decimal:
    """The 15 digits that Excel keeps."""
    return _FIFTEEN_DIGITS.create_decimal_from_float(number).normalize(_FIFTEEN_DIGITS)


def number_text(number: float) -> str:
    # Adding zero turns -0.0 into 0.0.
    digits = as_decimal(number + 0.0)
    plain = f"{digits:f}"
    if len(plain.lstrip("-")) <= _LONGEST_PLAIN_NUMBER:
        return plain
    mantissa, _, exponent = f"{digits:E}".partition("E")
    return f"{mantissa}E{int(exponent):+03}"


def compare(left: Cell, right: Cell) -> int:
    """Numbers come before texts, and those before truth values. A blank is the empty value of the other's kind."""
    a, b = as_value(left), as_value(right)
    first: Any = a if a is not None else 0.0 if b is None else type(b)()
    second: Any = b if b is not None else type(first)()
    if type(first) is not type(second):
        first, second = ((float, str, bool).index(type(each)) for each in (first, second))
    elif isinstance(first, str):
        first, second = fold_case_value(first), fold_case_value(second)
    elif first != second and math.isclose(first, second, rel_tol=1e-13):
        first, second = as_decimal(first), as_decimal(second)
    return (first > second) - (first < second)


_READERS: dict[str, Callable[[Cell], Any]] = {
    "n": as_number,
    "i": as_whole,
    "d": as_day,
    "t": as_text,
    "b": as_truth,
    "v": as_value,
    "a": as_any,
}


@dataclass(frozen=True, slots=True)
class Function:
    """`parameters` has a letter for each: number, integer, day, text, boolean, value of any kind, or anything, even
    an error. Those after "|" are optional, and "*" repeats the last.
    """

    parameters: str
    compute: Callable[..., Any]
    # The kinds of value that it passes over when they come straight from a field.
    skips: tuple[type, ...] = ()

    def takes(self, count: int) -> bool:
        least = len(self.parameters.partition("|")[0].rstrip("*"))
        return least <= count and ("*" in self.parameters or count <= len(self.parameters.replace("|", "")))

    def readers(self, count: int) -> list[Callable[[Cell], Any]]:
        letters = self.parameters.replace("|", "").rstrip("*")
        return [_READERS[letter] for letter in letters[:count].ljust(count, letters[-1:] or "a")]
