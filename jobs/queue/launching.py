"""Puts jobs on the queue."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from engine.definitions.parsing import KINDS
from jobs import limits
from jobs.access.audit import record
from jobs.access.intents import once
from jobs.access.managed import Author, ConfigurationFile
from jobs.access.rights import Rights
from jobs.errors import Overloaded, Refused, refusal_of
from jobs.models import Job, Project, Purpose, Queue, Role, Status, Trigger
from jobs.models.masked_values import unmasked
from jobs.projects.catalog import find_file
from jobs.projects.specifying import require_run_configuration
from jobs.queue.branches import admit_branch, newest_commit, newest_source
from jobs.queue.dating import give_date, same_date
from jobs.queue.pools import require_pools
from jobs.queue.typed import admit_job
from jobs.queue.wakeups import wake_a_worker
from jobs.records.history import usual_seconds
from jobs.records.parameters import store_digests


def launch(
    file: str, *, project: Project | None = None, trigger: Trigger, by: User, key: str = "", **options: Any
) -> Job:
    """Queues a file of a project. `options` are LaunchOptions, `due_at` and `branch`. `key` is the Idempotency-Key."""
    branch = options.get("branch")
    source = newest_source(project or only_project(by), branch, by=by, key=key) if branch else project

    def make() -> Job:
        job = job_for(its_project := source or only_project(by), file, **options)
        require_run_configuration(its_project, job.kind, job.run_configuration)
        require_pools(job.pools, Rights.of(by))
        job.parameters = unmasked(job.parameters, {}, field="parameters")
        return submit(job, trigger=trigger, by=by)

    return once(Job, make, by=by, key=key, asked=["launch", project, file, options])


def relaunch(
    job: Job,
    *,
    trigger: Trigger,
    by: User,
    key: str = "",
    latest: bool = False,
    parameters: Mapping[str, str | None] | None = None,
) -> Job:
    """Queues a job like this one, on the same commit or with `latest` on the project's newest.

    `parameters` are laid over the job's, and None removes one.
    """
    commit = newest_commit(job, by=by, key=key) if latest else job.commit

    def make() -> Job:
        again = repeat_of(job, commit=commit, parameters=_corrected(job.parameters, parameters or {}))
        changed = sorted({name for name, _ in again.parameters.items() ^ job.parameters.items()})
        # A correction makes up for a failure. After a success, other parameters are other work.
        if changed and job.status == Status.COMPLETED:
            again.purpose = Purpose.OTHER_WORK
        detail = f"From job {job.pk}" + (f", with other values of {', '.join(changed)}" if changed else "")
        return submit(again, trigger=trigger, by=by, action="job.relaunch", detail=detail)

    # Keys that were stored for a plain relaunch stay valid.
    return once(Job, make, by=by, key=key, asked=["relaunch", job, latest, *([parameters] if parameters else [])])


@transaction.atomic
def submit(job: Job, *, trigger: Trigger, by: User, action: str = "job.launch", detail: str = "") -> Job:
    """Queues an unsaved job that a user has asked for."""
    job.trigger, job.user = trigger, by
    admit_branch(job, by=by)
    admit_job(job, by=by)
    enqueue_all([job])
    record(by, action, job, detail)
    return job


def job_for(project: Project, file: str, **fields: Any) -> Job:
    """Unsaved. Raises Refused if the project has no such file."""
    found = find_file(project, file)
    return Job(project=project.main, commit=project.commit, file=found.path, kind=found.kind, name=found.name, **fields)


def repeat_of(job: Job, **changes: Any) -> Job:
    """An unsaved job that runs the same thing in the same way, for the same date."""
    kept = ("project", "submission_id", "kind", "name", "commit", "branch", "draft")
    same = {name: getattr(job, name) for name in kept}
    return Job(origin=job, **job.launch_options() | same | same_date(job) | changes)


def enqueue_all(jobs: Sequence[Job]) -> None:
    """Completes and saves unsaved jobs, without asking whether their files exist."""
    for job in jobs:
        _fill_in(job)
        _validate(job)
    if Job.objects.filter(status=Status.QUEUED).count() + len(jobs) > limits.QUEUED_JOBS:
        raise Overloaded(f"The queue is full: {limits.QUEUED_JOBS:,} jobs are waiting")
    Queue.load()
    usual = {file: usual_seconds(job) for file, job in {(job.project_id, job.file): job for job in jobs}.items()}
    for job in jobs:
        job.usual_seconds = usual[job.project_id, job.file] if job.is_in_service else None
    Job.objects.bulk_create(jobs)
    store_digests(jobs)
    transaction.on_commit(wake_a_worker)


def only_project(by: Author) -> Project:
    """Of those that the user can see, who must be an operator of it."""
    if isinstance(by, ConfigurationFile):
        return by.project
    rights = Rights.of(by)
    projects = list(rights.rows(Project))
    if len(projects) != 1:
        raise Refused("Name the project: there are several" if projects else "There is no project yet", field="project")
    rights.require(Role.OPERATOR, projects[0])
    return projects[0]


def _corrected(stored: dict[str, str], changes: Mapping[str, str | None]) -> dict[str, str]:
    given = unmasked({name: text for name, text in changes.items() if text is not None}, stored, field="parameters")
    return {name: text for name, text in (stored | given).items() if changes.get(name, text) is not None}


def _fill_in(job: Job) -> None:
    path = PurePosixPath(job.file)
    job.kind = job.kind or KINDS.get(path.suffix.lower(), "")
    job.name = (job.name or path.stem)[:1000]
    give_date(job)
    job.log_level = job.log_level or settings.JOB_LOG_LEVEL
    job.commit = job.commit or (job.project.commit if job.project else "")
    job.started_by = job.started_by or str(job.user or job.schedule or "")
    job.reason = job.reason or "Waiting for its turn"


def _validate(job: Job) -> None:
    try:
        job.clean_fields(exclude=[field.name for field in Job._meta.fields if field.is_relation])
    except ValidationError as error:
        raise refusal_of(error) from None
