"""XPath whose names match as they are written in the document, so that no prefix has to be declared."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal
from typing import Any

from lxml import etree

from engine.errors import HopError

_NAME = r"[^\W\d][\w.-]*"
_TOKEN = re.compile(rf"""'[^']*'|"[^"]*"|\${_NAME}|(?P<name>{_NAME}(?::(?:{_NAME}|\*))?)(?P<call>\s*(?:\(|::))?""")
_CONTEXT_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|[][]|\b(position|last)\s*\(\s*\)""")
_OPERAND_END = re.compile(r"""[\w\])'".*]\s*$""")
_OPERATORS = ("and", "or", "div", "mod")
# The prefixes that Hop makes up for default namespaces.
_MADE_UP_PREFIX = re.compile(r"^pre\d+:")


def as_written(name: str) -> str:
    return _MADE_UP_PREFIX.sub("", name)


def by_written_names(path: str) -> str:
    operator_end = 0

    def name_test(token: re.Match[str]) -> str:
        nonlocal operator_end
        name = token["name"]
        if name in _OPERATORS and _OPERAND_END.search(path, operator_end, token.start()):
            operator_end = token.end()
            return token[0]
        if not name or token["call"]:
            return token[0]
        if name.endswith("*"):
            return f"*[starts-with(name(), '{name[:-1]}')]"
        return f"*[name()='{as_written(name)}']"

    return _TOKEN.sub(name_test, path)


def without_context(path: str) -> str:
    """Outside a predicate, Hop gives position() as 0 and last() as 1, where libxml2 gives an error."""
    depth = 0

    def constant(token: re.Match[str]) -> str:
        nonlocal depth
        depth += (token[0] == "[") - (token[0] == "]")
        return {"position": " 0 ", "last": " 1 "}[token[1]] if token[1] and not depth else token[0]

    return _CONTEXT_TOKEN.sub(constant, path)


def compiled(path: str, *, has_namespaces: bool) -> etree.XPath:
    """Names are tested the quicker way where the document has no namespaces."""
    try:
        return etree.XPath(by_written_names(path) if has_namespaces or ":" in path else path)
    except etree.XPathSyntaxError:
        raise HopError(f"'{path}' is not an XPath 1.0 expression") from None


def compiled_as_text(path: str, variables: Iterable[str], *, has_namespaces: bool) -> Callable[..., Any]:
    """A function from an element, and the variables by keyword, to the text that the path gives."""
    find = compiled(path, has_namespaces=has_namespaces)
    # libxml2 would cut a number's digits, and give a large one an exponent. Any element shows an expression's type.
    with suppress(etree.XPathEvalError):
        if isinstance(find(etree.Element("any"), **dict.fromkeys(variables, "")), float):
            return lambda element, **values: _number_text(find(element, **values))
    return etree.XPath(f"string({find.path})", smart_strings=False)


def _number_text(number: Any) -> str:
    return f"{Decimal(repr(number or 0)).normalize():f}"
