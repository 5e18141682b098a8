"""The switches that Hop reads from Java's system properties. Each run has its own, also in one process."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_BIG_NUMBER_DIGITS = "######0.0###################"


# Told apart by identity, which is quick to hash.
@dataclass(frozen=True, slots=True, eq=False)
class Settings:
    empty_differs_from_null: bool
    lenient_numbers: bool
    integer_mask: str
    number_mask: str
    big_number_mask: str
    date_mask: str
    timestamp_mask: str
    locale: str
    zone: str

    @classmethod
    def of(cls, properties: Mapping[str, str]) -> "Settings":
        big_number_mask = f"{_BIG_NUMBER_DIGITS};-{_BIG_NUMBER_DIGITS}"
        return cls(
            empty_differs_from_null=_is_on(properties.get("HOP_EMPTY_STRING_DIFFERS_FROM_NULL", "")),
            lenient_numbers=_is_on(properties.get("HOP_LENIENT_STRING_TO_NUMBER_CONVERSION", "")),
            integer_mask=properties.get("HOP_DEFAULT_INTEGER_FORMAT") or "####0;-####0",
            number_mask=properties.get("HOP_DEFAULT_NUMBER_FORMAT") or "####0.0#########;-####0.0#########",
            big_number_mask=properties.get("HOP_DEFAULT_BIGNUMBER_FORMAT") or big_number_mask,
            date_mask=properties.get("HOP_DEFAULT_DATE_FORMAT") or "yyyy/MM/dd HH:mm:ss.SSS",
            timestamp_mask=properties.get("HOP_DEFAULT_TIMESTAMP_FORMAT") or "yyyy/MM/dd HH:mm:ss.SSSSSSSSS",
            locale=_locale(properties),
            zone=properties.get("user.timezone") or _system_zone(),
        )


class RunSettings:
    """Those of one run and of all that it starts. Setting a switch in the JVM scope replaces them."""

    def __init__(self, properties: Mapping[str, str]) -> None:
        self.now = Settings.of(properties)

    def adopt(self) -> None:
        """Puts them in force for the rest of this thread."""
        _in_force.set(self)

    @contextmanager
    def applied(self) -> Iterator[None]:
        token = _in_force.set(self)
        try:
            yield
        finally:
            _in_force.reset(token)


_in_force: ContextVar[RunSettings | None] = ContextVar("settings", default=None)
_outside_runs: RunSettings | None = None


def configure(properties: Mapping[str, str]) -> RunSettings:
    """New settings. Until the next call they also serve what happens outside any run, such as showing its rows."""
    global _outside_runs
    _outside_runs = configured = RunSettings(properties)
    return configured


def in_force() -> RunSettings:
    return _in_force.get() or _outside_runs or configure({})


def current() -> Settings:
    return in_force().now


def cached(function: Function) -> Function:
    """Remembers a function's results, apart for each set of settings."""
    remembering = lru_cache(maxsize=4096)(lambda _, *arguments: function(*arguments))
    return cast(Function, wraps(function)(lambda *arguments: remembering(current(), *arguments)))


def _is_on(text: str) -> bool:
    return text.upper() in ("Y", "YES", "TRUE", "1")


def _locale(properties: Mapping[str, str]) -> str:
    name = os.environ.get("LC_ALL") or os.environ.get("LC_CTYPE") or os.environ.get("LANG") or "C"
    name = name.partition(".")[0].partition("@")[0]
    language, _, country = ("en_US" if name in ("C", "POSIX") else name).partition("_")
    language = properties.get("user.language", language)
    country = properties.get("user.country", country)
    return f"{language}_{country}" if country else language


def _system_zone() -> str:
    named = os.environ.get("TZ", "").lstrip(":")
    if named and not named.startswith("/"):
        return named
    import tzlocal

    return tzlocal.get_localzone_name() or "UTC"
