"""The methods of Math, the boxed numbers and BigDecimal. library.py explains the keys."""

import decimal
import math
import operator
import random
import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from engine.errors import RowError
from engine.expressions.java.typing_rules import checked, to_primitive
from engine.expressions.java_format import to_string

ROUNDING_MODES = {
    name: getattr(decimal, f"ROUND_{name}")
    for name in ("UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN")
}

_DIGITS = 2000
_EXACT = decimal.Context(prec=_DIGITS, traps=[decimal.Inexact, decimal.DivisionByZero, decimal.InvalidOperation])
_ROUNDING = decimal.Context(prec=_DIGITS, rounding=decimal.ROUND_05UP)
_DECIMAL = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"


def _parse_whole(kind: str, text: str) -> int:
    if not re.fullmatch(r"[+-]?\d{1,40}", text):
        raise RowError(f"'{text}' is not a whole number")
    return checked(int(text), kind)


def _parse_double(text: str) -> float:
    found = re.fullmatch(rf"\s*({_DECIMAL}|NaN|[+-]?Infinity)[dDfF]?\s*", text)
    if not found:
        raise RowError(f"'{text}' is not a number")
    return float(found[1])


def _parse_decimal(text: str) -> Decimal:
    if not re.fullmatch(_DECIMAL, text):
        raise RowError(f"'{text}' is not a number")
    return Decimal(text)


def _or_nan(compute: Callable[..., float], *numbers: float) -> float:
    """Where Python raises, Java gives NaN or an infinity."""
    try:
        return compute(*numbers)
    except ValueError:
        return math.nan if numbers[0] else math.inf if compute is math.pow else -math.inf
    except OverflowError:
        return math.inf


def _to_integral(compute: Callable[[float], int], number: float) -> float:
    return math.copysign(compute(number), number) if math.isfinite(number) else number


def _round(number: float) -> int:
    return 0 if math.isnan(number) else checked(math.floor(number) + (number % 1 >= 0.5), "long")


def _compare(left: Any, right: Any) -> int:
    return (left > right) - (left < right)


def _set_scale(number: Decimal, places: int, mode: str | int | None = None) -> Decimal:
    """Older code names the mode by a number."""
    rounding = [*ROUNDING_MODES.values()][mode] if isinstance(mode, int) else mode
    scaled = number.quantize(Decimal(1).scaleb(-places), rounding, _ROUNDING if rounding else _EXACT)
    return scaled if scaled else scaled.copy_abs()


def _divide(left: Decimal, right: Decimal, places: int, mode: str | int) -> Decimal:
    return _set_scale(_ROUNDING.divide(left, right), places, mode)


def _power(number: Decimal, exponent: int) -> Decimal:
    if exponent < 0:
        raise RowError(f"a BigDecimal has no power of {exponent}")
    return _EXACT.power(number, exponent) if exponent else Decimal(1)


def _of_each_kind(kind: str) -> dict[str, Callable[..., Any]]:
    return {
        f"{kind} Math.abs({kind})": abs,
        f"{kind} Math.max({kind} {kind})": max,
        f"{kind} Math.min({kind} {kind})": min,
    }


def _of_each_box(box: str, kind: str, parse: Callable[[str], Any]) -> dict[str, Callable[..., Any]]:
    return {
        **{f"{box} {box}.{maker}({kind})": operator.pos for maker in ("new", "valueOf")},
        **{f"{box} {box}.{maker}(String)": parse for maker in ("new", "valueOf")},
        f"{kind} {box}.parse{kind.capitalize()}(String)": parse,
        f"String {box}.toString({kind})": to_string,
        f"int {box}.compare({kind} {kind})": _compare,
    }


_BOXES = ("Integer", "Long", "Double", "BigDecimal")
_PLAIN = ("sqrt", "cbrt", "exp", "log", "log10", "sin", "cos", "tan", "asin", "acos", "atan")

