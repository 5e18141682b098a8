"""What a schedule with `after` or `on_file` still waits for."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from django.db.models import Count

from jobs.access.rights import Rights
from jobs.models import FileWatch, Role, Schedule, SeenFile, When
from jobs.schedules.days import Day, Days, Span
from jobs.schedules.needs import Need, Needs, runs_between

# How far it looks back and ahead, and how much it tells.
_WEEK = timedelta(days=7)
_RECENT_DATES = 100
_DATES = 8
_NAMES = 10


class AwaitedDate(NamedTuple):
    due_at: datetime
    needs: list[Need]


class AwaitedFiles(NamedTuple):
    looked_at: datetime | None
    error: str
    # How many of those that the last listing found are in each state.
    waiting: int
    launched: int
    left_alone: int
    next_names: list[str]


def awaited_dates(follower: Schedule, now: datetime, rights: Rights) -> list[AwaitedDate]:
    """Its next date, and then the recent ones that have had no job, newest first."""
    if not follower.after or follower.when == When.FAILED:
        return []
    days = Days()
    dates = [*islice(_coming(follower, days, now), 1), *islice(_past(follower, days, now), _RECENT_DATES)]
    runs = runs_between(follower, dates[-1][1].start, dates[0][1].end) if dates else []
    launched = [run.due_at for run in runs if not run.extra]
    still_open = [(day, date) for day, date in dates if not any(map(date.holds, launched))]
    awaited, all_needs = [], Needs()
    for day, date in still_open[:_DATES]:
        needs = all_needs.of(day, date)
        was_over = (date.planned or date.end) < follower.created_at and not any(need.run for need in needs)
        if not was_over and not all(need.is_met for need in needs):
            seen = [need for need in needs if rights.has(Role.VIEWER, need.upstream.project_id)]
            awaited.append(AwaitedDate(needs[0].due_at or date.start, seen))
    return awaited


def awaited_files(schedule: Schedule) -> AwaitedFiles | None:
    if not (watch := schedule.on_file and FileWatch.objects.filter(schedule=schedule).first()):
        return None
    counts = dict(watch.files.values_list("state").annotate(Count("id")))
    names = watch.files.filter(state=SeenFile.State.WAITING).order_by("id").values_list("name", flat=True)
    in_each_state = {state: counts.get(state, 0) for state in SeenFile.State.values}
    return AwaitedFiles(watch.looked_at, watch.error, **in_each_state, next_names=list(names[:_NAMES]))


def _coming(follower: Schedule, days: Days, now: datetime) -> Iterator[tuple[Day, Span]]:
    moment = now
    while moment < now + _WEEK:
        day = days.at(follower, moment)
        yield from ((day, date) for date in day.dates() if date.planned and date.planned > now)
        moment = day.end


def _past(follower: Schedule, days: Days, now: datetime) -> Iterator[tuple[Day, Span]]:
    moment = now
    while moment >= now - _WEEK:
        day = days.at(follower, moment)
        for date in reversed(day.dates()):
            has_begun = date.planned <= now if date.planned else not day.slowest.is_timed
            if has_begun:
                yield day, date
        moment = day.start - timedelta.resolution
