"""What a user does to a job that exists. A running job's worker finds the request on the job's row."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from jobs import limits
from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.access.rights import Rights
from jobs.errors import Refused, WrongState
from jobs.models import FINISHED, Job, Queue, Role, Status, Trigger
from jobs.queue.launching import relaunch
from jobs.queue.transitions import cancel_queued
from jobs.queue.wakeups import wake_a_worker

BULK_ACTIONS = ("relaunch", "cancel", "delete")


@transaction.atomic
def cancel(job: Job, *, by: User, reason: str = "") -> None:
    """A queued job is cancelled at once, and a running one within seconds. Asking again changes nothing."""
    reason = reason or f"Cancelled by {by}"
    if cancel_queued(job, reason) or _running(job).filter(cancel_reason="").update(cancel_reason=reason):
        record(by, "job.cancel", job)
    elif not _running(job).exists():
        raise WrongState(f"Job {job.pk} has already ended")


@transaction.atomic
def set_paused(job: Job, paused: bool, *, by: User) -> None:
    """Holds the job, or lets it go on. A paused job keeps its slot. Asking again changes nothing."""
    if _running(job).exclude(paused=paused).update(paused=paused, resumed_at=None if paused else timezone.now()):
        record(by, "job.pause" if paused else "job.resume", job)
    elif not _running(job).exists():
        raise WrongState(f"Job {job.pk} is not running")
    job.paused = paused


@transaction.atomic
def delete(job: Job, *, by: User) -> None:
    if not Job.objects.filter(pk=job.pk, status__in=FINISHED).delete()[0]:
        raise WrongState(f"Job {job.pk} has not ended: cancel it first")
    record(by, "job.delete", job)


def queue_values(max_parallel: int) -> Values:
    return Values({"max_in_parallel": max_parallel})


@transaction.atomic
def set_max_parallel(number: int, *, by: User, version: str = "") -> None:
    """Jobs that are running go on when it is lowered."""
    if not 0 <= number <= limits.PARALLEL_JOBS:
        raise Refused(f"Max in parallel is from 0 to {limits.PARALLEL_JOBS}", field="max_parallel")
    before = queue_values(Queue.lock().max_parallel)
    before.refuse_if_stale(version)
    if changes := queue_values(number).changes_since(before):
        Queue.objects.update(max_parallel=number)
        record(by, "queue.change", "Max in parallel", changes)
        transaction.on_commit(wake_a_worker)


def _running(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, status=Status.RUNNING)


@dataclass
class BulkOutcome:
    done: list[int] = field(default_factory=list)
    # The new jobs of a relaunch.
    launched: list[int] = field(default_factory=list)
    # Why, by job.
    refused: dict[int, str] = field(default_factory=dict)


def act_on_many(action: str, ids: Iterable[int], *, trigger: Trigger, by: User, key: str = "") -> BulkOutcome:
    """Applies one of BULK_ACTIONS to each job that allows it."""
    outcome = BulkOutcome()

    def relaunch_one(job: Job) -> None:
        outcome.launched.append(relaunch(job, trigger=trigger, by=by, key=key and f"{key} {job.pk}").pk)

    actions: dict[str, Callable[[Job], None]] = {
        "relaunch": relaunch_one,
        "cancel": partial(cancel, by=by),
        "delete": partial(delete, by=by),
    }
    wanted = sorted(set(ids))
    if action not in actions:
        raise Refused(f"The action is one of {', '.join(BULK_ACTIONS)}", field="action")
    if len(wanted) > limits.BULK_JOBS:
        raise Refused(f"At most {limits.BULK_JOBS:,} jobs can be chosen at once", field="ids")
    rights = Rights.of(by)
    jobs = rights.rows(Job).select_related("project").in_bulk(wanted)
    outcome.refused = {number: f"Job {number} does not exist" for number in wanted if number not in jobs}
    # Running jobs come last, or a slot freed by cancelling one would go to a job that is about to be cancelled.
    for job in sorted(jobs.values(), key=lambda job: (action == "cancel" and job.status == Status.RUNNING, job.pk)):
        try:
            rights.require(Role.OPERATOR, job.project_id)
            actions[action](job)
            outcome.done.append(job.pk)
        except Refused as refusal:
            outcome.refused[job.pk] = str(refusal)
    return outcome
