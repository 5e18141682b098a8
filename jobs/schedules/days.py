"""Says which times of several schedules are the same date, for one that runs after them."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple, Self

from django.db.models import prefetch_related_objects

from jobs.errors import Refused
from jobs.models import Schedule
from jobs.schedules.dates import start_of, times_between
from jobs.schedules.timing import zone_of

_YEAR = timedelta(days=367)


class Span(NamedTuple):
    """The part of a day that one run of a schedule stands for."""

    start: datetime
    end: datetime
    # None if the schedule has no time on that day.
    planned: datetime | None

    @classmethod
    def exactly(cls, moment: datetime) -> Self:
        return cls(moment, moment + timedelta.resolution, moment)

    def holds(self, moment: datetime) -> bool:
        return self.start <= moment < self.end


@dataclass(frozen=True)
class Day:
    """A day in a follower's zone, with the times that each of its upstreams has on it."""

    start: datetime
    end: datetime
    times: dict[Schedule, list[datetime]]

    @cached_property
    def slowest(self) -> Schedule:
        """It sets the follower's pace. Of equals it is the latest, so that 10:30 goes with 10:00 and not with 11:00."""
        fewest = min(map(len, self.times.values()))
        equals = (each for each, times in self.times.items() if len(times) == fewest)
        return max(equals, key=lambda each: self.times[each][-1:])

    @property
    def pace(self) -> list[datetime]:
        return self.times[self.slowest]

    def span_of(self, upstream: Schedule, moment: datetime) -> Span:
        """Each reaches to the next time, and the first also back to midnight."""
        times = self.times[upstream]
        index = max(bisect_right(times, moment) - 1, 0)
        start = times[index] if index else self.start
        end = times[index + 1] if index + 1 < len(times) else self.end
        return Span(start, end, times[index] if times else None)

    def dates(self) -> list[Span]:
        """The follower has one job for each."""
        if len(self.times) == 1:
            return [Span.exactly(each) for each in self.pace]
        return [self.span_of(self.slowest, each) for each in self.pace or [self.start]]


class Days:
    """Works each day out once, as followers of followers share their upstreams."""

    def __init__(self) -> None:
        self._known: dict[tuple[Schedule, datetime], Day] = {}

    def at(self, follower: Schedule, moment: datetime) -> Day:
        zone = zone_of(follower)
        today = moment.astimezone(zone).date()
        start, end = start_of(today, zone), start_of(today + timedelta(days=1), zone)
        if (follower, start) not in self._known:
            prefetch_related_objects([follower], "dependencies__upstream__project")
            times = {each: list(self._times(each, start, end)) for each in follower.upstreams}
            self._known[follower, start] = Day(start, end, times)
        return self._known[follower, start]

    def time_before(self, follower: Schedule, moment: datetime) -> datetime | None:
        """Its previous date, whether or not it ran. None for one whose dates are not planned, as they come of files."""
        day = self.at(follower, moment)
        limit = moment - _YEAR if day.pace else moment
        while not (earlier := [due for due in day.pace if due < moment]) and day.start > limit:
            day = self.at(follower, day.start - timedelta.resolution)
        return earlier[-1] if earlier else None

    def _times(self, schedule: Schedule, start: datetime, end: datetime) -> Iterator[datetime]:
        if schedule.is_timed:
            with suppress(Refused):  # Its own page says that its rule is unreadable.
                yield from times_between(schedule, start, end)
        elif schedule.upstreams:
            while start < end:
                day = self.at(schedule, start)
                yield from (due for due in day.pace if start <= due < end)
                start = day.end
