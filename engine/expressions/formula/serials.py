"""Excel's dates: days counted from 1899-12-31, with a 29 February 1900 that never was."""

import math
import re
from datetime import date, datetime, timedelta

import polars as pl

from engine.values.calendar import DAY_MS
from engine.values.moments import now_ms, to_datetime, zone
from engine.values.rowwise import only

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905

_ORIGIN = datetime(1899, 12, 30)
_FIRST_OF_MARCH = 61
_UNIX_EPOCH = 25569
_DAYS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(?P<year>\d{4})([-/])(?P<month>\w+)\2(?P<day>\d\d?)",
        r"(?P<day>\d\d?)([- ])(?P<month>\w+)\2(?P<year>\d{4})",
        r"(?P<month>\w+)/(?P<day>\d\d?)/(?P<year>\d{4})",
        r"(?P<month>\w+)[-/](?P<day>\d\d?)(?P<year>)(?![-/\d])",
    )
]
_TIME = re.compile(r"[ T]?(\d\d?):(\d\d?)(?::(\d\d?)(?:\.\d{3})?)?(?: ([AP])M)?", re.ASCII | re.IGNORECASE)


def serial_of(moment: datetime) -> float:
    """-1 before 1900, as in Apache POI."""
    span = moment - _ORIGIN
    serial = span.days + (span.seconds * 1000 + span.microseconds // 1000) / DAY_MS
    return -1.0 if moment.year < 1900 else serial - (serial < _FIRST_OF_MARCH)


def moment_of(serial: float) -> datetime:
    """Raises ValueError or OverflowError for what is no date."""
    if serial < 0:
        raise ValueError(serial)
    days = math.floor(serial)
    return _ORIGIN + timedelta(days + (days < _FIRST_OF_MARCH), milliseconds=int((serial - days) * DAY_MS + 0.5))


def now() -> float:
    return serial_of(to_datetime(now_ms()))


def serials_of(dates: pl.Series) -> pl.Series:
    """Of a Date column. Negative before 1899-12-31."""
    walls = zone().walls(dates)
    # By a column, since Polars' division by a single number is inexact.
    day = pl.repeat(float(DAY_MS), len(walls), eager=True)
    serials = (walls // DAY_MS + _UNIX_EPOCH) + (walls % DAY_MS) / day
    return serials - (serials < _FIRST_OF_MARCH).cast(pl.Int8)


def walls_of(serials: pl.Series) -> pl.Series:
    """Wall times in milliseconds, and null for what is no date."""
    serials = only(serials, serials.is_between(0, 1e9))
    days = serials.floor()
    time = ((serials - days) * DAY_MS + 0.5).cast(pl.Int64)
    return (days.cast(pl.Int64) + (days < _FIRST_OF_MARCH).cast(pl.Int64) - _UNIX_EPOCH) * DAY_MS + time


def day_in_text(text: str) -> tuple[float, str] | None:
    """The date that a text starts with, and the rest of it."""
    found = next(filter(None, (pattern.match(text) for pattern in _DAYS)), None)
    if not found:
        return None
    named = (number for number, name in enumerate(MONTHS, 1) if name.lower().startswith(found["month"].lower()))
    try:
        month = int(found["month"]) if found["month"].isdigit() else next(named, 0)
        day = datetime(int(found["year"] or date.today().year), month, int(found["day"]))
    except (ValueError, OverflowError):
        return None
    return serial_of(day), text[found.end() :]


def serial_in_text(text: str) -> float | None:
    """Of a date, a time of day, or both."""
    day, rest = day_in_text(text.strip()) or (0.0, text.strip())
    time = _TIME.fullmatch(rest)
    if not time:
        return day if day and not rest else None
    hours, minutes, seconds = (int(part or 0) for part in time.groups()[:3])
    if time[4]:
        hours = hours % 12 + 12 * (time[4].upper() == "P")
    return day + (hours * 3600 + minutes * 60 + seconds) / 86400 if hours < 24 and max(minutes, seconds) < 60 else None
