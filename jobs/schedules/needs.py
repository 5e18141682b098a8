"""What a follower needs of its upstreams for a date, and how far they are."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Q

from jobs.models import ACTIVE, Purpose, Schedule, Status
from jobs.schedules.days import Day, Span


class Run(NamedTuple):
    due_at: datetime
    status: str
    job: int | None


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


def needs_for(day: Day, date: Span) -> list[Need]:
    """The first is that of the slowest upstream, whose time is the follower's date."""
    slowest = need_of(day.slowest, date)
    moment = slowest.due_at or date.start
    return [slowest, *(need_of(each, day.span_of(each, moment)) for each in day.times if each != slowest.upstream)]


def need_of(upstream: Schedule, span: Span) -> Need:
    """Run now can make up for a time that has come, but does not stand in for one that is still ahead."""
    within, since = Q(due_at__gte=span.start, due_at__lt=span.end), Q(due_at__gte=span.planned or span.start)
    # Jobs are read first. One that ends in between is then seen twice, rather than never.
    jobs = upstream.jobs.filter(within, Q(purpose=Purpose.OCCURRENCE) | since & Q(purpose=Purpose.EXTRA))
    runs = [Run(*row) for row in jobs.filter(status__in=ACTIVE).order_by().values_list("due_at", "status", "id")]
    ended = upstream.occurrences.filter(within, Q(extra=False) | since).order_by("-due_at")
    runs += (Run(*row) for row in ended.values_list("due_at", "status", "job")[:1])
    # A repeat that is under way takes the place of a failure, but not of a success.
    latest = max(runs, key=lambda run: (run.due_at, run.status == Status.COMPLETED, run.status in ACTIVE), default=None)
    return Need(upstream, span, latest)


def launched_dates(follower: Schedule, start: datetime, end: datetime, *, with_extras: bool = False) -> list[datetime]:
    """Those for which it has or had a job. An Occurrence outlasts the job."""
    purposes = [Purpose.OCCURRENCE, Purpose.EXTRA] if with_extras else [Purpose.OCCURRENCE]
    within = Q(due_at__gte=start, due_at__lt=end)
    jobs = follower.jobs.filter(within, status__in=ACTIVE, purpose__in=purposes).order_by()
    ended = follower.occurrences.filter(within, Q() if with_extras else Q(extra=False))
    return [*jobs.values_list("due_at", flat=True), *ended.values_list("due_at", flat=True)]
