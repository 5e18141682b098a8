"""What a user does to a backfill: count its dates, start it, cancel it."""

from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction

from jobs import limits
from jobs.access.audit import record
from jobs.access.intents import once
from jobs.errors import Refused, WrongState
from jobs.models import ACTIVE, Backfill, BackfillDate, Schedule, Status, Which
from jobs.projects.catalog import find_file
from jobs.queue import control
from jobs.queue.backfills import advance, give_up
from jobs.schedules.calendar import entries_between
from jobs.schedules.dates import read_span, time_before, times_between
from jobs.schedules.editing import locked
from jobs.schedules.timing import zone_of


class Plan(NamedTuple):
    # All of the schedule's past times in the range, and those of them that would run. Oldest first.
    times: list[datetime]
    dates: list[datetime]

    @property
    def left_out(self) -> int:
        return len(self.times) - len(self.dates)

    def refuse_if_empty(self) -> None:
        if not self.times:
            raise Refused("The schedule has no time in this range that has passed")
        if not self.dates:
            raise Refused("Nothing in this range is missing or failed. Choose all to run it again")


def plan_backfill(schedule: Schedule, now: datetime, *, start: str, end: str, which: str) -> Plan:
    if schedule.on_file:
        raise Refused("A schedule that waits for files has no dates to backfill. Relaunch its jobs instead")
    if not schedule.is_timed:
        raise Refused("Backfill the schedules that this one runs after. It follows them for each date")
    since, _ = read_span(start, zone_of(schedule), "from")
    _, until = read_span(end, zone_of(schedule), "to")
    if until <= since:
        raise Refused("The range ends before it starts", field="to")
    # From its next run on, the schedule itself sees to each time.
    until = min(until, now, schedule.next_run_at or now)
    times = list(islice(times_between(schedule, since, until), limits.BACKFILL_DATES + 1))
    if len(times) > limits.BACKFILL_DATES:
        raise Refused(f"The range has more than {limits.BACKFILL_DATES:,} runs. Backfill it in parts", field="to")
    if which == Which.ALL or not times:
        return Plan(times, times)
    entries = entries_between(schedule, since, until)
    settled = {each.stands_for for each in entries if each.status in (Status.COMPLETED, *ACTIVE)}
    return Plan(times, [due for due in times if due not in settled])


def start_backfill(schedule: Schedule, *, now: datetime, by: User, key: str = "", **asked: Any) -> Backfill:
    """`asked` has `start`, `end`, `which` and `max_parallel`. Asking for the one that is under way gives that one."""

    def make() -> Backfill:
        current = locked(schedule)
        if running := current.backfills.filter(ended_at=None).first():
            if running.cancel_reason or any(getattr(running, name) != value for name, value in asked.items()):
                raise WrongState(f"Backfill {running.pk} of this schedule has not ended. Wait for it, or cancel it")
            return running
        backfill = Backfill(schedule=current, user=by, started_by=str(by), **asked)
        plan = plan_backfill(current, now, start=backfill.start, end=backfill.end, which=backfill.which)
        plan.refuse_if_empty()
        find_file(current.project, current.file)
        backfill.save()
        before = dict(zip(plan.times, [time_before(current, plan.times[0]), *plan.times], strict=False))
        dates = [BackfillDate(backfill=backfill, due_at=due, previous_due_at=before[due]) for due in plan.dates]
        BackfillDate.objects.bulk_create(dates, batch_size=5000)
        record(by, "backfill.start", backfill, f"{backfill.start} to {backfill.end}, {backfill.which}: {len(dates):,}")
        advance(backfill.pk)
        return backfill

    return once(Backfill, make, by=by, key=key, asked=["backfill", schedule, asked])


@transaction.atomic
def cancel_backfill(backfill: Backfill, *, by: User) -> None:
    """With its jobs. Asking again changes nothing."""
    schedule = locked(backfill.schedule)
    backfill.refresh_from_db()
    if backfill.ended_at and not backfill.cancel_reason:
        raise WrongState(f"Backfill {backfill.pk} has already ended")
    if not backfill.cancel_reason:
        give_up(backfill, f"Cancelled by {by}")
        record(by, "backfill.cancel", backfill)
    # One that fails just now leaves a retry, for the next round. The queued come first, or they would take freed slots.
    while jobs := schedule.jobs.filter(status__in=ACTIVE, backfill=backfill, cancel_reason="").order_by("status"):
        for job in jobs:
            with suppress(WrongState):
                control.cancel(job, by=by, reason=f"{by} cancelled its backfill")
    advance(backfill.pk)
