"""The process-wide switches that Hop reads from Java's system properties."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True, slots=True)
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


_BIG_NUMBER_DIGITS = "######0.0###################"
_current: Settings | None = None
_cache_clearers: list[Callable[[], None]] = []


def configure(properties: Mapping[str, str]) -> None:
    """Whatever `properties` does not name goes back to its default."""
    global _current
    _current = Settings(
        empty_differs_from_null=_is_on(properties.get("HOP_EMPTY_STRING_DIFFERS_FROM_NULL", "")),
        lenient_numbers=_is_on(properties.get("HOP_LENIENT_STRING_TO_NUMBER_CONVERSION", "")),
        integer_mask=properties.get("HOP_DEFAULT_INTEGER_FORMAT") or "####0;-####0",
        number_mask=properties.get("HOP_DEFAULT_NUMBER_FORMAT") or "####0.0#########;-####0.0#########",
        big_number_mask=properties.get("HOP_DEFAULT_BIGNUMBER_FORMAT") or f"{_BIG_NUMBER_DIGITS};-{_BIG_NUMBER_DIGITS}",
        date_mask=properties.get("HOP_DEFAULT_DATE_FORMAT") or "yyyy/MM/dd HH:mm:ss.SSS",
        timestamp_mask=properties.get("HOP_DEFAULT_TIMESTAMP_FORMAT") or "yyyy/MM/dd HH:mm:ss.SSSSSSSSS",
        locale=_locale(properties),
        zone=properties.get("user.timezone") or _system_zone(),
    )
    for clear in _cache_clearers:
        clear()


def current() -> Settings:
    if _current is None:
        configure({})
    return cast(Settings, _current)


def cached(function: Function) -> Function:
    """Remembers a function's results until the settings change."""
    remembering = lru_cache(maxsize=4096)(function)
    _cache_clearers.append(remembering.cache_clear)
    return cast(Function, remembering)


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
