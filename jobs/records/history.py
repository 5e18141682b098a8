"""Finds jobs among those that have been launched."""

import statistics
from collections.abc import Iterable
from datetime import datetime

from django.db.models import BigIntegerField, QuerySet, TextField
from django.db.models.functions import Cast

from jobs.models import Job, Status, Trigger

_RUNS_TO_COMPARE = 10


def find_jobs(
    *,
    status: str = "",
    file: str = "",
    project: int | None = None,
    schedule: int | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> QuerySet[Job]:
    """Newest first. Page by `created_at`, and never count: there may be millions."""
    wanted = {"status": status, "schedule": schedule, "created_at__gte": since, "created_at__lt": until}
    jobs = Job.objects.select_related("project")
    if schedule:
        # Cast, they cannot use an index. SQLite would as soon take a project's, which may hold every job.
        jobs = jobs.alias(its_file=Cast("file", TextField()), its_project=Cast("project", BigIntegerField()))
        wanted |= {"its_file": file, "its_project": project}
    else:
        wanted |= {"file": file, "project": project}
    return jobs.filter(**{name: value for name, value in wanted.items() if value})


def usual_seconds(job: Job) -> float | None:
    """For a job that is being launched."""
    completed = Job.objects.filter(file=job.file, project=job.project_id, status=Status.COMPLETED, continues=False)
    runs = completed.filter(branch=None).values_list("started_at", "ended_at")[:_RUNS_TO_COMPARE]
    durations = [(ended - started).total_seconds() for started, ended in runs if started and ended]
    return statistics.median(durations) if durations else None


def retries_of(jobs: Iterable[Job]) -> dict[int, Job]:
    """The next attempt of each of these jobs that has one, by the failed job's id, in at most one query."""
    failed = [job.pk for job in jobs if job.failed_with_retries_left]
    retries = Job.objects.filter(origin__in=failed, trigger=Trigger.RETRY).defer("parameters").order_by()
    return {retry.origin_id: retry for retry in retries if retry.origin_id}
