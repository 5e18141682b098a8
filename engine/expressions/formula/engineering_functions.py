"""Other bases than ten, and complex numbers."""

import re
from collections.abc import Callable

from engine.expressions.formula.cells import Error, Failure, Function, number_text, require

_COMPLEX = re.compile(r"(?P<real>[+-]?[\d.]+(?:E[+-]?\d+)?(?![\d.]*[ij]))?(?:(?P<imaginary>[+-]?[\d.]*)[ij])?")


def _from_base(base: int) -> Callable[[str], int]:
    def compute(digits: str) -> int:
        require(len(digits) <= 10 and (digits.isalnum() or not digits))
        number = int(digits or "0", base)
        # Ten digits are in two's complement.
        return number - base**10 if number >= base**10 // 2 else number

    return compute


def _digits(number: float, letter: str, base: int) -> str:
    require(-(base**10) // 2 <= number < base**10 // 2)
    return format(int(number) % base**10, letter)


def _binary(number: float, places: int = 10) -> str:
    """Apache POI checks that the digits fit, but does not pad them."""
    digits = _digits(number, "b", 2)
    require(len(digits) <= places)
    return digits


def _hexadecimal(number: float, places: int = 0) -> str:
    require(0 <= places <= 10)
    return _digits(number, "X", 16).rjust(places, "0")


def _complex(real: float, imaginary: float, unit: str = "i") -> str:
    require(unit in ("i", "j", ""), Error.VALUE)
    start = number_text(real) if real else ""
    if not imaginary:
        return start
    sign = "+" if start and imaginary > 0 else ""
    factor = "" if imaginary == 1 else number_text(imaginary)
    return f"{start}{sign}{factor}{unit or 'i'}"


def _complex_part(text: str, part: str) -> str:
    found = _COMPLEX.fullmatch(text)
    if not found:
        raise Failure(Error.NUMBER)
    digits = found[part]
    return "0" if digits is None else (digits + "1" * (digits in ("", "+", "-"))).removeprefix("+")


ENGINEERING_FUNCTIONS = {
    "BIN2DEC": Function("t", _from_base(2)),
    "COMPLEX": Function("nn|t", _complex),
    "DEC2BIN": Function("n|i", _binary),
    "DEC2HEX": Function("n|i", _hexadecimal),
    "DELTA": Function("nn", lambda left, right: int(left == right)),
    "HEX2DEC": Function("t", _from_base(16)),
    "IMAGINARY": Function("t", lambda text: _complex_part(text, "imaginary")),
    "IMREAL": Function("t", lambda text: _complex_part(text, "real")),
    "OCT2DEC": Function("t", _from_base(8)),
}
