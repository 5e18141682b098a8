"""The Java methods and constants that an expression may use.

A method's key is its signature: `Class.name` is static, `Class#name` takes its object first, and `Class.new` is a
constructor. A parameter may be `[optional]`, repeated`...`, nullable`?`, or `one|another`.
"""

import math
import os
import re
import sys
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from typing import Any

from engine.expressions.java.codec_methods import CODEC_CONSTANTS, CODEC_METHODS
from engine.expressions.java.date_methods import DATE_CONSTANTS, DATE_METHODS
from engine.expressions.java.number_methods import NUMBER_METHODS, ROUNDING_MODES
from engine.expressions.java.string_methods import STRING_METHODS
from engine.expressions.java.typing_rules import fits
from engine.expressions.java_format import to_string
from engine.values.field import Field
from engine.values.number_mask import number_mask
from engine.values.types import HopType

_SIGNATURE = re.compile(r"(\S+) (\w+)([.#])(\w+)\((.*)\)")
_PACKAGES = re.compile(
    r"^(java\.(lang|util(\.regex|\.concurrent)?|math|text|sql|net|nio\.charset)"
    r"|org\.apache\.commons\.(lang3?(\.time)?|codec\.digest)|org\.apache\.hop\.(core|pipeline\.[\w.]+\.function))"
    r"\.(?=[A-Z])"
)
_LOCALES = {"ROOT": "en_US", "US": "en_US", "UK": "en_GB", "ENGLISH": "en", "FRENCH": "fr", "GERMAN": "de"}


@dataclass(frozen=True, slots=True)
class Method:
    returns: str
    # With the object first, unless it is static.
    parameters: tuple[str, ...]
    compute: Callable[..., Any]

    def parameters_for(self, given: Sequence[str]) -> list[str] | None:
        """One for each argument, or None if it does not take these."""
        wanted = list(self.parameters)
        if wanted and wanted[-1].endswith("..."):
            repeated = wanted.pop().removesuffix("...")
            wanted += [repeated] * (len(given) - len(wanted))
        takes = len(wanted) == len(given) and all(fits(a, b.rstrip("?")) for a, b in zip(given, wanted, strict=True))
        return wanted if takes else None


def _equals(left: Any, right: Any) -> bool:
    # A BigDecimal equals only one with the same scale.
    return type(left) is type(right) and (str(left) == str(right) if isinstance(left, Decimal) else left == right)


# A number format is held as its mask, and a UUID and a locale as their texts.
_OTHER_METHODS: dict[str, Callable[..., Any]] = {
    # So `id.equals(7)` is false for an Integer field, which is a Long.
    "boolean Long#equals(Integer?)": lambda *_: False,
    "boolean Integer#equals(Long?)": lambda *_: False,
    "boolean Object#equals(Object?)": _equals,
    "String Object#toString()": to_string,
    "boolean Objects.equals(Object? Object?)": _equals,
    "boolean Objects.isNull(Object?)": lambda value: value is None,
    "boolean Objects.nonNull(Object?)": lambda value: value is not None,
    "String Objects.toString(Object? [String?])": lambda value, fallback="null": (
        fallback if value is None else to_string(value)
    ),
    "String System.getenv(String)": os.environ.get,
    "String System.lineSeparator()": lambda: "\n",
    "UUID UUID.randomUUID()": lambda: str(uuid.uuid4()),
    "Locale Locale.new(String [String])": lambda *parts: "_".join(parts),
    "Locale Locale.forLanguageTag(String)": lambda tag: tag.replace("-", "_"),
    "List Arrays.asList(String[])": list,
    "List Arrays.asList(String?...)": lambda *items: list(items),
    "boolean List#contains(String?)": list.__contains__,
    "DecimalFormat DecimalFormat.new(String)": str,
    "String DecimalFormat#format(long|double|BigDecimal)": lambda mask, number: number_mask(
        Field("number", HopType.NUMBER, mask=mask)
    ).format(number),
}

CONSTANTS: dict[str, tuple[str, Any]] = {
    "true": ("boolean", True),
    "false": ("boolean", False),
    "null": ("null", None),
    "Boolean.TRUE": ("Boolean", True),
    "Boolean.FALSE": ("Boolean", False),
    "Math.PI": ("double", math.pi),
    "Math.E": ("double", math.e),
    "Integer.MAX_VALUE": ("int", 2**31 - 1),
    "Integer.MIN_VALUE": ("int", -(2**31)),
    "Long.MAX_VALUE": ("long", 2**63 - 1),
    "Long.MIN_VALUE": ("long", -(2**63)),
    "Double.NaN": ("double", math.nan),
    "Double.MAX_VALUE": ("double", sys.float_info.max),
    "StringUtils.EMPTY": ("String", ""),
    **{f"BigDecimal.{name}": ("BigDecimal", Decimal(n)) for name, n in (("ZERO", 0), ("ONE", 1), ("TEN", 10))},
    **{f"BigDecimal.ROUND_{name}": ("int", number) for number, name in enumerate(ROUNDING_MODES)},
    **{f"RoundingMode.{name}": ("RoundingMode", mode) for name, mode in ROUNDING_MODES.items()},
    **{f"Locale.{constant}": ("Locale", name) for constant, name in _LOCALES.items()},
    **CODEC_CONSTANTS,
    **DATE_CONSTANTS,
}


def without_package(name: str) -> str:
    return _PACKAGES.sub("", name)


def index_methods(table: dict[str, Callable[..., Any]]) -> dict[str, list[Method]]:
    """Static methods by `Class.name`, and the others by `#name`. The first that takes the arguments is the one."""
    methods: dict[str, list[Method]] = {}
    for signature, compute in table.items():
        returns, owner, mark, name, listed = _SIGNATURE.findall(signature)[0]
        own = [owner] if mark == "#" else []
        overloads = methods.setdefault(f"#{name}" if own else f"{owner}.{name}", [])
        overloads += [Method(returns, each, compute) for each in _parameter_lists([*own, *listed.split()])]
    return methods


def _parameter_lists(declared: list[str]) -> Iterator[tuple[str, ...]]:
    if declared and declared[-1].startswith("["):
        yield from _parameter_lists(declared[:-1])
        declared = [*declared[:-1], declared[-1][1:-1]]
    yield from product(*(parameter.split("|") for parameter in declared))


METHODS = index_methods(STRING_METHODS | NUMBER_METHODS | DATE_METHODS | CODEC_METHODS | _OTHER_METHODS)
