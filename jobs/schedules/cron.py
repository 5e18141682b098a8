"""The occurrences of a cron expression, as a crontab would run them."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta
from functools import lru_cache
from heapq import merge
from itertools import groupby
from zoneinfo import ZoneInfo

from croniter import CroniterBadDateError, croniter

from jobs.errors import Refused
from jobs.schedules.cron_fields import read_fields
from jobs.schedules.cron_words import cron_in_words
from jobs.schedules.wall_clock import first_reached, showings

_DAY = timedelta(days=1)


class Cron:
    """croniter finds the days. The times on them are placed here, as it would run a repeated 02:30 twice."""

    def __init__(self, expression: str, zone: ZoneInfo) -> None:
        self._zone, self._fields = zone, read_fields(expression)
        hours, minutes = self._fields.hour.values, self._fields.minute.values
        self._seconds_of_day = [hour * 3600 + minute * 60 for hour in hours for minute in minutes]
        if next(self._days_after(datetime(2000, 1, 1)), None) is None:
            raise Refused(f"'{expression}' never comes: none of its months has such a day", field="cron")

    def after(self, instant: int) -> Iterator[int]:
        today = datetime.combine(datetime.fromtimestamp(instant, self._zone), time())
        # From yesterday on: a time that was jumped over late yesterday may fall to today.
        for midnight in self._days_after(today - 2 * _DAY):
            if later := [each for each in self._instants_on(midnight) if each > instant]:
                yield from later
                instant = later[-1]

    def words(self) -> str:
        return cron_in_words(self._fields)

    def _days_after(self, midnight: datetime) -> Iterator[datetime]:
        day, month, weekday = (field.text for field in self._fields[2:])
        if not self._fields.on_either_day:
            return _midnights(f"{day} {month} {weekday}", midnight)
        either = merge(_midnights(f"{day} {month} *", midnight), _midnights(f"* {month} {weekday}", midnight))
        return (each for each, _ in groupby(either))

    def _instants_on(self, midnight: datetime) -> list[int]:
        start, end = first_reached(midnight, self._zone), first_reached(midnight + _DAY, self._zone)
        if end - start == _DAY.total_seconds():
            return [start + seconds for seconds in self._seconds_of_day]
        walls = [midnight + timedelta(seconds=seconds) for seconds in self._seconds_of_day]
        if self._fields.minute.starred or self._fields.hour.starred:
            return sorted(instant for wall in walls for instant in showings(wall, self._zone))
        return sorted({first_reached(wall, self._zone) for wall in walls})


def _midnights(day_fields: str, after: datetime) -> Iterator[datetime]:
    while following := _next_midnight(day_fields, after):
        yield (after := following)


@lru_cache(maxsize=4096)
def _next_midnight(day_fields: str, after: datetime) -> datetime | None:
    """Cached, as croniter is slow and schedules differ in their times far more than in their days."""
    try:
        return croniter(f"0 0 {day_fields}", after, day_or=False).get_next(datetime)
    except CroniterBadDateError:
        return None
