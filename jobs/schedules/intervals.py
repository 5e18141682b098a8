"""Every so many minutes, hours or days. Each occurrence is counted from the start, so none drifts."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from jobs.models import Unit
from jobs.schedules.wall_clock import first_reached

_SECONDS = {Unit.MINUTES: 60, Unit.HOURS: 3600}


@dataclass(frozen=True)
class Interval:
    every: int
    unit: Unit
    start: int
    zone: ZoneInfo
    # Whether it also has occurrences before its start, as for a backfill.
    reaches_back: bool = False

    def after(self, instant: int) -> Iterator[int]:
        if self.unit == Unit.DAYS:
            return self._days_after(instant)
        step = self.every * _SECONDS[self.unit]
        return count(self.start + self._from((instant - self.start) // step + 1) * step, step)

    def words(self) -> str:
        text = f"Every {self.unit.removesuffix('s')}" if self.every == 1 else f"Every {self.every:,} {self.unit}"
        return f"{text} at {self._wall(self.start):%H:%M}" if self.unit == Unit.DAYS else text

    def _days_after(self, instant: int) -> Iterator[int]:
        """Days are the calendar's, of 23 to 25 hours."""
        first, step = self._wall(self.start), timedelta(days=self.every)
        for number in count(self._from((self._wall(instant) - first) // step)):
            due = first_reached(first + number * step, self.zone) if number else self.start
            if due > instant:
                yield due

    def _from(self, number: int) -> int:
        return number if self.reaches_back else max(0, number)

    def _wall(self, instant: int) -> datetime:
        return datetime.fromtimestamp(instant, self.zone).replace(tzinfo=None)
