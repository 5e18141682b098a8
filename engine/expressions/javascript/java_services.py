"""What the Java classes of a script ask of the values layer: masks, zones and regular expressions."""

import contextlib
import json
import os
import re
import uuid
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from engine.errors import HopError, RowError
from engine.expressions.java_format import java_format
from engine.expressions.javascript.v8 import Services
from engine.values import java_regex
from engine.values.calendar import week_of_month, week_of_year
from engine.values.convert import convert_value
from engine.values.encodings import decode, encode
from engine.values.field import Field
from engine.values.java_codecs import digest
from engine.values.java_regex import compile_pattern
from engine.values.java_regex_syntax import respell
from engine.values.locales import locale
from engine.values.moments import from_datetime, to_datetime, zone
from engine.values.number_mask import java_double_text, number_mask
from engine.values.types import HopType

_EPOCH = datetime(1970, 1, 1)
_MILLISECOND = timedelta(milliseconds=1)
_V8_SPELLINGS = {r"\A": "^", r"\Z": "$", "(?P<": "(?<", "(?i-f:": "(?i:"}


def _wall_time(instant: int, zone_name: str) -> int:
    """The moment whose fields in UTC are those that Java shows, the Julian calendar included."""
    with contextlib.suppress(RowError):
        return (to_datetime(instant, zone_name=zone_name) - _EPOCH) // _MILLISECOND
    return zone(zone_name).wall(instant)


def _instant(wall: int, zone_name: str) -> int:
    with contextlib.suppress(OverflowError):
        return from_datetime(_EPOCH + wall * _MILLISECOND, zone_name=zone_name)
    return zone(zone_name).instant(wall)


def _week(wall_day: int, locale_name: str, first_weekday: int | None, first_days: int | None) -> dict[str, int]:
    rules = locale(locale_name)
    rules = replace(
        rules,
        first_weekday=rules.first_weekday if first_weekday is None else (first_weekday + 5) % 7,
        days_in_first_week=first_days or rules.days_in_first_week,
    )
    year, week = week_of_year(wall_day, rules)
    first = (rules.first_weekday + 1) % 7 + 1
    return {"year": year, "ofYear": week, "ofMonth": week_of_month(wall_day, rules), "firstDay": first}


def _date_field(kind: HopType, mask: str, locale_name: str, zone_name: str, lenient: bool = True) -> Field:
    return Field("date", kind, mask=mask, date_locale=locale_name, date_zone=zone_name, lenient_dates=lenient)


def _format_date(instant: int, *style: Any) -> str:
    return convert_value(instant, _date_field(HopType.DATE, *style), HopType.STRING)


def _parse_date(text: str, *style: Any) -> int:
    if not text:
        raise HopError("An empty text is no date")
    return convert_value(text, _date_field(HopType.STRING, *style), HopType.DATE)


def _short_date_mask(parts: str = "both", locale_name: str = "") -> str:
    """A locale's own short form of a "date", a "time" or "both"."""
    from babel import Locale

    styles = Locale.parse(locale(locale_name).name)
    masks = {"time": styles.time_formats["short"].pattern, "date": styles.date_formats["short"].pattern}
    return masks.get(parts) or str(styles.datetime_formats["short"]).format(*masks.values())


def _format_text(template: str, values: list[Any]) -> str:
    """A number comes as its digits in a list, with a point unless the script made it a Java Integer or Long."""
    typed = [json.loads(value[0]) if isinstance(value, list) else value for value in values]
    return java_format(template, typed)


def _number_field(mask: str, locale_name: str) -> Field:
    symbols = locale(locale_name)
    return Field("number", HopType.NUMBER, mask=mask, decimal=symbols.decimal, group=symbols.group)


def _parse_number(text: str, mask: str, locale_name: str) -> str:
    try:
        return str(number_mask(_number_field(mask, locale_name)).parse(text, lenient=True))
    except ValueError:
        raise HopError(f"'{text}' is not a number of the form {mask}") from None


def _v8_pattern(java_pattern: str) -> str | None:
    """None where V8 may match something else than Java does."""
    compile_pattern(java_pattern)
    spelling = respell(java_pattern)
    if spelling.polars is None:
        return None
    source = re.sub(r"\\U([0-9a-f]{8})", r"\\u{\1}", spelling.exact)
    for ours, theirs in _V8_SPELLINGS.items():
        source = source.replace(ours, theirs)
    return source


def _groups(text: str, pattern: str) -> tuple[str | None, ...] | None:
    found = compile_pattern(pattern).fullmatch(text)
    return found.groups() if found else None


JAVA_SERVICES: Services = {
    "wallTime": _wall_time,
    "instant": _instant,
    "week": _week,
    "zoneId": lambda name: zone(name).name,
    "formatDate": _format_date,
    "parseDate": _parse_date,
    "formatNumber": lambda text, *style: number_mask(_number_field(*style)).format(float(text)),
    "parseNumber": _parse_number,
    "doubleText": lambda text: java_double_text(float(text)),
    "v8Pattern": _v8_pattern,
    "groups": _groups,
    "countMatches": lambda text, pattern: sum(1 for _ in java_regex.find_all(compile_pattern(pattern), text)),
    "replace": lambda text, pattern, by, once: java_regex.replace(compile_pattern(pattern), text, by, first_only=once),
    "split": lambda text, pattern, limit: java_regex.split(compile_pattern(pattern), text, limit),
    "formatText": _format_text,
    "encode": lambda text, encoding: encode(text, encoding).hex(),
    "decode": lambda digits, encoding: decode(bytes.fromhex(digits), encoding),
    "digest": lambda algorithm, digits: digest(algorithm, bytes.fromhex(digits)).hex(),
    "shortDateMask": _short_date_mask,
    "environment": os.environ.get,
    "randomUuid": lambda: str(uuid.uuid4()),
}