NUMBER_METHODS: dict[str, Callable[..., Any]] = {
    **_of_each_kind("int"),
    **_of_each_kind("long"),
    **_of_each_kind("double"),
    **{f"double Math.{name}(double)": partial(_or_nan, getattr(math, name)) for name in _PLAIN},
    "double Math.pow(double double)": partial(_or_nan, math.pow),
    "double Math.atan2(double double)": math.atan2,
    "double Math.hypot(double double)": math.hypot,
    "int Math.toIntExact(long)": lambda number: checked(number, "int"),
    "double Math.floor(double)": partial(_to_integral, math.floor),
    "double Math.ceil(double)": partial(_to_integral, math.ceil),
    "double Math.rint(double)": partial(_to_integral, round),
    "long Math.round(double)": _round,
    "double Math.signum(double)": lambda number: float(_compare(number, 0)),
    "double Math.toRadians(double)": math.radians,
    "double Math.toDegrees(double)": math.degrees,
    "long Math.floorMod(long long)": operator.mod,
    "long Math.floorDiv(long long)": operator.floordiv,
    "double Math.random()": random.random,
    **_of_each_box("Integer", "int", partial(_parse_whole, "int")),
    **_of_each_box("Long", "long", partial(_parse_whole, "long")),
    **_of_each_box("Double", "double", _parse_double),
    **{
        f"{kind} {box}#{kind}Value()": partial(to_primitive, kind)
        for box in _BOXES
        for kind in ("int", "long", "double")
    },
    **{f"int {box}#compareTo({box})": _compare for box in (*_BOXES, "Date")},
    "boolean Double#isNaN()": math.isnan,
    "boolean Double.isNaN(double)": math.isnan,
    "boolean Double#isInfinite()": math.isinf,
    "boolean Double.isInfinite(double)": math.isinf,
    "String Integer.toHexString(int)": lambda number: f"{number % 2**32:x}",
    "String Long.toHexString(long)": lambda number: f"{number % 2**64:x}",
    "boolean Boolean#booleanValue()": bool,
    **{f"Boolean Boolean.{maker}(boolean)": bool for maker in ("new", "valueOf")},
    **{
        f"Boolean Boolean.{maker}(String?)": lambda text: (text or "").lower() == "true"
        for maker in ("new", "valueOf", "parseBoolean")
    },
    "BigDecimal BigDecimal.new(String)": _parse_decimal,
    "BigDecimal BigDecimal.new(long|double)": Decimal,
    "BigDecimal BigDecimal.valueOf(long|double)": lambda number: Decimal(to_string(number)),
    "BigDecimal BigDecimal#add(BigDecimal)": _EXACT.add,
    "BigDecimal BigDecimal#subtract(BigDecimal)": _EXACT.subtract,
    "BigDecimal BigDecimal#multiply(BigDecimal)": _EXACT.multiply,
    "BigDecimal BigDecimal#divide(BigDecimal)": _EXACT.divide,
    "BigDecimal BigDecimal#divide(BigDecimal int RoundingMode|int)": _divide,
    "BigDecimal BigDecimal#divide(BigDecimal RoundingMode|int)": lambda a, b, mode: _divide(
        a, b, -a.as_tuple().exponent, mode
    ),
    "BigDecimal BigDecimal#setScale(int [RoundingMode|int])": _set_scale,
    "BigDecimal BigDecimal#remainder(BigDecimal)": _EXACT.remainder,
    "BigDecimal BigDecimal#pow(int)": _power,
    "BigDecimal BigDecimal#max(BigDecimal)": max,
    "BigDecimal BigDecimal#min(BigDecimal)": min,
    "int BigDecimal#scale()": lambda number: -number.as_tuple().exponent,
    "BigDecimal BigDecimal#negate()": _EXACT.minus,
    "BigDecimal BigDecimal#abs()": _EXACT.abs,
    "BigDecimal BigDecimal#stripTrailingZeros()": _EXACT.normalize,
    "int BigDecimal#signum()": lambda number: _compare(number, 0),
    "String BigDecimal#toPlainString()": "{:f}".format,
}
