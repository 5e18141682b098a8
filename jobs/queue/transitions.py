"""Every change of a job's status. Each is a conditional UPDATE, so of two that race, one wins."""

import logging
from datetime import datetime, timedelta
from functools import partial

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from jobs import limits
from jobs.alerts.failures import raise_alerts
from jobs.lineage.events import queue_event
from jobs.models import Job, Queue, Status, Tally, Trigger, Worker
from jobs.process.storable import storable
from jobs.projects.whereabouts import HomesElsewhere, awaited_homes
from jobs.queue import checkpoints
from jobs.queue.backfills import note_in_backfill
from jobs.queue.endings import announce_end
from jobs.queue.followers import cue_followers
from jobs.queue.lanes import line_up
from jobs.queue.launching import repeat_of
from jobs.queue.occurrences import record_occurrence
from jobs.queue.overlap import behind_its_schedule
from jobs.records.parameters import store_digests

logger = logging.getLogger(__name__)


def ready_jobs(now: datetime) -> QuerySet[Job]:
    """The queued jobs whose time has come, the next to start first."""
    return _due_jobs(now).filter(~behind_its_schedule()).order_by("-priority", "id")


def _due_jobs(now: datetime) -> QuerySet[Job]:
    return Job.objects.filter(Q(not_before=None) | Q(not_before__lte=now), status=Status.QUEUED)


def claim(worker: Worker) -> Job | None:
    """Gives the worker the next job, if Max in parallel, its pools and its project leave room for one."""
    # In the order of an index. For `exists`, PostgreSQL reads the whole history once the queue is long.
    if not _due_jobs(timezone.now()).order_by("pools").values("id").first():
        return None
    with transaction.atomic():
        queue = Queue.lock()
        if Job.objects.filter(status=Status.RUNNING).count() >= queue.max_parallel:
            return None
        job = _next_for(worker, now := timezone.now())
        changes = {"started_at": now, "worker_id": worker.pk, "worker_name": worker.name}
        if job and _change(job, Status.QUEUED, Status.RUNNING, f"Taken by the worker {worker.name}", **changes):
            queue_event(job)
            checkpoints.open_checkpoint(job)
            return job
    return None


def _next_for(worker: Worker, now: datetime) -> Job | None:
    """It leaves a job to the workers that have its project's home, unless it has given up waiting for one."""
    elsewhere = HomesElsewhere(worker)
    homeless = elsewhere.projects and elsewhere.projects.intersection(awaited_homes())
    # A branch's job stands in its project's lane, which it must not hold up.
    ready = ready_jobs(now).exclude(elsewhere.jobs_of_branches)
    queued = Job.objects.filter(status=Status.QUEUED).select_related("project")
    free = queued.select_for_update(skip_locked=True, of=["self"])
    for turn in line_up(ready, depth=1, homeless=homeless).clear:
        if (job := free.filter(pk=turn.job).first()) and not elsewhere.needed_by(job):
            return job
    return None


@transaction.atomic(savepoint=False)
def cancel_queued(job: Job, reason: str) -> bool:
    if cancelled := _end(job, Status.QUEUED, Status.CANCELLED, reason):
        cue_followers(record_occurrence(job))
        note_in_backfill(job)
    return cancelled


def finish(job: Job, status: Status, reason: str) -> bool:
    """Ends a running job, with the retry or the alerts that follow. False if it had ended already."""
    with transaction.atomic(savepoint=False):
        if not _end(job, Status.RUNNING, status, reason):
            return False
        queue_event(job)
        checkpoints.close_checkpoint(job)
        if job.failed_with_retries_left and not _was_asked_to_cancel(job) and checkpoints.can_be_retried(job):
            _queue_retry(job)
        else:
            cue_followers(record_occurrence(job))
            note_in_backfill(job)
            raise_alerts(job)
    return True


def _was_asked_to_cancel(job: Job) -> bool:
    return Job.objects.filter(pk=job.pk).exclude(cancel_reason="").exists()


def _queue_retry(job: Job) -> None:
    # Either may have been deleted while it ran.
    job.refresh_from_db(fields=["schedule", "user"])
    retry = repeat_of(
        job,
        trigger=Trigger.RETRY,
        started_by=job.started_by,
        user_id=job.user_id,
        backfill_id=job.backfill_id,
        attempt=job.attempt + 1,
        continues=checkpoints.retries_continue(job),
        usual_seconds=job.usual_seconds,
        not_before=timezone.now() + timedelta(seconds=job.retry_delay_seconds),
        reason=f"Retry {job.attempt} of {job.retries}, after job {job.pk} failed",
    )
    retry.save()
    store_digests([retry])
    checkpoints.pass_checkpoint_to(retry)


def _end(job: Job, before: Status, after: Status, reason: str) -> bool:
    ended = _change(job, before, after, reason, ended_at=timezone.now(), paused=False, held=False)
    if ended:
        if not job.draft:
            Tally.count_ending(job)
        transaction.on_commit(partial(announce_end, job.pk))
    return ended


def _change(job: Job, before: Status, after: Status, reason: str, **changes: object) -> bool:
    reason = storable(reason[: limits.REASON_CHARACTERS])
    changes |= {"status": after, "reason": reason}
    if not Job.objects.filter(pk=job.pk, status=before).update(**changes):
        return False
    for name, value in changes.items():
        setattr(job, name, value)
    facts = {"job": job.pk, "file": job.file, "status": after.value, "reason": reason}
    transaction.on_commit(lambda: logger.info("%s is %s: %s", job, after.value, reason, extra=facts))
    return True
