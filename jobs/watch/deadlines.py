"""Tells when a schedule has not completed by its `finish_by`, and when it has at last."""

from datetime import UTC, date, datetime, timedelta

from django.db.models import Exists, Max, OuterRef
from django.utils.text import get_text_list

from jobs import limits
from jobs.access.links import common_rights
from jobs.alerts.troubles import mark_well, open_troubles, report_trouble
from jobs.models import ACTIVE, Occurrence, Purpose, Schedule, When
from jobs.schedules.timing import zone_of
from jobs.schedules.upstreams import name_seen
from jobs.schedules.wall_clock import first_reached

_TOPIC = "late"


def check_deadlines(since: datetime, now: datetime) -> None:
    watched = Schedule.objects.filter(enabled=True, finish_by__isnull=False)
    for timing in watched.order_by().values("finish_by", "time_zone").distinct():
        day = _last_day(Schedule(**timing), now)
        if day.end > since:
            for schedule in watched.filter(**timing).select_related("project"):
                _check(schedule, day)
    done = Occurrence.objects.filter(schedule=OuterRef("schedule"), due_at__gte=OuterRef("seen_at"))
    mark_well(open_troubles().filter(Exists(done.exclude(succeeded_at=None)), topic=_TOPIC))


class _Day:
    """From one deadline to the next. What falls due in it must have completed by its end."""

    def __init__(self, start: datetime, end: datetime) -> None:
        self.start, self.end = start, end
        self._owed: dict[int, datetime | None] = {}

    def owed_by(self, schedule: Schedule) -> datetime | None:
        """Its last date in this day, whether or not that has a job. None on a day on which it has nothing to do."""
        if schedule.pk not in self._owed:
            self._owed[schedule.pk] = max(filter(None, [self._awaited(schedule), *self._dates(schedule)]), default=None)
        return self._owed[schedule.pk]

    def _awaited(self, schedule: Schedule) -> datetime | None:
        if schedule.on_file:
            # One that came soon after the last deadline was that day's, and late.
            return self.end - timedelta(hours=limits.FILE_DEADLINE_HOURS)
        if not schedule.enabled:
            return self.start
        if schedule.upstreams and schedule.when == When.SUCCEEDED:
            dates = [due for upstream in schedule.upstreams if (due := self.owed_by(upstream))]
            return min(dates) if len(dates) == len(schedule.upstreams) else None
        overdue = schedule.next_run_at
        return max(overdue, self.start) if overdue and overdue < self.end else None

    def _dates(self, schedule: Schedule) -> list[datetime | None]:
        within = {"due_at__gte": self.start, "due_at__lt": self.end}
        # In the order in which a date moves on, so that none is missed on its way.
        active = schedule.jobs.filter(status__in=ACTIVE).values_list("due_at", "purpose").order_by()
        dates = [
            due for due, purpose in active if purpose == Purpose.OCCURRENCE and due and self.start <= due < self.end
        ]
        ended = schedule.occurrences.filter(extra=False, **within).aggregate(last=Max("due_at"))["last"]
        skips = schedule.skips.filter(
            created_at__gte=self.start, first_due_at__lt=self.end, last_due_at__gte=self.start
        )
        skipped = skips.aggregate(last=Max("last_due_at"))["last"]
        return [*dates, ended, skipped and min(skipped, self.end)]


def _last_day(schedule: Schedule, now: datetime) -> _Day:
    """The one whose deadline passed last."""
    zone, finish_by = zone_of(schedule), schedule.finish_by
    assert finish_by is not None

    def deadline(day: date) -> datetime:
        return datetime.fromtimestamp(first_reached(datetime.combine(day, finish_by), zone), UTC)

    today = now.astimezone(zone).date()
    last = today if deadline(today) <= now else today - timedelta(days=1)
    return _Day(deadline(last - timedelta(days=1)), deadline(last))


def _check(schedule: Schedule, day: _Day) -> None:
    due = day.owed_by(schedule)
    if due and not schedule.occurrences.filter(due_at__gte=due, succeeded_at__lte=day.end).exists():
        state = f"has not finished by {day.end.astimezone(zone_of(schedule)):%H:%M %Z}"
        report_trouble(schedule, _hindrance(schedule, due, day), topic=_TOPIC, state=state, seen_at=due)


def _hindrance(schedule: Schedule, due: datetime, day: _Day) -> str:
    if job := schedule.jobs.filter(status__in=ACTIVE).order_by("-status", "id").first():
        return f"Job {job.pk} is still {job.status}"
    if last := schedule.occurrences.filter(due_at__gte=due).order_by("-due_at").first():
        return "It completed later" if last.succeeded_at else f"Its last run has ended as {last.status}"
    if schedule.on_file:
        return "It waits for a file"
    readers = common_rights(schedule.project)
    awaited = [
        name_seen(schedule, upstream, readers)
        for upstream in schedule.upstreams
        if not upstream.occurrences.filter(
            due_at__gte=day.owed_by(upstream) or due, succeeded_at__isnull=False
        ).exists()
    ]
    return f"It waits for {get_text_list([*awaited], 'and')}" if awaited else "No job was launched"
