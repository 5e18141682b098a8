"""JSON text as the Java libraries behind Hop write it."""

import math
import re
from decimal import Decimal
from typing import Any

from engine.values.number_mask import java_double_text


class Style:
    """The libraries differ in the characters that they escape."""

    _SHORT = dict(zip('"\\/\b\f\n\r\t', '"\\/bfnrt', strict=True))

    def __init__(self, escaped: str) -> None:
        self.escaped = re.compile(escaped)

    def quoted(self, text: str) -> str:
        return f'"{self.escaped.sub(self._escape, text)}"'

    def text(self, value: Any, indent: str | None = None) -> str:
        """Compact, unless `indent` is given: then as Jackson's pretty printer lays it out."""
        if isinstance(value, str):
            return self.quoted(value)
        if isinstance(value, dict):
            if indent is None:
                return "{" + ",".join(f"{self.quoted(key)}:{self.text(each)}" for key, each in value.items()) + "}"
            inner = indent + "  "
            members = ",".join(f"\n{inner}{self.quoted(key)} : {self.text(each, inner)}" for key, each in value.items())
            return f"{{{members}\n{indent}}}" if value else "{ }"
        if isinstance(value, list):
            items = [self.text(each, indent) for each in value]
            return f"[{','.join(items)}]" if indent is None else f"[{','.join(f' {item}' for item in items)} ]"
        if isinstance(value, float) and not math.isfinite(value):
            return self.quoted(scalar_text(value))
        return "null" if value is None else scalar_text(value)

    def _escape(self, found: re.Match[str]) -> str:
        return "\\" + (self._SHORT.get(found[0]) or f"u{ord(found[0]):04X}")


JACKSON = Style(r'["\\\x00-\x1f]')
JSON_SIMPLE = Style(r'["\\/\x00-\x1f\x7f-\x9f\u2000-\u20ff]')


def scalar_text(value: bool | int | float | Decimal) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return java_double_text(value) if isinstance(value, float) else str(value)


def exact_number(text: str) -> float | Decimal:
    """A double, unless that would change the number."""
    number = float(text)
    is_short = len(text) <= 15 and 1e-300 < abs(number) < 1e300
    return number if is_short or Decimal(repr(number)) == Decimal(text) else Decimal(text)
