"""Moves schedules on as they fall due. Any number of processes may do so at once."""

import logging
import time
from collections.abc import Iterable, Iterator
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from jobs.database import OUTAGE
from jobs.errors import Refused
from jobs.models import CatchUp, Schedule, Skip
from jobs.schedules.following import launch_followers
from jobs.schedules.launching import launch_backlogs
from jobs.schedules.timing import Backlog, backlog_of

logger = logging.getLogger(__name__)

# How soon a new or changed schedule is seen.
_LOOK_SECONDS = 1.0
# Schedules crowd on the hour, and a transaction for each would make the last of them late.
_BATCH = 200


def tick_for(seconds: float) -> None:
    """Sleeps that long, but wakes for each occurrence and launches it on the dot. Followers get a look each second."""
    end = time.monotonic() + seconds
    coming = Schedule.objects.exclude(next_run_at=None).order_by("next_run_at")
    while (left := end - time.monotonic()) > 0:
        launch_followers()
        due, now = coming.values_list("next_run_at", flat=True).first(), timezone.now()
        if due and due <= now:
            launch_due(now)
        else:
            time.sleep(min(left, _LOOK_SECONDS, (due - now).total_seconds() if due else left))


def launch_due(now: datetime) -> None:
    for batch in _batches(_backlogs(now)):
        # A schedule moves on together with its jobs and skips, or not at all.
        with transaction.atomic():
            if ours := _advance(batch):
                _launch_or_skip(ours, now)


def _backlogs(now: datetime) -> Iterator[Backlog]:
    """Those that can still be on time come first."""
    due = Schedule.objects.filter(next_run_at__lte=now).defer("parameters")
    for schedule in due.order_by("-next_run_at", "-priority", "id"):
        try:
            if backlog := backlog_of(schedule, now):
                yield backlog
        except Exception as error:
            _disable(schedule, error)


def _batches(backlogs: Iterable[Backlog]) -> Iterator[list[Backlog]]:
    """One that may make hundreds of jobs goes alone and last: on SQLite, everyone waits for a transaction."""
    batch: list[Backlog] = []
    alone = []
    for backlog in backlogs:
        if backlog.count > 1 and backlog.schedule.catch_up == CatchUp.ALL:
            alone.append([backlog])
        else:
            batch.append(backlog)
        if len(batch) == _BATCH:
            yield batch
            batch = []
    yield from filter(None, [batch, *alone])


def _advance(backlogs: list[Backlog]) -> list[Backlog]:
    """Gives those that it moved on: the ones to which no other tick or edit came first."""
    rows = Schedule.objects.filter(pk__in=[backlog.schedule.pk for backlog in backlogs]).order_by("id")
    stored = set(rows.select_for_update(no_key=True).values_list("id", "next_run_at", "changed_at"))
    ours = [each for each in backlogs if (each.schedule.pk, each.first, each.schedule.changed_at) in stored]
    moved_on = [Schedule(pk=each.schedule.pk, next_run_at=each.following) for each in ours]
    Schedule.objects.bulk_update(moved_on, ["next_run_at"])
    return ours


def _launch_or_skip(backlogs: list[Backlog], now: datetime) -> None:
    try:
        with transaction.atomic():
            launch_backlogs(backlogs, now)
    except OUTAGE:
        raise
    except Exception as error:
        if len(backlogs) > 1:
            for backlog in backlogs:
                _launch_or_skip([backlog], now)
        else:
            _log(backlogs[0].schedule, error)
            Skip.objects.bulk_create(backlogs[0].skip_all_but(0, f"It could not be launched: {error}"))


@transaction.atomic
def _disable(schedule: Schedule, error: Exception) -> None:
    unchanged = Schedule.objects.filter(pk=schedule.pk, enabled=True, changed_at=schedule.changed_at)
    if (due := schedule.next_run_at) and unchanged.update(enabled=False, next_run_at=None):
        _log(schedule, error)
        reason = f"The schedule was disabled, as its times cannot be worked out: {error}"
        schedule.skips.create(first_due_at=due, last_due_at=due, reason=reason)


def _log(schedule: Schedule, error: Exception) -> None:
    logger.error("The schedule '%s' did not run: %s", schedule, error, exc_info=not isinstance(error, Refused))
