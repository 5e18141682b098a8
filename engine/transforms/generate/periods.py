"""The first and last moments of the days, weeks, months, quarters and years around a day."""

from collections.abc import Callable
from functools import partial

from engine.values.calendar import DAY_MS, civil_date, day_number, weekday
from engine.values.locales import locale
from engine.values.moments import zone

# The first day of the period that lies a number of periods from a day's own.
FirstDay = Callable[[int, int], int]

_SUNDAY = 6
_OFFSETS = {"last": -1, "prev": -1, "this": 0, "next": 1}


def _day(today: int, offset: int) -> int:
    return today + offset


def _week(today: int, offset: int, first_weekday: int | None = None) -> int:
    first = locale().first_weekday if first_weekday is None else first_weekday
    return today - (weekday(today) - first) % 7 + 7 * offset


def _months(today: int, offset: int, size: int) -> int:
    year, month, _ = civil_date(today)
    return day_number(year, month - (month - 1) % size + offset * size, 1)


def _boundary(today: int, first_day: FirstDay, offset: int, shift_ms: int = 0) -> int:
    return zone().instant(first_day(today, offset) * DAY_MS + shift_ms)


def _both_ends(name: str, first_day: FirstDay, offset: int, suffix: str = "") -> dict[str, Callable[[int], int]]:
    return {
        f"{name} start{suffix}": partial(_boundary, first_day=first_day, offset=offset),
        f"{name} end{suffix}": partial(_boundary, first_day=first_day, offset=offset + 1, shift_ms=-1),
    }


def _all_boundaries() -> dict[str, Callable[[int], int]]:
    found: dict[str, Callable[[int], int]] = {}
    for offset, name in enumerate(("yesterday", "today", "tomorrow"), -1):
        found |= _both_ends(name, _day, offset)
    for which, offset in _OFFSETS.items():
        for period, size in (("month", 1), ("quarter", 3), ("year", 12)):
            found |= _both_ends(f"{which} {period}", partial(_months, size=size), offset)
        found |= _both_ends(f"{which} week", _week, offset)
        found |= _both_ends(f"{which} week", partial(_week, first_weekday=_SUNDAY), offset, " us")
        found[f"{which} week open end"] = partial(
            _boundary, first_day=partial(_week, first_weekday=_SUNDAY), offset=offset + 1, shift_ms=-DAY_MS - 1
        )
    return found


# By Hop's code, such as "last month end": a function from a day's number to that instant, in the default zone.
BOUNDARIES = _all_boundaries()
