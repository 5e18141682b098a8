"""The text that a lookup gives where it finds no row, read as a value."""

import re
from contextlib import suppress
from decimal import Decimal

from engine.errors import HopError, RowError
from engine.values.convert import convert_value
from engine.values.exact import PLAIN_DECIMAL, TRUE_WORDS
from engine.values.field import Field
from engine.values.types import HopType, Value

_JAVA_DOUBLE = re.compile(rf"({PLAIN_DECIMAL.pattern}|[+-]?(?:NaN|Infinity))[dDfF]?")
_YEAR_FIRST = re.compile(
    r"\d{4}(?P<mark>[-/])\d\d(?P=mark)\d\d((?P<gap>[ T])\d\d:\d\d(?P<seconds>:\d\d(?P<ms>\.\d{3})?)?)?"
)
_EXAMPLES = {
    HopType.INTEGER: "-1",
    HopType.NUMBER: "1234.5",
    HopType.BIG_NUMBER: "1234.5",
    HopType.DATE: "9999-12-31 23:59:59",
    HopType.TIMESTAMP: "9999-12-31 23:59:59",
}


def read_default(text: str, field: Field) -> Value:
    """As Java reads each type, with no mask. Where Hop then gives null, the type's own formats are tried."""
    if field.type is HopType.BOOLEAN:
        return text.upper() in TRUE_WORDS
    if field.type is HopType.STRING or not text:
        return text or None
    if not text.strip() or text.strip().lower() == "null":
        return None
    if field.type is HopType.NUMBER and (number := _JAVA_DOUBLE.fullmatch(text.strip())):
        return float(number[1])
    if field.type.is_numeric and PLAIN_DECIMAL.fullmatch(text.strip()):
        exact = Decimal(text)
        if field.type is HopType.BIG_NUMBER or exact == exact.to_integral_value():
            return convert_value(exact, Field(field.name, HopType.BIG_NUMBER), field.type)
    for source in _sources(text.strip(), field):
        with suppress(RowError):
            return convert_value(text.strip(), source, field.type)
    example = _EXAMPLES.get(field.type)
    way_out = f"Write it as in {example}, or" if example else "Correct it, or"
    raise HopError(f"The default '{text}' of '{field.name}' is no {field.type.value}. {way_out} clear it for null")


def _sources(text: str, field: Field) -> list[Field]:
    """The formats in which to read a default, first one first."""
    if field.type.is_numeric:
        return []
    if not field.type.is_temporal:
        return [Field(field.name)]
    # Reading ignores what follows a mask's last part, so the whole text has to choose the mask.
    if iso := _YEAR_FIRST.fullmatch(text):
        clock = f"'{iso['gap']}'HH:mm{':ss' * bool(iso['seconds'])}{'.SSS' * bool(iso['ms'])}" if iso["gap"] else ""
        return [Field(field.name, mask=f"yyyy{iso['mark']}MM{iso['mark']}dd{clock}")]
    return [Field(field.name, mask="M/d/yy, h:mm a", lenient_dates=True), Field(field.name)]
