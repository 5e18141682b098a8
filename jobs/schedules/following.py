"""Launches the schedules that run after others. Any number of processes may do so at once."""

import logging
import time
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Min

from jobs.database import OUTAGE
from jobs.errors import Refused
from jobs.models import Cue, Job, Occurrence, Purpose, Schedule, Status, When
from jobs.queue.launching import enqueue_all
from jobs.schedules.days import Days, Span
from jobs.schedules.event_jobs import job_fields, room_for
from jobs.schedules.needs import Needs, runs_between

logger = logging.getLogger(__name__)

# The schedules that have times wait meanwhile.
_LONGEST_SECONDS = 1
_CUES_AT_ONCE = 20


class _Ready(NamedTuple):
    due_at: datetime
    # One job within it is enough.
    date: Span
    extra: bool = False


def launch_followers() -> None:
    end = time.monotonic() + _LONGEST_SECONDS
    cues = Cue.objects.filter(dependency__follower__enabled=True)
    for row in cues.values("dependency__follower").annotate(oldest=Min("id")).order_by("oldest"):
        if time.monotonic() < end:
            _follow(row["dependency__follower"])


@transaction.atomic
def _follow(follower_id: int) -> None:
    """A cue goes together with the job that it brings, or not at all."""
    if not (follower := Schedule.objects.select_for_update(no_key=True).filter(pk=follower_id, enabled=True).first()):
        return
    cues = Cue.objects.filter(dependency__follower=follower).select_related("dependency__upstream").order_by("id")
    days = Days()
    for cue in cues[: min(room_for(follower), _CUES_AT_ONCE)]:
        _launch_or_skip(follower, cue, days)
        cue.delete()


def _launch_or_skip(follower: Schedule, cue: Cue, days: Days) -> None:
    try:
        with transaction.atomic():
            for ended in cue.dependency.upstream.occurrences.filter(due_at=cue.due_at):
                for ready in _ready_after(follower, ended, days):
                    _launch_once(follower, ready, days)
    except OUTAGE:
        raise
    except Exception as error:
        logger.error("The schedule '%s' did not run: %s", follower, error, exc_info=not isinstance(error, Refused))
        reason = f"It could not be launched: {error}"
        follower.skips.create(first_due_at=cue.due_at, last_due_at=cue.due_at, reason=reason)


def _ready_after(follower: Schedule, ended: Occurrence, days: Days) -> Iterator[_Ready]:
    """Only dates in which this end has a part, so that it brings no older one along."""
    on_failure = follower.when == When.FAILED
    if ended.status != (Status.FAILED if on_failure else Status.COMPLETED):
        return
    if follower.dependencies.count() == 1 or (on_failure and ended.extra):
        yield _Ready(ended.due_at, Span.exactly(ended.due_at), ended.extra)
        return
    day = days.at(follower, ended.due_at)
    if on_failure:
        yield _Ready(ended.due_at, day.span_of(day.slowest, ended.due_at))
        return
    own = day.span_of(ended.schedule, ended.due_at)
    for date in day.dates():
        if date.start < own.end and own.start < date.end:
            needs = Needs().of(day, date)
            has_a_part = any(need.upstream == ended.schedule and need.span == own for need in needs)
            if has_a_part and all(need.is_met for need in needs) and (due_at := needs[0].due_at):
                yield _Ready(due_at, date)


def _launch_once(follower: Schedule, ready: _Ready, days: Days) -> None:
    """Its own Run now does not count for a date."""
    if not any(ready.extra or not run.extra for run in runs_between(follower, ready.date.start, ready.date.end)):
        purpose = Purpose.EXTRA if ready.extra else Purpose.OCCURRENCE
        previous = days.time_before(follower, ready.date.start)
        enqueue_all([Job(**job_fields(follower), due_at=ready.due_at, previous_due_at=previous, purpose=purpose)])
