"""Finds jobs among those that have been launched."""

import statistics
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import BigIntegerField, Exists, F, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast

from jobs.access.rights import Rights
from jobs.models import Job, ParameterDigest, Schedule, Status, Trigger
from jobs.records.merging import MergedJobs
from jobs.records.parameters import digest_to_find

_RUNS_TO_COMPARE = 10
# So many are quicker to ask for a parameter one by one than to look for among all that have it.
_FEW_JOBS = 5000


def jobs_seen_by(rights: Rights, *, project: int | None = None, **filters: Any) -> QuerySet[Job] | MergedJobs:
    """Takes the filters of `find_jobs`."""
    projects = rights.project_ids()
    if projects is None:
        return find_jobs(project=project, **filters)
    if project:
        projects = [project] if project in projects else []
    # Each job of another team's schedule would be read, to no end.
    if filters.get("schedule") and not rights.rows(Schedule).filter(pk=filters["schedule"]).exists():
        projects = []
    elif filters.get("schedule"):
        return rights.rows(find_jobs(project=project, **filters))
    parts = [find_jobs(project=each, **filters) for each in projects]
    return parts[0] if len(parts) == 1 else MergedJobs(parts, find_jobs())


def find_jobs(
    *,
    status: str = "",
    file: str = "",
    project: int | None = None,
    schedule: int | None = None,
    parameter: str = "",
    since: datetime | None = None,
    until: datetime | None = None,
    drafts: bool = True,
) -> QuerySet[Job]:
    """Newest first. Page by `PLACE`, and never count: there may be millions. `parameter` is NAME=value."""
    wanted = {"status": status, "schedule": schedule, "launched_at__gte": since, "launched_at__lt": until}
    jobs = Job.objects.select_related("project")
    if not drafts:
        jobs = jobs.filter(draft=None)
    if schedule:
        # Cast, they cannot use an index. SQLite would as soon take a project's, which may hold every job.
        jobs = jobs.alias(its_file=Cast("file", TextField()), its_project=Cast("project", BigIntegerField()))
        wanted |= {"its_file": file, "its_project": project}
    else:
        wanted |= {"file": file, "project": project}
    asked = Q(**{name: value for name, value in wanted.items() if value})
    found = _in_order(jobs, "created_at", "id").filter(asked)
    if not parameter:
        return found
    digest = digest_to_find(parameter)
    if asked and not found.order_by()[_FEW_JOBS:].exists():
        return found.filter(Exists(ParameterDigest.objects.filter(job=OuterRef("pk"), digest=digest)))
    having = jobs.filter(parameter_digests__digest=digest)
    return _in_order(having, "parameter_digests__created_at", "parameter_digests__job").filter(asked)


def _in_order(jobs: QuerySet[Job], time: str, number: str) -> QuerySet[Job]:
    """By the columns of the index that is to give the page."""
    return jobs.annotate(launched_at=F(time), number=F(number)).order_by("-launched_at", "-number")


def usual_seconds(job: Job) -> float | None:
    """For a job that is being launched."""
    completed = Job.objects.filter(file=job.file, project=job.project_id, status=Status.COMPLETED, continues=False)
    runs = completed.filter(branch=None, draft=None).values_list("started_at", "ended_at")[:_RUNS_TO_COMPARE]
    durations = [(ended - started).total_seconds() for started, ended in runs if started and ended]
    return statistics.median(durations) if durations else None


def retries_of(jobs: Iterable[Job]) -> dict[int, Job]:
    """The next attempt of each of these jobs that has one, by the failed job's id, in at most one query."""
    failed = [job.pk for job in jobs if job.failed_with_retries_left]
    retries = Job.objects.filter(origin__in=failed, trigger=Trigger.RETRY).defer("parameters").order_by()
    return {retry.origin_id: retry for retry in retries if retry.origin_id}
