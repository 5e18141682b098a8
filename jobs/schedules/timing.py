"""A schedule's occurrences, whichever kind of rule it has."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from functools import lru_cache
from itertools import islice, takewhile
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from jobs import limits
from jobs.errors import Refused
from jobs.models import Schedule, Skip, Unit, When
from jobs.schedules.cron import Cron
from jobs.schedules.events import Event, event_of
from jobs.schedules.intervals import Interval
from jobs.schedules.wall_clock import find_zone, placed, zone_names

TIMING_FIELDS = ("cron", "every", "unit", "starts_at", "time_zone")
# Each kind of rule by its main field, and what a schedule of another kind has in its fields.
KINDS: dict[str, dict[str, Any]] = {
    "cron": {"cron": ""},
    "every": {"every": None, "unit": "", "starts_at": None},
    "after": {"after": [], "when": When.SUCCEEDED},
    "on_file": {"on_file": "", "settle_seconds": limits.SETTLE_SECONDS},
}

_cron = lru_cache(maxsize=256)(Cron)


def rule_of(schedule: Schedule) -> Cron | Interval | Event:
    """Raises Refused, with the field that is wrong."""
    zone = find_zone(schedule.time_zone)
    if event := event_of(schedule):
        return event
    if schedule.cron:
        if schedule.every or schedule.unit or schedule.starts_at:
            raise Refused("Give a cron expression or an interval (every, unit, starts_at), not both", field="cron")
        return _cron(schedule.cron, zone)
    if not schedule.every:
        raise Refused("Give a cron expression, an interval with every and unit, after or on_file", field="every")
    if not schedule.unit:
        raise Refused(f"An interval needs its unit: {', '.join(Unit.values)}", field="unit")
    start = schedule.starts_at or schedule.created_at
    if not 1970 < start.year < 3000:
        raise Refused("The start is a time between the years 1971 and 2999", field="starts_at")
    return Interval(schedule.every, Unit(schedule.unit), int(start.timestamp()), zone)


def without_other_kinds(kind: str) -> dict[str, Any]:
    return {name: value for other, fields in KINDS.items() if other != kind for name, value in fields.items()}


def in_words(schedule: Schedule) -> str:
    """Also for one that has become unreadable, as when its zone is no longer known."""
    try:
        return rule_of(schedule).words()
    except Refused as refusal:
        return str(refusal)


def occurrences(schedule: Schedule, after: datetime) -> Iterator[datetime]:
    """Without end, or none at all for a schedule with `after` or `on_file`."""
    return map(_moment, rule_of(schedule).after(int(after.timestamp())))


def zone_of(schedule: Schedule) -> ZoneInfo:
    """UTC for one whose zone is no longer known."""
    return ZoneInfo(schedule.time_zone if schedule.time_zone in zone_names() else "UTC")


def wall_start(schedule: Schedule) -> datetime | None:
    """Its start, on the clocks of its zone."""
    start = schedule.starts_at
    return start and start.astimezone(zone_of(schedule)).replace(tzinfo=None, microsecond=0)


def kept_start(schedule: Schedule, unit: str, time_zone: str) -> datetime | None:
    """Its start after an edit that gives none. In another zone, days keep their time of day, and others their pace."""
    wall = wall_start(schedule)
    if wall and unit == Unit.DAYS and time_zone != schedule.time_zone:
        return placed(wall, find_zone(time_zone))
    return schedule.starts_at


def moved_into_the_past(before: Schedule, after: Schedule, now: datetime) -> list[datetime]:
    """The occurrences that were still to come, and whose new time on their day is over."""
    planned, following = before.next_run_at, after.next_run_at
    if not (planned and following and now < planned < following):
        return []
    midnight = datetime.combine(planned.astimezone(zone_of(before)), time())
    moves = zip(_on_day(before, midnight), _on_day(after, midnight), strict=False)
    return [old for old, new in moves if planned <= old < following and new <= now]


def _on_day(schedule: Schedule, midnight: datetime) -> Iterator[datetime]:
    start = midnight.replace(tzinfo=zone_of(schedule))
    return takewhile(lambda due: due < start + timedelta(days=1), occurrences(schedule, start - timedelta(seconds=1)))


class Preview(NamedTuple):
    description: str
    next_runs: list[datetime]


def preview(now: datetime, **timing: Any) -> Preview:
    """Of a schedule that was saved now with these TIMING_FIELDS."""
    schedule = Schedule(created_at=now, **timing)
    return Preview(rule_of(schedule).words(), list(islice(occurrences(schedule, now), 5)))


@dataclass(frozen=True)
class Backlog:
    """The occurrences from a schedule's `next_run_at` until now."""

    schedule: Schedule
    first: datetime
    count: int
    # The last of them, oldest first: one more than can ever be launched.
    newest: list[datetime]
    # The first that is still to come.
    following: datetime

    def skip_all_but(self, kept: int, reason: str) -> list[Skip]:
        """The unsaved record for all but the newest `kept`, if there are any."""
        if kept >= self.count:
            return []
        span = {"first_due_at": self.first, "last_due_at": self.newest[-kept - 1], "count": self.count - kept}
        return [Skip(schedule=self.schedule, reason=reason, **span)]


def backlog_of(schedule: Schedule, now: datetime) -> Backlog | None:
    """None while nothing is due."""
    first = schedule.next_run_at
    if first is None or first > now:
        return None
    count, newest, following = _tally(rule_of(schedule), int(first.timestamp()), int(now.timestamp()))
    return Backlog(schedule, first, count, newest, following)


@lru_cache(maxsize=64)
def _tally(rule: Cron | Interval | Event, first: int, until: int) -> tuple[int, list[datetime], datetime]:
    """Cached, as schedules that are due together tend to have the same rule."""
    count, newest = 1, deque([first], maxlen=limits.ACTIVE_JOBS_OF_A_SCHEDULE + 1)
    for instant in rule.after(first):
        if instant > until:
            break
        newest.append(instant)
        count += 1
    return count, [_moment(each) for each in newest], _moment(instant)


def _moment(instant: int) -> datetime:
    return datetime.fromtimestamp(instant, UTC)
