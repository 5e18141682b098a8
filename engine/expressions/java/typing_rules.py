"""Java's types, by their names, and its arithmetic. Whole numbers are `int`, and a char is a `str` of one letter."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from engine.errors import RowError
from engine.values.java_text import java_text
from engine.values.moments import NANOS_PER_MS
from engine.values.types import HopType, column_of

BOXES = {"int": "Integer", "long": "Long", "double": "Double", "boolean": "Boolean", "char": "Character"}
UNBOXED = {box: primitive for primitive, box in BOXES.items()}
# Each widens to those after it.
NUMBERS = ("char", "int", "long", "double")

_LIMITS = {"int": 2**31, "long": 2**63}


@dataclass(frozen=True, order=True, slots=True)
class JavaDate:
    milliseconds: int
    # A Timestamp's nanoseconds within the millisecond.
    beyond: int = 0
    is_timestamp: bool = field(default=False, compare=False)

    def stored_as(self, kind: HopType) -> int:
        return self.milliseconds * NANOS_PER_MS + self.beyond if kind is HopType.TIMESTAMP else self.milliseconds

    def __str__(self) -> str:
        kind = HopType.TIMESTAMP if self.is_timestamp else HopType.DATE
        return java_text(column_of([self.stored_as(kind)], kind), kind).item()


def primitive(kind: str) -> str:
    return UNBOXED.get(kind, kind)


def promoted(*kinds: str) -> str | None:
    """The type in which Java does arithmetic on these, if they are numbers."""
    unboxed = ["int", *map(primitive, kinds)]
    return max(unboxed, key=NUMBERS.index) if all(kind in NUMBERS for kind in unboxed) else None


def fits(given: str, wanted: str) -> bool:
    """Whether a method that wants one type takes the other."""
    if wanted in NUMBERS and primitive(given) in NUMBERS:
        return NUMBERS.index(primitive(given)) <= NUMBERS.index(wanted)
    if given == "null":
        return wanted not in BOXES
    return wanted == "Object" or primitive(given) == primitive(wanted) or (given, wanted) == ("Timestamp", "Date")


def present(value: Any) -> Any:
    if value is None:
        raise RowError("a value is null where Java needs one (NullPointerException)")
    return value


def checked(number: int, kind: str) -> int:
    """Java would wrap around without a word."""
    if not -_LIMITS[kind] <= number < _LIMITS[kind]:
        raise RowError(f"{number} is too large for Java's {kind}")
    return number


def to_primitive(kind: str, value: Any) -> Any:
    present(value)
    if kind == "boolean":
        return value
    number = ord(value) if isinstance(value, str) else value
    if kind == "double":
        return float(number)
    whole = 0 if math.isnan(number) else int(number)
    return chr(whole % 0x10000) if kind == "char" else checked(whole, kind)


def _divide_doubles(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def _divide_wholes(left: int, right: int) -> int:
    if not right:
        raise RowError("division by zero")
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


Operation = Callable[[Any, Any], Any]

_COMMON: dict[str, Operation] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
BITWISE: dict[str, Operation] = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
ON_WHOLES = {**_COMMON, **BITWISE, "/": _divide_wholes, "%": lambda a, b: a - b * _divide_wholes(a, b)}
ON_DOUBLES = {
    **_COMMON,
    "/": _divide_doubles,
    "%": lambda a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan,
}
COMPARISONS: dict[str, Operation] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
