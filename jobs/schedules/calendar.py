"""What has come of each of a schedule's times."""

from collections import defaultdict
from datetime import date, datetime, timedelta
from typing import NamedTuple

from jobs.models import ACTIVE, BackfillDate, Progress, Purpose, Schedule
from jobs.schedules.dates import start_of, times_between
from jobs.schedules.timing import zone_of


class Entry(NamedTuple):
    due_at: datetime
    # That of a job, or "waiting" for a backfill. Empty if nothing has run.
    status: str
    job: int | None
    # Its own time. After a change of the timing, the schedule's nearest time on that day.
    stands_for: datetime


def entries_between(schedule: Schedule, start: datetime, end: datetime) -> list[Entry]:
    """Oldest first, for all of the days that the range touches. The extra jobs of Run now are not among them."""
    zone = zone_of(schedule)
    last_day = (end - timedelta(microseconds=1)).astimezone(zone).date()
    start, end = start_of(start.astimezone(zone).date(), zone), start_of(last_day + timedelta(days=1), zone)
    known = _known(schedule, start, end)
    times = set(times_between(schedule, start, end))
    unmatched: dict[date, list[datetime]] = defaultdict(list)
    for due in times - known.keys():
        unmatched[due.astimezone(zone).date()].append(due)

    def stands_for(due: datetime) -> datetime:
        others = [] if due in times else unmatched[due.astimezone(zone).date()]
        return min(others, key=lambda other: (abs(other - due), other), default=due)

    entries = [Entry(due, status, job, stands_for(due)) for due, (status, job) in known.items()]
    entries += (Entry(due, "", None, due) for due in times - {each.stands_for for each in entries})
    return sorted(entries)


def _known(schedule: Schedule, start: datetime, end: datetime) -> dict[datetime, tuple[str, int | None]]:
    """What is under way comes before how it last ended."""
    within = {"due_at__gte": start, "due_at__lt": end}
    backfill = schedule.backfills.filter(ended_at=None).first()
    waiting = BackfillDate.objects.filter(backfill=backfill, status=Progress.WAITING, **within)
    active = schedule.jobs.filter(status__in=ACTIVE, purpose=Purpose.OCCURRENCE, **within).order_by()
    # Read in the order in which a date moves on, so that none slips between two queries.
    planned = list(waiting.values_list("due_at", "status", "job")) if backfill else []
    under_way = list(active.values_list("due_at", "status", "id"))
    ended = schedule.occurrences.filter(extra=False, **within).values_list("due_at", "status", "job")
    return {due: (status, job) for due, status, job in (*ended, *planned, *under_way) if due}
