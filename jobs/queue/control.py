"""What a user does to a job that exists. A running job's worker finds the request on the job's row."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from django.contrib.auth.models import User

from jobs import limits
from jobs.errors import Refused, WrongState
from jobs.models import FINISHED, Job, Queue, Status, Trigger
from jobs.queue.launching import relaunch
from jobs.queue.transitions import cancel_queued
from jobs.queue.wakeups import wake_a_worker

BULK_ACTIONS = ("relaunch", "cancel", "delete")


def cancel(job: Job, *, user: User | None = None, reason: str = "") -> None:
    """A queued job is cancelled at once, and a running one within seconds."""
    reason = reason or (f"Cancelled by {user}" if user else "Cancelled")
    running = Job.objects.filter(pk=job.pk, status=Status.RUNNING)
    if not cancel_queued(job, reason) and not running.update(cancel_reason=reason):
        raise WrongState(f"Job {job.pk} has already ended")


def set_paused(job: Job, paused: bool) -> None:
    """Holds the job's pipelines, or lets them go on. A paused job keeps its slot."""
    if not Job.objects.filter(pk=job.pk, status=Status.RUNNING).update(paused=paused):
        raise WrongState(f"Job {job.pk} is not running")
    job.paused = paused


def delete(job: Job) -> None:
    if not Job.objects.filter(pk=job.pk, status__in=FINISHED).delete()[0]:
        raise WrongState(f"Job {job.pk} has not ended: cancel it first")


def set_max_parallel(number: int) -> Queue:
    """Jobs that are running go on when it is lowered."""
    if not 0 <= number <= limits.PARALLEL_JOBS:
        raise Refused(f"Max in parallel is from 0 to {limits.PARALLEL_JOBS}", field="max_parallel")
    queue, _ = Queue.objects.update_or_create(pk=1, defaults={"max_parallel": number})
    wake_a_worker()
    return queue


@dataclass
class BulkOutcome:
    done: list[int] = field(default_factory=list)
    # The new jobs of a relaunch.
    launched: list[int] = field(default_factory=list)
    # Why, by job.
    refused: dict[int, str] = field(default_factory=dict)


def act_on_many(action: str, ids: Iterable[int], *, trigger: Trigger, user: User | None = None) -> BulkOutcome:
    """Applies one of BULK_ACTIONS to each job that allows it."""
    outcome = BulkOutcome()
    actions: dict[str, Callable[[Job], None]] = {
        "relaunch": lambda job: outcome.launched.append(relaunch(job, trigger=trigger, user=user).pk),
        "cancel": lambda job: cancel(job, user=user),
        "delete": delete,
    }
    wanted = sorted(set(ids))
    if action not in actions:
        raise Refused(f"The action is one of {', '.join(BULK_ACTIONS)}", field="action")
    if len(wanted) > limits.BULK_JOBS:
        raise Refused(f"At most {limits.BULK_JOBS:,} jobs can be chosen at once", field="ids")
    jobs = Job.objects.select_related("project").in_bulk(wanted)
    outcome.refused = {number: f"Job {number} does not exist" for number in wanted if number not in jobs}
    # Running jobs come last, or a slot freed by cancelling one would go to a job that is about to be cancelled.
    for job in sorted(jobs.values(), key=lambda job: (action == "cancel" and job.status == Status.RUNNING, job.pk)):
        try:
            actions[action](job)
            outcome.done.append(job.pk)
        except Refused as refusal:
            outcome.refused[job.pk] = str(refusal)
    return outcome
