"""Java's `String.format`, for texts and numbers."""

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import count
from typing import Any

from engine.errors import RowError
from engine.values.locales import Locale, locale
from engine.values.number_mask import java_double_text

_SPECIFIER = re.compile(r"%(?:([1-9]\d?)\$)?([-+ ,0]*)(\d{0,4})(?:\.(\d{1,3}))?(.?)", re.DOTALL)
_HALF_UP = Context(prec=2000, rounding=ROUND_HALF_UP)


def to_string(value: Any) -> str:
    """Java's `String.valueOf`."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return f"[{', '.join(map(to_string, value))}]"
    return java_double_text(value) if isinstance(value, float) else str(value)


def java_format(template: str, values: Sequence[Any], locale_name: str = "") -> str:
    """Raises RowError."""
    positions, symbols = count(1), locale(locale_name)

    def fill(found: re.Match[str]) -> str:
        index, flags, width, precision, letter = found.groups()
        if letter in ("%", "n"):
            return "%" if letter == "%" else "\n"
        position = int(index or next(positions))
        if position > len(values):
            raise RowError(f"The format '{template}' has no value for {found[0]}")
        value, size = values[position - 1], int(width or 0)
        if letter == "b":
            text = to_string(value is not None and value is not False)
        elif value is None or letter in ("s", "S", "c"):
            text = to_string(value)[: int(precision) if precision else None]
        elif letter == "f" and type(value) in (float, Decimal):
            text = _number(Decimal(str(value)), int(precision or 6), flags, size, symbols)
        elif letter == "d" and isinstance(value, int):
            text = _number(Decimal(value), 0, flags, size, symbols)
        elif letter in ("x", "X") and isinstance(value, int):
            text = f"{value % 2**64:x}".rjust(size * ("0" in flags), "0")
        else:
            raise RowError(f"The format {found[0]} cannot show {to_string(value)}")
        text = text.upper() if letter.isupper() else text
        return text.ljust(size) if "-" in flags else text.rjust(size)

    return _SPECIFIER.sub(fill, template)


def _number(value: Decimal, places: int, flags: str, width: int, symbols: Locale) -> str:
    if not value.is_finite():
        return str(value)
    sign = "-" if value.is_signed() else "+" * ("+" in flags) or " " * (" " in flags)
    digits = format(_HALF_UP.quantize(value.copy_abs(), Decimal(1).scaleb(-places)), ",f" if "," in flags else "f")
    digits = digits.translate({ord(","): symbols.group, ord("."): symbols.decimal})
    return sign + digits.rjust((width - len(sign)) * ("0" in flags), "0")
