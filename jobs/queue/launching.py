"""Puts jobs on the queue."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, QuerySet

from engine.definitions.parsing import KINDS
from jobs import limits
from jobs.catalog import find_file
from jobs.errors import Overloaded, Refused
from jobs.history import usual_seconds
from jobs.models import Job, Project, Queue, Status, Trigger
from jobs.prepared import Prepared
from jobs.queue.wakeups import wake_a_worker
from jobs.row_writes import insert


def launch(
    file: str, *, project: Project | None = None, trigger: Trigger, user: User | None = None, **options: Any
) -> Job:
    """Queues a file of a project. `options` are the fields of LaunchOptions."""
    project = project or only_project()
    found = find_file(project, file)
    job = Job(project=project, file=found.path, kind=found.kind, name=found.name, trigger=trigger, user=user, **options)
    return enqueue(job)


def relaunch(job: Job, *, trigger: Trigger, user: User | None = None, latest: bool = False) -> Job:
    """Queues a job like this one, on the same commit or with `latest` on the project's newest."""
    again = repeat_of(job, trigger=trigger, user=user)
    if latest:
        again.commit = ""
    return enqueue(again)


def repeat_of(job: Job, **changes: Any) -> Job:
    """An unsaved job that runs the same thing in the same way."""
    same = {name: getattr(job, name) for name in ("project", "submission_id", "kind", "name", "commit")}
    return Job(**job.launch_options(), **same, origin=job, **changes)


def enqueue(job: Job) -> Job:
    """Completes and saves an unsaved job, without asking whether its file exists. It may be part of a transaction."""
    enqueue_all([job])
    return job


def enqueue_all(jobs: Sequence[Job]) -> None:
    """Like `enqueue`, for many at once."""
    for job in jobs:
        _fill_in(job)
        _validate(job)
    if (_count_queued.value() or 0) + len(jobs) > limits.QUEUED_JOBS:
        raise Overloaded(f"The queue is full: {limits.QUEUED_JOBS:,} jobs are waiting")
    Queue.load()
    usual = {file: usual_seconds(job) for file, job in {(job.project_id, job.file): job for job in jobs}.items()}
    for job in jobs:
        job.usual_seconds = usual[job.project_id, job.file]
    insert(jobs)
    transaction.on_commit(wake_a_worker)


@Prepared
def _count_queued() -> QuerySet[Job, Any]:
    return Job.objects.filter(status=Status.QUEUED).values("status").annotate(count=Count("*")).values_list("count")


def only_project() -> Project:
    projects = Project.every()
    if len(projects) != 1:
        raise Refused("Name the project: there are several" if projects else "There is no project yet", field="project")
    return projects[0]


def _fill_in(job: Job) -> None:
    path = PurePosixPath(job.file)
    job.kind = job.kind or KINDS.get(path.suffix.lower(), "")
    job.name = (job.name or path.stem)[:1000]
    job.log_level = job.log_level or settings.JOB_LOG_LEVEL
    job.commit = job.commit or (job.project.commit if job.project else "")
    job.started_by = job.started_by or str(job.user or job.schedule or "")
    job.reason = job.reason or "Waiting for its turn"


def _validate(job: Job) -> None:
    try:
        job.clean_fields(exclude=[field.name for field in Job._meta.fields if field.is_relation])
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Refused(messages[0], field=field) from None
