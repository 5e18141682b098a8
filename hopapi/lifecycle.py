"""What Hop's clients do with an id: register, prepare, start, stop and remove."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from engine.definitions.run_configuration import find_run_configuration
from engine.errors import HopError
from hopapi.dry_run import dry_run
from hopapi.formats.postings import Posting
from hopapi.models import Phase, Registration
from hopapi.projects import opened
from jobs.access.audit import record
from jobs.access.intents import once
from jobs.errors import Refused, WrongState
from jobs.models import Job, Project, Submission, Trigger
from jobs.projects.specifying import specify
from jobs.queue import control
from jobs.queue.launching import repeat_of, submit


def register(posting: Posting, project: Project | None, user: User) -> Registration:
    submission, definition = posting.submission, posting.definition
    own = opened(project)
    own.metadata.add_export(submission.metadata)
    own.variables.update(submission.variables)
    run_configuration = own.variables.resolve(posting.run_configuration)
    find_run_configuration(own.metadata, definition.kind, run_configuration)
    if len(run_configuration) > 200:
        raise Refused("The run configuration's name is longer than 200 characters")
    with transaction.atomic():
        submission.save()
        registration = Registration.objects.create(
            kind=definition.kind,
            name=definition.name[:1000],
            submission=submission,
            project=project,
            parameters=posting.parameters,
            run_configuration=run_configuration,
            log_level=posting.log_level,
        )
        record(user, "definition.post", registration.name, str(registration.id))
    return registration


def prepare(registration: Registration) -> None:
    """Checks what can be checked without a slot or a side effect, and raises what is wrong."""
    _note_preparation(registration, transforms=_checked(registration))


def start(registration: Registration, user: User, key: str, *, prepared_first: bool = False) -> None:
    """Once for each `key`, however soon the job has ended."""
    transforms = _checked(registration) if prepared_first else []

    def make() -> Job:
        if prepared_first:
            _note_preparation(registration, transforms=transforms)
        current = _locked(registration)
        _refuse_if_active(current)
        earlier, job = current.job, launch(_next_job(current), user)
        Registration.objects.filter(pk=current.pk).update(phase=Phase.STARTED, job=job)
        # As in Hop, the list has one line for the id. The earlier job stays in our own history.
        if earlier and earlier.uuid != current.id:
            Registration.standing_for(earlier, removed=True).save()
        return job

    once(Job, make, by=user, key=key, asked=["start", registration])


def launch(job: Job, user: User) -> Job:
    """Queues an unsaved job on the project's newest commit."""
    job.commit = ""
    with transaction.atomic():
        if job.submission and not job.submission.pk:
            job.submission.save()
        return submit(job, trigger=Trigger.HOP, by=user)


def stop(registration: Registration, user: User) -> None:
    """What has ended, or is only registered, stays as it is."""
    with transaction.atomic():
        registration = _locked(registration)
        job = registration.current_job
        if registration.phase == Phase.PREPARED:
            registration.phase = Phase.ABANDONED
        elif job and job.is_active and not job.cancel_reason:
            try:
                control.cancel(job, by=user, reason=f"Stopped through /hop by {user}")
            except WrongState:
                return
            registration.phase = Phase.STOPPED
        registration.save(update_fields=["phase"])


def remove(registration: Registration, user: User) -> None:
    """Hides it from /hop. Its jobs go on, and stay in the history."""
    with transaction.atomic():
        registration = _locked(registration)
        registration.removed = True
        registration.save(update_fields=["removed"])
        record(user, "definition.remove", registration.name, str(registration.id))
        if registration.submission_id:
            Submission.objects.filter(pk=registration.submission_id, jobs=None).delete()


def _checked(registration: Registration) -> list[dict[str, Any]]:
    """The snapshots of its transforms."""
    transforms, problem = dry_run(specify(_next_job(registration)))
    if problem:
        _note_preparation(registration, transforms=[], problem=problem)
        raise HopError(problem)
    return transforms


@transaction.atomic
def _note_preparation(registration: Registration, transforms: list[dict[str, Any]], problem: str = "") -> None:
    _refuse_if_active(_locked(registration))
    Registration.objects.filter(pk=registration.pk).update(
        phase=Phase.REFUSED if problem else Phase.PREPARED,
        prepared_at=timezone.now(),
        transforms=transforms,
        problem=problem,
    )


def _locked(registration: Registration) -> Registration:
    """As it is now, in a row that nobody else changes until the transaction ends."""
    if registration._state.adding:
        Registration.objects.bulk_create([registration], ignore_conflicts=True)
    current = Registration.objects.select_for_update().filter(pk=registration.pk, removed=False).first()
    if current is None:
        raise WrongState(f"The {registration.kind} [{registration.name}] has been removed")
    return current


def _refuse_if_active(registration: Registration) -> None:
    if (job := registration.current_job) and job.is_active:
        raise WrongState(f"The {registration.kind} [{registration.name}] is already {job.status}, as job {job.pk}")


def _next_job(registration: Registration) -> Job:
    if registration.job:
        return repeat_of(registration.job)
    if not registration.submission:
        raise WrongState(f"The job of the {registration.kind} [{registration.name}] has been deleted")
    suffix = ".hpl" if registration.kind == "pipeline" else ".hwf"
    posted = ("kind", "name", "project", "submission", "parameters", "run_configuration", "log_level")
    return Job(
        file=(registration.name or "unnamed")[:990] + suffix, **{name: getattr(registration, name) for name in posted}
    )
