import re
from decimal import ROUND_HALF_EVEN, Decimal

from engine.errors import UnsupportedError
from engine.expressions.formula.cells import Cell, Error, Failure, Function, as_number, as_text, require
from engine.expressions.formula.formats import formatted
from engine.expressions.formula.math_functions import rounded
from engine.values.locales import locale
from engine.values.substrings import substring_value
from engine.values.text import CONTROLS_AND_SPACE, utf16_length_value

_LONGEST_TEXT = 1 << 24
_NUMERALS = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40, "X": 10, "IX": 9}
_NUMERALS |= {"V": 5, "IV": 4, "I": 1}
_AMOUNT = re.compile(r" *([+-]?) *\$? *([+-]?) *((?:\d+(?:,\d{3,})*)?\.?\d*(?:[eE][+-]?\d+)?) *(%?) *", re.ASCII)


def _middle(text: str, start: int, count: int) -> str:
    require(start >= 1 and count >= 0, Error.VALUE)
    return substring_value(text, start - 1, start - 1 + count)


def _right(text: str, count: int = 1) -> str:
    require(count >= 0, Error.VALUE)
    return substring_value(text, max(utf16_length_value(text) - count, 0))


def _replace(text: str, start: int, count: int, new: str) -> str:
    require(count >= 0, Error.VALUE)
    return _middle(text, 1, start - 1) + new + substring_value(text, start - 1 + count)


def _find(part: str, text: str, start: int = 1) -> int:
    require(start >= 1, Error.VALUE)
    position = text.find(part, len(substring_value(text, 0, start - 1)))
    require(position >= 0, Error.VALUE)
    return utf16_length_value(text[:position]) + 1


def _substitute(text: str, old: str, new: str, occurrence: int | None = None) -> str:
    require(occurrence is None or occurrence >= 1, Error.VALUE)
    pieces = text.split(old) if old else [text]
    if occurrence is None:
        return new.join(pieces)
    return old.join(pieces[:occurrence]) + new + old.join(pieces[occurrence:]) if occurrence < len(pieces) else text


def _repeat(text: str, count: int) -> str:
    require(0 <= len(text) * count <= _LONGEST_TEXT, Error.VALUE)
    return text * count


def _character(code: int) -> str:
    require(0 <= code < 256, Error.VALUE)
    return chr(code)


def _code(text: str) -> str:
    """As text, which is how Apache POI gives it."""
    require(text, Error.VALUE)
    return str(int.from_bytes(text[0].encode("utf-16-be")[:2]))


def _roman(number: int, form: int = 0) -> str:
    if form:
        raise UnsupportedError("Only the classic form of ROMAN, number 0, is available")
    require(0 <= number < 4000, Error.VALUE)
    numeral = ""
    for letters, worth in _NUMERALS.items():
        count, number = divmod(number, worth)
        numeral += letters * count
    return numeral


def _digits(number: Decimal, grouped: bool) -> str:
    return format(number, ",f" if grouped else "f").translate({ord(","): locale().group, ord("."): locale().decimal})


def _dollar(number: float, places: int = 2) -> str:
    require(places <= 127, Error.VALUE)
    return "-" * (number < 0) + locale().currency + _digits(rounded(abs(number), places, ROUND_HALF_EVEN), grouped=True)


def _value(cell: Cell) -> float:
    found = _AMOUNT.fullmatch(cell) if isinstance(cell, str) else None
    if not found or not found[3].strip("."):
        return as_number(cell)
    number = as_number(found[1] + found[2] + found[3].replace(",", ""))
    return number / 100 if found[4] else number


def _number_value(text: str, decimal: str = "", group: str = "") -> float:
    whole, point, fraction = text.replace(" ", "").rstrip("%").partition(decimal[:1] or locale().decimal)
    digits = whole.replace(group[:1] or locale().group, "") + "." * bool(point) + fraction
    return as_number(digits or "0") / 100 ** text.count("%")


def _text(cell: Cell, excel_format: str) -> str:
    if isinstance(cell, bool):
        return as_text(cell)
    try:
        number = as_number(cell)
    except Failure:
        return as_text(cell)
    return formatted(number, excel_format)


TEXT_FUNCTIONS = {
    "CHAR": Function("i", _character),
    "CLEAN": Function("t", lambda text: re.sub(r"[\x00-\x1f]", "", text)),
    "CODE": Function("t", _code),
    "CONCAT": Function("t*", lambda *texts: "".join(texts)),
    "CONCATENATE": Function("t*", lambda *texts: "".join(texts)),
    "DOLLAR": Function("n|i", _dollar),
    "EXACT": Function("tt", str.__eq__),
    "FIND": Function("tt|i", _find),
    "FIXED": Function("n|ib", lambda number, places=2, plain=False: _digits(rounded(number, places), not plain)),
    "HYPERLINK": Function("v|v", lambda *cells: cells[-1]),
    "LEFT": Function("t|i", lambda text, count=1: _middle(text, 1, count)),
    "LEN": Function("t", utf16_length_value),
    "LOWER": Function("t", str.lower),
    "MID": Function("tii", _middle),
    "NUMBERVALUE": Function("t|tt", _number_value),
    "PROPER": Function("t", lambda text: re.sub(r"[^\W\d_]+", lambda w: w[0][0].upper() + w[0][1:].lower(), text)),
    "REPLACE": Function("tiit", _replace),
    "REPT": Function("ti", _repeat),
    "RIGHT": Function("t|i", _right),
    "ROMAN": Function("i|i", _roman),
    "SEARCH": Function("tt|i", lambda part, text, start=1: _find(part.upper(), text.upper(), start)),
    "SUBSTITUTE": Function("ttt|i", _substitute),
    "T": Function("v", lambda cell: cell if isinstance(cell, str) else ""),
    "TEXT": Function("vt", _text),
    "TEXTJOIN": Function("tbt*", lambda by, skips, *texts: by.join(text for text in texts if text or not skips)),
    "TRIM": Function("t", lambda text: re.sub(" +", " ", text.strip(CONTROLS_AND_SPACE))),
    "UPPER": Function("t", str.upper),
    "VALUE": Function("v", _value),
}
