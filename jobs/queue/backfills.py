"""Feeds a backfill's dates to the queue, oldest first. It never has more jobs there than it may run at once."""

from contextlib import suppress

from django.db import transaction
from django.utils import timezone

from jobs.errors import Overloaded, Refused
from jobs.models import ACTIVE, Backfill, BackfillDate, Job, Progress, Schedule, Status, Trigger, Which
from jobs.queue.launching import enqueue_all, job_for


def note_in_backfill(job: Job) -> None:
    """Called in the transaction that ends the job, unless a retry follows."""
    if backfill_id := job.backfill_id:
        BackfillDate.objects.filter(backfill=backfill_id, due_at=job.due).update(status=job.status, job=job)
        transaction.on_commit(lambda: advance(backfill_id), robust=True)


def advance_all() -> None:
    """Makes up for a crash just after a job's end, and for a queue that was full."""
    for backfill_id in Backfill.objects.filter(ended_at=None).order_by().values_list("pk", flat=True):
        advance(backfill_id)


@transaction.atomic
def advance(backfill_id: int) -> None:
    """Any number of processes may call it at once."""
    schedule = Schedule.objects.select_for_update(no_key=True, of=["self"]).filter(backfills=backfill_id).first()
    backfill = Backfill.objects.filter(pk=backfill_id, ended_at=None).first()
    if not (schedule and backfill):
        return
    try:
        with suppress(Overloaded):
            _launch_what_fits(backfill, schedule)
    except Refused as refusal:
        give_up(backfill, f"Its next job could not be launched: {refusal}")
    if not backfill.dates.filter(status__in=[Progress.WAITING, Progress.LAUNCHED]).exists():
        Backfill.objects.filter(pk=backfill.pk).update(ended_at=timezone.now())


def give_up(backfill: Backfill, reason: str) -> None:
    """It launches nothing more, and ends with the last job that it has."""
    backfill.cancel_reason = reason
    backfill.save(update_fields=["cancel_reason"])
    backfill.dates.filter(status=Progress.WAITING).update(status=Progress.CANCELLED)


def _launch_what_fits(backfill: Backfill, schedule: Schedule) -> None:
    room = backfill.max_parallel - backfill.dates.filter(status=Progress.LAUNCHED).count()
    waiting = backfill.dates.filter(status=Progress.WAITING).order_by("due_at")
    # Two jobs never work for one date at once, and how the other ends may settle it.
    under_way = set(schedule.jobs.filter(status__in=ACTIVE).order_by().values_list("due_at", flat=True))
    completed = schedule.occurrences.filter(status=Status.COMPLETED)
    while room > 0 and (date := waiting.first()) and date.due_at not in under_way:
        if backfill.which == Which.MISSING and completed.filter(due_at=date.due_at).exists():
            date.status = Progress.SKIPPED
        else:
            date.status, date.job = Progress.LAUNCHED, _launch(backfill, schedule, date)
            room -= 1
        date.save()


def _launch(backfill: Backfill, schedule: Schedule, date: BackfillDate) -> Job:
    job = job_for(
        schedule.project,
        **schedule.launch_options(),
        schedule=schedule,
        due_at=date.due_at,
        previous_due_at=date.previous_due_at,
        backfill=backfill,
        trigger=Trigger.BACKFILL,
        started_by=backfill.started_by,
        user_id=backfill.user_id,
    )
    # With a high priority, a long backfill would starve everything else.
    job.priority = min(job.priority, 0)
    enqueue_all([job])
    return job
