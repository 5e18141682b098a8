"""A schedule's dates in the past, also from before it was made, and dates as users type them."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from itertools import takewhile
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings

from jobs.errors import Refused
from jobs.models import Purpose, Schedule
from jobs.schedules.cron import Cron
from jobs.schedules.intervals import Interval
from jobs.schedules.timing import rule_of, zone_of
from jobs.schedules.wall_clock import first_reached

_SECOND = timedelta(seconds=1)
_YEARS = range(1971, 3000)


def times_between(schedule: Schedule, start: datetime, end: datetime) -> Iterator[datetime]:
    """From `start` up to, but without, `end`. None for a schedule that has no times of its own."""
    rule = _rule(schedule)
    instants = rule.after(int(start.timestamp()) - 1) if rule else ()
    times = (datetime.fromtimestamp(instant, UTC) for instant in instants)
    return (due for due in takewhile(lambda due: due < end, times) if due >= start)


def time_before(schedule: Schedule, moment: datetime) -> datetime | None:
    rule = _rule(schedule)
    return _last_before(rule, moment) if rule else None


def _rule(schedule: Schedule) -> Cron | Interval | None:
    rule = rule_of(schedule)
    if isinstance(rule, Interval):
        return replace(rule, reaches_back=True)
    return rule if isinstance(rule, Cron) else None


@lru_cache(maxsize=256)
def _last_before(rule: Cron | Interval, moment: datetime) -> datetime | None:
    """A rule only counts forwards, so it is asked from ever further back."""
    end, seconds = moment.timestamp(), 60
    while seconds < end:
        if earlier := list(takewhile(lambda instant: instant < end, rule.after(int(end) - seconds - 1))):
            return datetime.fromtimestamp(earlier[-1], UTC)
        seconds *= 8
    return None


def start_of(day: date, zone: ZoneInfo) -> datetime:
    return datetime.fromtimestamp(first_reached(datetime.combine(day, time()), zone), UTC)


def read_span(text: str, zone: ZoneInfo, field: str) -> tuple[datetime, datetime]:
    """Where the day, or the second, that a user has named starts and ends. An offset in the text beats `zone`."""
    text = text.strip()
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        complaint = f"'{text[:50]}' is neither a date like 2027-01-31 nor a time like 2027-01-31T02:00"
        raise Refused(complaint, field=field) from None
    if moment.year not in _YEARS:
        raise Refused(f"Give a date between the years {_YEARS[0]} and {_YEARS[-1]}", field=field)
    if len(text) <= len("2027-01-31"):
        return start_of(moment.date(), zone), start_of(moment.date() + timedelta(days=1), zone)
    moment = moment.replace(microsecond=0)
    start = moment.astimezone(UTC) if moment.tzinfo else datetime.fromtimestamp(first_reached(moment, zone), UTC)
    return start, start + _SECOND


def launch_date(text: str) -> datetime:
    """For a job that has no schedule."""
    return read_span(text, ZoneInfo(settings.TIME_ZONE), "due_at")[0]


def extra_date(schedule: Schedule, text: str, now: datetime) -> dict[str, Any]:
    """The fields that date a job of Run now. `text` may name one of the schedule's own times, or its day."""
    due, purpose = now, Purpose.EXTRA
    if text:
        start, end = read_span(text, zone_of(schedule), "due_at")
        had = schedule.occurrences.filter(extra=False, due_at__gte=start, due_at__lt=end).order_by("due_at")
        own = next(times_between(schedule, start, end), None) or had.values_list("due_at", flat=True).first()
        due, purpose = (own, Purpose.OCCURRENCE) if own else (start, Purpose.EXTRA)
    if due > now:
        raise Refused("That date is still to come, and the schedule would take it for done", field="due_at")
    return {"created_at": now, "due_at": due, "purpose": purpose, "previous_due_at": time_before(schedule, due)}
