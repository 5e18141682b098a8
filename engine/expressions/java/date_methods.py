"""The methods of dates and their formats. library.py explains the keys."""

from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl

from engine.expressions.java.typing_rules import ON_WHOLES, JavaDate
from engine.values import date_arithmetic
from engine.values.calendar import DAY_MS, day_number
from engine.values.convert import convert_value
from engine.values.field import Field
from engine.values.moments import NANOS_PER_MS, now_ms, to_datetime, zone
from engine.values.types import HopType

_UNIT_MS = {"Days": DAY_MS, "Hours": 3_600_000, "Minutes": 60_000, "Seconds": 1000}


def _date_format(mask: str, locale: str = "") -> Field:
    return Field("date", mask=mask, date_locale=locale, lenient_dates=True)


def _format(style: Field, date: JavaDate) -> str:
    return convert_value(date.milliseconds, style.but(type=HopType.DATE), HopType.STRING)


def _parse(style: Field, text: str) -> JavaDate:
    if not text:
        raise ValueError("an empty text is no date")
    return JavaDate(convert_value(text, style, HopType.DATE))


def _timestamp(text: str) -> JavaDate:
    if not text:
        raise ValueError("an empty text is no timestamp")
    milliseconds, beyond = divmod(convert_value(text, Field("timestamp"), HopType.TIMESTAMP), NANOS_PER_MS)
    return JavaDate(milliseconds, beyond, is_timestamp=True)


def _start_of_day(year: int, month: int, day: int) -> JavaDate:
    return JavaDate(zone().instant(day_number(1900 + year, month + 1, day) * DAY_MS))


def _on_calendar(add: Callable[[pl.Series, pl.Series], pl.Series], scale: int, date: JavaDate, count: int) -> JavaDate:
    return JavaDate(add(pl.Series([date.milliseconds]), pl.Series([count * scale])).item())


def _elapsed(step_ms: int, date: JavaDate, count: int) -> JavaDate:
    return JavaDate(date.milliseconds + count * step_ms)


def _in_units(wanted_ms: int, own_ms: int, duration: int) -> int:
    return ON_WHOLES["/"](duration * own_ms, wanted_ms)


# A format is held as a Field, and a unit of time as its milliseconds.
DATE_METHODS: dict[str, Callable[..., Any]] = {
    "long System.currentTimeMillis()": now_ms,
    "Date Date.new()": lambda: JavaDate(now_ms()),
    "Date Date.new(long)": JavaDate,
    "Date Date.new(int int int)": _start_of_day,
    "Timestamp Timestamp.new(long)": partial(JavaDate, is_timestamp=True),
    "Timestamp Timestamp.valueOf(String)": _timestamp,
    "long Date#getTime()": lambda date: date.milliseconds,
    "boolean Date#before(Date)": JavaDate.__lt__,
    "boolean Date#after(Date)": JavaDate.__gt__,
    "int Date#getYear()": lambda date: to_datetime(date.milliseconds).year - 1900,
    "int Date#getMonth()": lambda date: to_datetime(date.milliseconds).month - 1,
    "int Date#getDate()": lambda date: to_datetime(date.milliseconds).day,
    "int Date#getDay()": lambda date: to_datetime(date.milliseconds).isoweekday() % 7,
    "int Date#getHours()": lambda date: to_datetime(date.milliseconds).hour,
    "int Date#getMinutes()": lambda date: to_datetime(date.milliseconds).minute,
    "int Date#getSeconds()": lambda date: to_datetime(date.milliseconds).second,
    "SimpleDateFormat SimpleDateFormat.new(String [Locale])": _date_format,
    "String SimpleDateFormat#format(Date)": _format,
    "Date SimpleDateFormat#parse(String)": _parse,
    "Date DateUtils.addYears(Date int)": partial(_on_calendar, date_arithmetic.add_months, 12),
    "Date DateUtils.addMonths(Date int)": partial(_on_calendar, date_arithmetic.add_months, 1),
    "Date DateUtils.addDays(Date int)": partial(_on_calendar, date_arithmetic.add_days, 1),
    **{
        f"Date DateUtils.add{unit}(Date int)": partial(_elapsed, _UNIT_MS[unit])
        for unit in ("Hours", "Minutes", "Seconds")
    },
    **{f"long TimeUnit#to{unit}(long)": partial(_in_units, size) for unit, size in (_UNIT_MS | {"Millis": 1}).items()},
}
DATE_CONSTANTS: dict[str, tuple[str, Any]] = {
    f"TimeUnit.{unit.upper()}": ("TimeUnit", size) for unit, size in (_UNIT_MS | {"Milliseconds": 1}).items()
}
