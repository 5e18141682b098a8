"""The parts of dates, and sums with them, for columns: what `calendar` does for single values.

`days` count from 1970-01-01 on the local clock, and `instants` are a Date column, read in the default zone.
"""

from typing import cast

import polars as pl

from engine.values import integers
from engine.values.calendar import DAY_MS, FIRST_GREGORIAN_DAY, civil_date, day_number
from engine.values.moments import zone
from engine.values.rowwise import map_distinct
from engine.values.types import HopType, repeated

_LAST_DAY_IN_POLARS = day_number(200_000, 1, 1)
_CIVIL_PARTS = ("year", "month", "day")


def local_days(instants: pl.Series) -> pl.Series:
    return zone().walls(instants) // DAY_MS


def years(days: pl.Series) -> pl.Series:
    """Astronomical: 1 BC is 0."""
    return _civil_part(days, "year")


def months(days: pl.Series) -> pl.Series:
    return _civil_part(days, "month")


def days_of_month(days: pl.Series) -> pl.Series:
    return _civil_part(days, "day")


def days_of_year(days: pl.Series) -> pl.Series:
    return days - day_numbers(years(days), 1, 1) + 1


def weekdays(days: pl.Series) -> pl.Series:
    """From Monday as 0."""
    return (days + 3) % 7


def weeks(days: pl.Series, first_weekday: int, days_in_first_week: int) -> tuple[pl.Series, pl.Series]:
    """The year that each day's week belongs to, and the week's number."""
    deciding_day = days - (weekdays(days) - first_weekday) % 7 + (7 - days_in_first_week)
    return years(deciding_day), (days_of_year(deciding_day) + 6) // 7


def day_numbers(year: pl.Series, month: pl.Series | int, day: pl.Series | int) -> pl.Series:
    """A month or a day that is out of range rolls over."""
    since_march = year * 12 + month - 3
    year = since_march // 12
    julian = year * 365 + year // 4 + (since_march % 12 * 153 + 2) // 5 + day - 719_471
    gregorian = julian - year // 100 + year // 400 + 2
    return gregorian.zip_with(gregorian >= FIRST_GREGORIAN_DAY, julian)


def add_steps(instants: pl.Series, counts: pl.Series, step_ms: int) -> pl.Series:
    """Elapsed time, whatever the clocks do meanwhile. Raises BadRows."""
    return integers.add(instants, integers.multiply(counts, repeated(step_ms, HopType.INTEGER, len(counts))))


def add_days(instants: pl.Series, counts: pl.Series) -> pl.Series:
    """At the same time on the clock, unless keeping that would change the day. Raises BadRows."""
    moved, where = add_steps(instants, counts, DAY_MS), zone()
    if where.fixed_offset is not None:
        return moved
    corrected = moved + where.offsets(instants) - where.offsets(moved)
    return corrected.zip_with(local_days(corrected) == local_days(instants) + counts, moved)


def add_months(instants: pl.Series, counts: pl.Series) -> pl.Series:
    """On the month's last day, where it has no day of the same number. Raises BadRows."""
    add_steps(instants, counts, 31 * DAY_MS)  # refuses what would overflow below
    days = local_days(instants)
    year, month = years(days), months(days) + counts
    same_day, last_day = day_numbers(year, month, days_of_month(days)), day_numbers(year, month + 1, 0)
    return on_days(instants, same_day.zip_with(same_day < last_day, last_day))


def on_days(instants: pl.Series, days: pl.Series) -> pl.Series:
    """The same time on the clock, on other days."""
    return zone().instants(days * DAY_MS + zone().walls(instants) % DAY_MS)


def working_days(start: pl.Series, end: pl.Series) -> pl.Series:
    """Mondays to Fridays, counting both ends; negative where `end` is the earlier."""
    forwards = start <= end
    earlier, later = zone().walls(start.zip_with(forwards, end)), zone().walls(end.zip_with(forwards, start))
    first = earlier // DAY_MS
    count = _working_days_before(first + (later - earlier).clip(0) // DAY_MS + 1) - _working_days_before(first)
    return count * (forwards.cast(pl.Int64) * 2 - 1)


def _working_days_before(days: pl.Series) -> pl.Series:
    return (days + 3) // 7 * 5 + weekdays(days).clip(upper_bound=5)


def _civil_part(days: pl.Series, name: str) -> pl.Series:
    first, last = (cast(int, end or 0) for end in (days.min(), days.max()))
    if first >= FIRST_GREGORIAN_DAY and last <= _LAST_DAY_IN_POLARS:
        return getattr(days.cast(pl.Date).dt, name)().cast(pl.Int64)
    part, kind = _CIVIL_PARTS.index(name), HopType.INTEGER
    return map_distinct(lambda day: None if day is None else civil_date(day)[part], days, kind, kind)
