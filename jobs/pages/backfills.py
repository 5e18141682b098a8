"""Counting, starting and cancelling a backfill, and what a schedule's page shows of its dates."""

from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST

from jobs import limits
from jobs.access.guards import SignedInRequest, requires
from jobs.access.intents import key_of
from jobs.access.roles import InProject
from jobs.errors import Refused
from jobs.models import Backfill, Progress, Schedule, Which
from jobs.pages.calendar import calendar_of
from jobs.pages.replies import confirm, done, validated
from jobs.schedules import backfilling
from jobs.schedules.dates import read_span
from jobs.schedules.timing import zone_of

_SHOWN = 3


class BackfillForm(forms.Form):
    which = forms.ChoiceField(label="Dates", choices=Which.choices)
    max_parallel = forms.IntegerField(label="Jobs at once", initial=1, min_value=1, max_value=limits.PARALLEL_JOBS)

    def __init__(self, data: QueryDict | None = None) -> None:
        super().__init__(data, auto_id="backfill-%s")
        # `from` cannot be the name of an attribute.
        for name, example in (("from", "2027-01-01"), ("to", "2027-01-31 06:00")):
            box = forms.TextInput({"placeholder": example})
            self.fields[name] = forms.CharField(label=name.capitalize(), max_length=50, widget=box)
        self.order_fields(["from", "to"])


def dates_of(schedule: Schedule, query: QueryDict) -> dict[str, Any]:
    """For schedules/calendar.html. Unless the user has chosen a day, it follows the latest backfill."""
    if schedule.on_file:
        return {}
    now, backfills = timezone.now(), list(schedule.backfills.all()[:_SHOWN])
    try:
        if at := query.get("at"):
            moment, _ = read_span(at, zone_of(schedule), "at")
        else:
            moment = (_followed(backfills[0], now) if backfills else None) or now
        calendar: dict[str, Any] = {"calendar": calendar_of(schedule, moment, now)}
    except Refused as refusal:
        calendar = {"calendar_refusal": refusal}
    rows = [(each, _first(each, Progress.FAILED)) for each in backfills]
    return calendar | {"backfills": rows, "backfill_form": BackfillForm()}


def _followed(backfill: Backfill, now: datetime) -> datetime | None:
    """The calendar stays with one that has just ended, to show what came of it."""
    if backfill.ended_at and now - backfill.ended_at > timedelta(hours=1):
        return None
    launched = backfill.dates.exclude(job=None).order_by("due_at").values_list("due_at", flat=True)
    return _first(backfill, Progress.LAUNCHED) or launched.last()


def _first(backfill: Backfill, status: Progress) -> datetime | None:
    return backfill.dates.filter(status=status).order_by("due_at").values_list("due_at", flat=True).first()


@requires(InProject.VIEWER, change=InProject.OPERATOR)
@require_http_methods(["GET", "POST"])
def backfill(request: SignedInRequest, schedule_id: int) -> HttpResponse:
    schedule = request.rights.get(Schedule, pk=schedule_id)
    if request.method == "GET":
        return render(request, "schedules/backfill_count.html", {"words": _count_as_typed(schedule, request.GET)})
    asked = _asked(request.POST)
    confirm(request, f"{_count(schedule, asked)} Start the backfill?")
    started = backfilling.start_backfill(schedule, now=timezone.now(), by=request.user, key=key_of(request), **asked)
    return done(f"Started backfill {started.pk} of {schedule}")


@requires(InProject.OPERATOR)
@require_POST
def cancel(request: SignedInRequest, backfill_id: int) -> HttpResponse:
    backfilling.cancel_backfill(request.rights.get(Backfill, pk=backfill_id), by=request.user)
    return done(f"Cancelled backfill {backfill_id}")


def _asked(data: QueryDict) -> dict[str, Any]:
    asked = validated(BackfillForm(data))
    asked["start"], asked["end"] = asked.pop("from"), asked.pop("to")
    return asked


def _count_as_typed(schedule: Schedule, data: QueryDict) -> str:
    try:
        return _count(schedule, _asked(data)) if data.get("from") and data.get("to") else ""
    except Refused as refusal:
        return str(refusal)


def _count(schedule: Schedule, asked: dict[str, Any]) -> str:
    plan = backfilling.plan_backfill(
        schedule, timezone.now(), start=asked["start"], end=asked["end"], which=asked["which"]
    )
    plan.refuse_if_empty()
    zone = zone_of(schedule)
    ends = dict.fromkeys(f"{due.astimezone(zone):%Y-%m-%d %H:%M}" for due in (plan.dates[0], plan.dates[-1]))
    left_out = f" Left out, as completed or under way: {plan.left_out:,}." if plan.left_out else ""
    return f"{len(plan.dates):,} job{pluralize(plan.dates)}, for {' to '.join(ends)}.{left_out}"
