"""What a follower needs of its upstreams for a date, and how far they are."""

from datetime import datetime
from functools import cache
from typing import NamedTuple

from django.db.models import QuerySet

from jobs.models import ACTIVE, Occurrence, Purpose, Schedule, Status
from jobs.schedules.days import Day, Span


class Run(NamedTuple):
    due_at: datetime
    status: str
    job: int | None
    extra: bool


class Need(NamedTuple):
    upstream: Schedule
    span: Span
    # The latest within the span.
    run: Run | None

    @property
    def due_at(self) -> datetime | None:
        return self.run.due_at if self.run else self.span.planned

    @property
    def is_met(self) -> bool:
        return self.run is not None and self.run.status == Status.COMPLETED


class Needs:
    """A schedule's jobs are read before its occurrences. One that ends in between is seen twice, rather than never."""

    def __init__(self) -> None:
        self._under_way = cache(_under_way)

    def of(self, day: Day, date: Span) -> list[Need]:
        """The first is that of the slowest upstream, whose time is the follower's date."""
        slowest = self._need(day.slowest, date)
        moment = slowest.due_at or date.start
        return [slowest, *(self._need(each, day.span_of(each, moment)) for each in day.times if each != day.slowest)]

    def _need(self, upstream: Schedule, span: Span) -> Need:
        """Run now can make up for a time that has come, but does not stand in for one that is still ahead."""
        since = span.planned or span.start
        runs = [
            run
            for run in self._under_way(upstream)
            if span.holds(run.due_at) and (run.due_at >= since or not run.extra)
        ]
        ended = _ended(upstream, span.start, span.end).exclude(extra=True, due_at__lt=since)
        runs += map(Run._make, ended.order_by("-due_at")[:1])
        # A repeat that is under way takes the place of a failure, but not of a success.
        runs.sort(key=lambda run: (run.due_at, run.status == Status.COMPLETED, run.status in ACTIVE))
        return Need(upstream, span, runs[-1] if runs else None)


def runs_between(schedule: Schedule, start: datetime, end: datetime) -> list[Run]:
    """Also those whose jobs have been deleted."""
    return [
        *(run for run in _under_way(schedule) if start <= run.due_at < end),
        *map(Run._make, _ended(schedule, start, end)),
    ]


def _under_way(schedule: Schedule) -> list[Run]:
    jobs = schedule.jobs.filter(status__in=ACTIVE).exclude(purpose=Purpose.OTHER_WORK).order_by()
    rows = jobs.values_list("due_at", "status", "id", "purpose")
    return [Run(due_at, status, job, purpose == Purpose.EXTRA) for due_at, status, job, purpose in rows if due_at]


def _ended(
    schedule: Schedule, start: datetime, end: datetime
) -> QuerySet[Occurrence, tuple[datetime, str, int | None, bool]]:
    return schedule.occurrences.filter(due_at__gte=start, due_at__lt=end).values_list(
        "due_at", "status", "job", "extra"
    )
