"""Cron expressions, with the meaning that they have in a crontab."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta
from heapq import merge
from itertools import groupby
from zoneinfo import ZoneInfo

from cron_descriptor import ExpressionDescriptor
from croniter import CroniterBadDateError, CroniterError, croniter

from jobs.errors import Refused
from jobs.schedules.wall_clock import first_reached, showings

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_FIELDS = {
    "minute": "0 to 59",
    "hour": "0 to 23",
    "day of month": "1 to 31, or L for the last",
    "month": "1 to 12, or jan to dec",
    "day of week": "0 to 7, or sun to sat",
}
_NUMBERED = {"month": croniter.ALPHACONV[3], "day of week": croniter.ALPHACONV[4]}
# croniter takes more, such as R for a random value.
_TERM = re.compile(r"l|(\*|(?P<low>[0-9]+)(-(?P<high>[0-9]+))?)(/[0-9]+)?")
_DAY = timedelta(days=1)


class Cron:
    """croniter finds the days. The times on them are placed here, as it would run a repeated 02:30 twice."""

    def __init__(self, expression: str, zone: ZoneInfo) -> None:
        self.zone = zone
        self._minute, self._hour, self._day, self._month, self._weekday = _fields_of(expression)
        minutes, hours = croniter.expand(f"{self._minute} {self._hour} * * *")[0][:2]
        self._seconds_of_day = [
            int(hour) * 3600 + int(minute) * 60
            for hour in (range(24) if hours == ["*"] else hours)
            for minute in (range(60) if minutes == ["*"] else minutes)
        ]
        self._at_fixed_times = not self._minute.startswith("*") and not self._hour.startswith("*")
        self._on_either_day = not self._day.startswith("*") and not self._weekday.startswith("*")
        if next(self._days_after(datetime(2000, 1, 1)), None) is None:
            raise Refused(f"'{expression}' never comes: none of its months has such a day", field="cron")

    def after(self, instant: int) -> Iterator[int]:
        # A time that was jumped over late yesterday may fall to today.
        for midnight in self._days_after(
            datetime.combine(datetime.fromtimestamp(instant, self.zone), time()) - 2 * _DAY
        ):
            if later := [each for each in self._instants_on(midnight) if each > instant]:
                yield from later
                instant = later[-1]

    def words(self) -> str:
        parts = ExpressionDescriptor(
            f"{self._minute} {self._hour} {self._day.upper()} {self._month} {self._weekday}",
            use_24hour_time_format=True,
            locale_code="en_US",
        )
        times = parts.get_time_of_day_description().strip()
        if len(self._seconds_of_day) <= 4:
            times = "at " + ", ".join(f"{each // 3600:02}:{each // 60 % 60:02}" for each in self._seconds_of_day)
        elif self._minute == "0" and not times.startswith("every"):
            times = f"on the hour, {times}"
        day = parts.get_day_of_month_description() if self._day != "*" else ""
        weekday = parts.get_day_of_week_description() if self._weekday != "*" else ""
        if self._on_either_day:
            # The library would say "only on Friday".
            weekday = " and also " + weekday.removeprefix(", ").removeprefix("only ")
        text = f"{times}{day}{weekday}{parts.get_month_description()}"
        if self._at_fixed_times and (self._day, self._month, self._weekday) == ("*", "*", "*"):
            text += ", every day"
        return text[0].upper() + text[1:]

    def _days_after(self, midnight: datetime) -> Iterator[datetime]:
        both = [f"{self._day} {self._month} {self._weekday}"]
        either = [f"{self._day} {self._month} *", f"* {self._month} {self._weekday}"]
        days = merge(*(_midnights(fields, midnight) for fields in (either if self._on_either_day else both)))
        return (day for day, _ in groupby(days))

    def _instants_on(self, midnight: datetime) -> list[int]:
        start, end = first_reached(midnight, self.zone), first_reached(midnight + _DAY, self.zone)
        if end - start == _DAY.total_seconds():
            return [start + seconds for seconds in self._seconds_of_day]
        walls = [midnight + timedelta(seconds=seconds) for seconds in self._seconds_of_day]
        if self._at_fixed_times:
            return sorted({first_reached(wall, self.zone) for wall in walls})
        return sorted(instant for wall in walls for instant in showings(wall, self.zone))


def _midnights(day_fields: str, after: datetime) -> Iterator[datetime]:
    with suppress(CroniterBadDateError):
        yield from croniter(f"0 0 {day_fields}", after, day_or=False).all_next(datetime)


def _fields_of(expression: str) -> list[str]:
    fields = _NICKNAMES.get(expression.strip().lower(), expression).split()
    if len(fields) != len(_FIELDS):
        raise Refused(f"A cron expression has 5 fields ({', '.join(_FIELDS)}), not {len(fields)}", field="cron")
    return [_plain_field(name, text) for name, text in zip(_FIELDS, fields, strict=True)]


def _plain_field(name: str, text: str) -> str:
    """With numbers for names."""
    numbers = _NUMBERED.get(name, {})
    plain = re.sub("[a-z]{3}", lambda word: str(numbers.get(word[0], word[0])), text.lower())
    terms = [_TERM.fullmatch(term) for term in plain.split(",")]
    if all(terms):
        # To croniter, 5-5 is the whole way round.
        plain = ",".join(term["low"] if _is_one_value(term) else term[0] for term in terms if term)
        with suppress(CroniterError):
            croniter.expand(" ".join(plain if each == name else "*" for each in _FIELDS))
            return plain
    raise Refused(f"'{text}' is no {name}: use {_FIELDS[name]}, with * , - and /", field="cron")


def _is_one_value(term: re.Match[str]) -> bool:
    return bool(term["high"]) and int(term["low"]) == int(term["high"])
