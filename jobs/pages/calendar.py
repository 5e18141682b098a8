"""Lays a schedule's dates out with a mark for each: a year, a month or a day of them, by how many there are."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from operator import attrgetter

from dateutil.relativedelta import relativedelta
from django.urls import reverse
from django.utils.safestring import SafeString

from jobs.models import Schedule
from jobs.schedules.calendar import entries_between
from jobs.schedules.dates import start_of, time_before, times_between
from jobs.schedules.timing import zone_of

_MOST_MARKS = 1500
_WORDS = {"": "not run", "waiting": "waits for its backfill", "coming": "still to come"}


@dataclass(frozen=True)
class Scale:
    # Added to a day, `start` gives the first day that is shown with it.
    start: relativedelta
    length: relativedelta
    # How far the outer arrows go.
    leap: relativedelta
    most_a_day: int
    title: str
    row_label: str
    column_of: Callable[[datetime], int]
    columns: range


_A_YEAR, _A_MONTH, _A_DAY = relativedelta(years=1), relativedelta(months=1), relativedelta(days=1)
_YEAR = Scale(relativedelta(month=1, day=1), _A_YEAR, 5 * _A_YEAR, 1, "%Y", "%b", attrgetter("day"), range(1, 32))
_MONTH = Scale(relativedelta(day=1), _A_MONTH, _A_YEAR, 48, "%B %Y", "%a %d", attrgetter("hour"), range(24))
_DAY = Scale(relativedelta(), _A_DAY, _A_MONTH, 1440, "%a %d %B %Y", "%H:00", attrgetter("minute"), range(60))


@dataclass(frozen=True)
class Calendar:
    scale: Scale
    first_day: date
    # The cells of each row, by its label.
    rows: dict[str, SafeString]

    @property
    def title(self) -> str:
        return f"{self.first_day:{self.scale.title}}"

    @property
    def arrows(self) -> list[tuple[str, date, str]]:
        steps = {"«": -self.scale.leap, "‹": -self.scale.length, "›": self.scale.length, "»": self.scale.leap}
        days = {sign: self.first_day + step for sign, step in steps.items()}
        return [(sign, day, f"{day:{self.scale.title}}") for sign, day in days.items()]


def calendar_of(schedule: Schedule, moment: datetime, now: datetime) -> Calendar:
    zone = zone_of(schedule)
    day = moment.astimezone(zone).date()
    scale = _scale(schedule, day, now)
    rows: dict[str, list[str]] = defaultdict(lambda: [""] * len(scale.columns))
    # A template, or reversing an address for each mark, would take most of the page's time. No user's text is in one.
    jobs = reverse("job", args=[0]).removesuffix("0/")
    for entry in entries_between(schedule, *_span(schedule, scale, day)):
        due, status = entry.due_at.astimezone(zone), entry.status or ("coming" if entry.due_at > now else "")
        link = f' href="{jobs}{entry.job}/"' if entry.job else ""
        mark = f'<a class="mark {status}" title="{due:%a %Y-%m-%d %H:%M}: {_WORDS.get(status, status)}"{link}></a>'
        rows[f"{due:{scale.row_label}}"][scale.columns.index(scale.column_of(due))] += mark
    cells = {label: "".join(f"<td><div>{marks}</div></td>" for marks in row) for label, row in rows.items()}
    return Calendar(scale, day + scale.start, {label: SafeString(html) for label, html in cells.items()})


def _scale(schedule: Schedule, day: date, now: datetime) -> Scale:
    """Its timing may have been another then, or be that of other schedules, so what has run counts too."""
    latest = time_before(schedule, now) or now
    a_day = len(list(times_between(schedule, latest - timedelta(hours=22), now)))
    for scale in (_YEAR, _MONTH):
        start, end = _span(schedule, scale, day)
        had = schedule.occurrences.filter(due_at__gte=start, due_at__lt=end)
        if a_day <= scale.most_a_day and not had[_MOST_MARKS:].exists():
            return scale
    return _DAY


def _span(schedule: Schedule, scale: Scale, day: date) -> tuple[datetime, datetime]:
    first, zone = day + scale.start, zone_of(schedule)
    return start_of(first, zone), start_of(first + scale.length, zone)
