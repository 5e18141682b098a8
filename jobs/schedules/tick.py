"""Turns the occurrences that are due into jobs and skips. Any number of processes may do so at once."""

import logging
import time
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from jobs import limits
from jobs.errors import Refused
from jobs.models import ACTIVE, DefinitionFile, Job, Schedule, Skip, Status, Trigger, Worker
from jobs.outages import OUTAGE
from jobs.queue.launching import enqueue_all
from jobs.schedules.policies import decide
from jobs.schedules.timing import Backlog, backlog_of

logger = logging.getLogger(__name__)

INTERVAL_SECONDS = 1
_LOOK_AHEAD = timedelta(seconds=1.5 * INTERVAL_SECONDS)


def tick() -> None:
    """Also waits for what falls due before the next tick, so that it is launched on the dot."""
    times = Schedule.objects.exclude(next_run_at=None).order_by("next_run_at").values_list("next_run_at", flat=True)
    while (due := times.first()) and (wait := due - timezone.now()) < _LOOK_AHEAD:
        time.sleep(max(0.0, wait.total_seconds()))
        launch_due(timezone.now())


def launch_due(now: datetime) -> None:
    due = Schedule.objects.filter(next_run_at__lte=now).select_related("project").defer("parameters")
    # Those that can still be on time go first.
    for schedule in due.order_by("-next_run_at", "-priority", "id"):
        try:
            backlog = backlog_of(schedule, now)
        except Exception as error:
            _disable(schedule, error)
        else:
            if backlog:
                _settle(backlog, now)


def _unchanged(schedule: Schedule) -> QuerySet[Schedule]:
    """Its row, unless another tick or an edit has come first."""
    return Schedule.objects.filter(pk=schedule.pk, next_run_at=schedule.next_run_at, changed_at=schedule.changed_at)


@transaction.atomic
def _settle(backlog: Backlog, now: datetime) -> None:
    """The schedule moves on together with its jobs and skips, or not at all."""
    if not _unchanged(backlog.schedule).update(next_run_at=backlog.following):
        return
    try:
        with transaction.atomic():
            skips = _launch(backlog, now)
    except OUTAGE:
        raise
    except Exception as error:
        _log(backlog.schedule, error)
        skips = backlog.skip_all_but(0, f"It could not be launched: {error}")
    Skip.objects.bulk_create(skips)


def _launch(backlog: Backlog, now: datetime) -> list[Skip]:
    schedule = backlog.schedule
    runs, skips = decide(backlog, now, _active_jobs(schedule), _room_to_catch_up() if backlog.count > 1 else 1)
    if runs:
        # A file that has gone still gets its job, whose failure shows in the history and raises the alerts.
        file = DefinitionFile.objects.filter(project=schedule.project, path=schedule.file).values("kind", "name")
        alike = {"project": schedule.project, **schedule.launch_options(), **(file.first() or {})}
        enqueue_all([Job(schedule=schedule, due_at=due, trigger=Trigger.SCHEDULE, **alike) for due in runs])
    return skips


def _active_jobs(schedule: Schedule) -> list[int]:
    """Without one that a crash cut off: it would cost the run that makes up for the downtime."""
    jobs = schedule.jobs.filter(status__in=ACTIVE).order_by().values_list("id", "worker")
    alive = Worker.objects.alive().values_list("pk", flat=True)
    return [job for job, worker in jobs if worker is None or worker in alive]


def _room_to_catch_up() -> int:
    """Half of the queue stays free for everything else."""
    return limits.QUEUED_JOBS // 2 - Job.objects.filter(status=Status.QUEUED).count()


@transaction.atomic
def _disable(schedule: Schedule, error: Exception) -> None:
    if (due := schedule.next_run_at) and _unchanged(schedule).update(enabled=False, next_run_at=None):
        _log(schedule, error)
        reason = f"The schedule was disabled, as its times cannot be worked out: {error}"
        schedule.skips.create(first_due_at=due, last_due_at=due, reason=reason)


def _log(schedule: Schedule, error: Exception) -> None:
    logger.error("The schedule '%s' did not run: %s", schedule, error, exc_info=not isinstance(error, Refused))
