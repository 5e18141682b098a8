"""Counts and limits as users type them into an option."""

import re
from decimal import Decimal

from engine.errors import HopError

_GROUPED = re.compile(r"[+-]?\d{1,3}([_ ,.]\d{3})+|[+-]?\d+(_\d+)*")
_SCALED = re.compile(r"([+-]?\d+(?:[.,]\d+)?)\s*(?:([kmgb])|(?:e|[x×]\s*10\s*\^\s*)\+?(\d{1,2}))", re.IGNORECASE)
_POWERS = {"k": 3, "m": 6, "g": 9, "b": 9}


def whole_number(text: str, option: str, *, blank: int | None = None) -> int:
    """Reads `1000`, `1,000`, `1k` and `1e3`. `option` names the setting in the error; `blank` stands for no text."""
    text = text.strip()
    if not text and blank is not None:
        return blank
    if _GROUPED.fullmatch(text):
        return int(re.sub(r"[_ ,.]", "", text))
    if match := _SCALED.fullmatch(re.sub(r"^10\s*\^\s*", "1e", text)):
        digits, suffix, exponent = match.groups()
        number = Decimal(digits.replace(",", ".")).scaleb(_POWERS[suffix.lower()] if suffix else int(exponent))
        if number == int(number):
            return int(number)
    raise HopError(f"{option} should be a whole number, not '{text}'")
