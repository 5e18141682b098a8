"""The conditions of JSONPath's filters, such as `[?(@.price < 10 && @.isbn)]`."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

from engine.errors import HopError
from engine.formats.json.parsing import parse_json
from engine.values.java_regex import compile_pattern
from engine.values.json_text import scalar_text

# Both take the item that is tested, and the document. An operand gives a list of its one value, or an empty one.
Condition = Callable[[Any, Any], bool]
Operand = Callable[[Any, Any], list[Any]]

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_PATH = rf"""[@$](?:\[(?:{QUOTED}|\[[^\]]*]|[^\]'"\[])*]|\(\)|[^\s\[()<>=!~&|])*"""
_LITERAL = rf"""{QUOTED}|[\[{{](?:{QUOTED}|[^\]}}'"])*[\]}}]|-?\d[\d.]*(?:[eE][-+]?\d+)?|true|false|null"""


def _is_number(value: Any) -> bool:
    return type(value) in (int, float, Decimal)


def _same(left: Any, right: Any) -> bool:
    return left == right and isinstance(left, bool) == isinstance(right, bool)


def _equal(left: Any, right: Any) -> bool:
    """A number also equals its text."""
    for number, text in ((left, right), (right, left)):
        if _is_number(number) and isinstance(text, str):
            with suppress(InvalidOperation):
                return Decimal(text) == Decimal(str(number))
    return _same(left, right)


def _ordered(test: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda a, b: (_is_number(a) and _is_number(b) or isinstance(a, str) and isinstance(b, str)) and test(a, b)


def _among(value: Any, items: Any) -> bool:
    return isinstance(items, list) and any(_equal(value, item) for item in items)


def _of_lists(combine: Callable[[list[bool]], bool]) -> Callable[[Any, Any], bool]:
    return lambda a, b: isinstance(a, list) and isinstance(b, list) and combine([_among(item, b) for item in a])


_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "===": _same,
    "!==": lambda a, b: not _same(a, b),
    "==": _equal,
    "!=": lambda a, b: not _equal(a, b),
    "<=": _ordered(operator.le),
    ">=": _ordered(operator.ge),
    "<": _ordered(operator.lt),
    ">": _ordered(operator.gt),
    "in": _among,
    "nin": lambda a, b: not _among(a, b),
    "subsetof": _of_lists(all),
    "anyof": _of_lists(any),
    "noneof": _of_lists(lambda found: not any(found)),
    "all": lambda a, b: _of_lists(all)(b, a),
    "contains": lambda a, b: b in a if isinstance(a, str) and isinstance(b, str) else _among(b, a),
    "size": lambda a, b: isinstance(a, str | list) and len(a) == b,
    "empty": lambda a, b: isinstance(a, str | list | dict) and (not a) == b,
}


class FilterParser:
    def __init__(self, text: str, whole_path: str, compile_path: Callable[[str], Operand]) -> None:
        """`text` starts after `[?`."""
        self._rest, self._whole_path, self._compile_path = text, whole_path, compile_path

    def parse(self) -> tuple[Condition, str]:
        """The condition, and the text after its closing bracket."""
        condition = self._either()
        self._expect("]")
        return condition, self._rest

    def _take(self, pattern: str) -> str:
        found = re.match(rf"\s*({pattern})", self._rest, re.IGNORECASE)
        self._rest = self._rest[found.end() :] if found else self._rest
        return found[1] if found else ""

    def _expect(self, pattern: str) -> str:
        if taken := self._take(pattern):
            return taken
        raise HopError(f"The filter in the JSON path {self._whole_path} cannot be read from '{self._rest}' on")

    def _either(self) -> Condition:
        parts = [self._both()]
        while self._take(r"\|\|"):
            parts.append(self._both())
        return parts[0] if len(parts) == 1 else lambda item, root: any(part(item, root) for part in parts)

    def _both(self) -> Condition:
        parts = [self._single()]
        while self._take("&&"):
            parts.append(self._single())
        return parts[0] if len(parts) == 1 else lambda item, root: all(part(item, root) for part in parts)

    def _single(self) -> Condition:
        if self._take("!"):
            negated = self._single()
            return lambda item, root: not negated(item, root)
        if self._take(r"\("):
            enclosed = self._either()
            self._expect(r"\)")
            return enclosed
        left = self._operand()
        if self._take("=~"):
            return self._matching(left)
        if not (name := self._take("|".join(_OPERATORS))):
            return lambda item, root: bool(left(item, root))
        test, right = _OPERATORS[name.lower()], self._operand()
        return lambda item, root: test(*(left(item, root) or [None]), *(right(item, root) or [None]))

    def _matching(self, left: Operand) -> Condition:
        expression, _, flags = self._expect(r"/(?:[^/\\]|\\.)*/[a-z]*")[1:].rpartition("/")
        pattern = compile_pattern(f"(?{flags}){expression}" if flags else expression)

        def matches(value: Any) -> bool:
            if isinstance(value, list):
                return any(map(matches, value))
            if value is None or isinstance(value, dict):
                value = ""
            return bool(pattern.fullmatch(value if isinstance(value, str) else scalar_text(value)))

        return lambda item, root: matches(left(item, root))

    def _operand(self) -> Operand:
        if path := self._take(_PATH):
            return self._compile_path(path)
        literal = parse_json(f"[{self._expect(_LITERAL)}]")
        return lambda _item, _root: literal
