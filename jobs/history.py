"""Finds jobs among those that have been launched."""

import statistics
from datetime import datetime

from django.db.models import BigIntegerField, QuerySet, TextField
from django.db.models.functions import Cast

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
    named = {"schedule": schedule, "file": file, "project": project}
    jobs = _narrowest_first({name: value for name, value in named.items() if value})
    others = {"status": status, "created_at__gte": since, "created_at__lt": until}
    return jobs.filter(**{name: value for name, value in others.items() if value}).select_related("project")


def runs_of_the_same_file(job: Job, status: Status) -> QuerySet[Job]:
    """Newest first, without the job itself."""
    return _narrowest_first({"file": job.file, "project": job.project_id}).filter(status=status).exclude(pk=job.pk)


def usual_seconds(job: Job) -> float | None:
    times = runs_of_the_same_file(job, Status.COMPLETED).values_list("started_at", "ended_at")[:_RUNS_TO_COMPARE]
    durations = [(ended - started).total_seconds() for started, ended in times if started and ended]
    return statistics.median(durations) if durations else None


def _narrowest_first(conditions: dict[str, object]) -> QuerySet[Job]:
    """Lets only the first condition use an index: SQLite would as soon take a project's, which holds every job."""
    jobs = Job.objects.all()
    for position, (name, value) in enumerate(conditions.items()):
        if position:
            jobs = jobs.alias(**{f"unindexed_{name}": Cast(name, TextField() if name == "file" else BigIntegerField())})
        jobs = jobs.filter(**{f"unindexed_{name}" if position else name: value})
    return jobs
