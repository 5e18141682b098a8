"""What has lately come of schedules, in a number of queries that does not grow with them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from operator import attrgetter, or_
from typing import Any, TypeVar

from django.db.models import OuterRef, Q, QuerySet, Subquery

from jobs.models import Job, Schedule, Skip

Outcome = TypeVar("Outcome", Job, Skip)


def latest_jobs(schedules: Sequence[Schedule], count: int) -> dict[int, list[Job]]:
    return _latest(_jobs(), schedules, count)


def last_runs(schedules: Sequence[Schedule], latest: dict[int, list[Job]]) -> dict[int, Job]:
    """The job that started last, by schedule. It is among the `latest` jobs if a first attempt there has started."""
    runs = {pk: [job for job in jobs if job.started_at] for pk, jobs in latest.items()}
    # A retry may start before jobs that are older than it.
    if unsure := [each for each in schedules if not any(job.attempt == 1 for job in runs.get(each.pk, ()))]:
        started = _jobs().exclude(started_at=None)
        newest, first_attempts = _latest(started, unsure, 1), _latest(started.filter(attempt=1), unsure, 1)
        runs |= {pk: jobs + first_attempts[pk] for pk, jobs in newest.items()}
    return {pk: max(jobs, key=attrgetter("started_at")) for pk, jobs in runs.items() if jobs}


def latest_skips(schedules: Sequence[Schedule], count: int) -> dict[int, list[Skip]]:
    return _latest(Skip.objects.all(), schedules, count)


def _jobs() -> QuerySet[Job]:
    shown = ("status", "reason", "created_at", "started_at", "attempt", "paused", "held", "cancel_reason")
    return Job.objects.only("schedule", *shown)


def _latest(rows: QuerySet[Outcome], schedules: Sequence[Schedule], count: int) -> dict[int, list[Outcome]]:
    """Oldest first, by schedule. A window function would read all that each ever ran, so it asks how far back to go."""
    found: dict[Any, list[Outcome]] = defaultdict(list)
    oldest = rows.filter(schedule=OuterRef("pk")).values("created_at")[count - 1 : count]
    starts = Schedule.objects.filter(pk__in=[each.pk for each in schedules]).values_list("pk", Subquery(oldest))
    ranges = [Q(schedule=pk, created_at__gte=start) for pk, start in starts if start]
    wanted = reduce(or_, ranges, Q(schedule__in=[pk for pk, start in starts if not start]))
    for row in sorted(rows.filter(wanted).order_by(), key=lambda row: (row.created_at, row.pk)):
        found[row.schedule_id].append(row)
    # Several may have the time of the oldest.
    for outcomes in found.values():
        del outcomes[:-count]
    return found
