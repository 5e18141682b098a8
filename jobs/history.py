"""Finds jobs among those that have been launched."""

import statistics
from datetime import datetime

from django.db.models import QuerySet

from jobs.models import Job, Status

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
    wanted = {
        "status": status,
        "file": file,
        "project": project,
        "schedule": schedule,
        "created_at__gte": since,
        "created_at__lt": until,
    }
    conditions = {name: value for name, value in wanted.items() if value not in ("", None)}
    return Job.objects.filter(**conditions).select_related("project")


def runs_of_the_same_file(job: Job, status: Status) -> QuerySet[Job]:
    """Newest first, without the job itself."""
    return Job.objects.filter(file=job.file, status=status, project=job.project_id).exclude(pk=job.pk)


def usual_seconds(job: Job) -> float | None:
    times = runs_of_the_same_file(job, Status.COMPLETED).values_list("started_at", "ended_at")[:_RUNS_TO_COMPARE]
    durations = [(ended - started).total_seconds() for started, ended in times if started and ended]
    return statistics.median(durations) if durations else None
