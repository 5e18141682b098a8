"""Lends scripts some of the classes that Java expressions have. runtime/java_library.js is the other side.

A value travels as its Java type and its JSON form.
"""

from collections.abc import Callable
from decimal import Decimal
from itertools import product
from typing import Any

from engine.errors import HopError
from engine.expressions.java.library import CONSTANTS, METHODS, Method, without_package
from engine.expressions.java.typing_rules import present
from engine.expressions.javascript.v8 import Services

Typed = tuple[str, Any]

LENT_CLASSES = (
    "java.math.BigDecimal",
    "java.math.RoundingMode",
    "java.net.URLDecoder",
    "java.net.URLEncoder",
    "java.nio.charset.StandardCharsets",
    "java.text.Normalizer",
    "java.util.Base64",
    "org.apache.commons.codec.digest.DigestUtils",
    "org.apache.commons.lang3.StringUtils",
    "org.apache.hop.core.Const",
)

_FROM_JSON: dict[str, Callable[[Any], Any]] = {
    "BigDecimal": Decimal,
    "byte[]": bytes.fromhex,
    "double": float,
    "int": lambda digits: int(float(digits)),
}
_TO_JSON: dict[str, Callable[[Any], Any]] = {"BigDecimal": str, "byte[]": bytes.hex}


def has_member(java_class: str, member: str) -> bool:
    name = f"{without_package(java_class)}.{member}"
    return name in METHODS or any(constant == name or constant.startswith(f"{name}.") for constant in CONSTANTS)


def has_method(name: str) -> bool:
    """Whether some object of the library has it."""
    return f"#{name}" in METHODS


def _call(name: str, arguments: list[Typed]) -> Typed:
    method, given = _overload(name, [kind for kind, _ in arguments])
    try:
        result = method.compute(*map(_argument, given, method.parameters, (value for _, value in arguments)))
    except (ArithmeticError, LookupError, MemoryError) as error:
        raise HopError(f"Java's {name.lstrip('#')} failed: {type(error).__name__}") from None
    return method.returns, _as_json(method.returns, result)


def _overload(name: str, kinds: list[str]) -> tuple[Method, list[str]]:
    """With the types to pass the arguments as. Rhino prefers a double for a number, then an int, then a text."""
    methods = [method for method in METHODS.get(name, ()) if len(method.parameters) == len(kinds)]
    choices = [("double", "int", "String") if kind == "number" else (kind,) for kind in kinds]
    for given in map(list, product(*choices)) if methods else ():
        for method in methods:
            if method.parameters_for(given) is not None:
                return method, given
    raise HopError(f"Java's {name.lstrip('#')} is not available for ({', '.join(kinds)})")


def _argument(kind: str, parameter: str, value: Any) -> Any:
    if value is None:
        return None if parameter.endswith("?") else present(value)
    return _FROM_JSON[kind](value) if kind in _FROM_JSON else value


def _as_json(kind: str, value: Any) -> Any:
    return _TO_JSON[kind](value) if kind in _TO_JSON else value


def _constant(name: str) -> Typed | None:
    if name not in CONSTANTS:
        return None
    kind, value = CONSTANTS[name]
    return kind, _as_json(kind, value)


LIBRARY_SERVICES: Services = {"javaCall": _call, "javaConstant": _constant}
