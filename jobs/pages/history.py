"""The job history: its filters, and the page of it that they select."""

from datetime import date, datetime, time, timedelta
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.http import QueryDict
from django.utils import timezone

from jobs.history import find_jobs
from jobs.models import DefinitionFile, Schedule, Status
from jobs.pages.paging import page_of
from jobs.pages.replies import validated
from jobs.pages.widgets import LongSelect
from jobs.queue.waiting import waits


def _day_field(label: str) -> forms.DateField:
    # The very first and last days have no midnight in every zone.
    within = [MinValueValidator(date(2, 1, 1)), MaxValueValidator(date(9998, 12, 31))]
    return forms.DateField(label=label, required=False, validators=within, widget=forms.DateInput({"type": "date"}))


class HistoryFilter(forms.Form):
    status = forms.ChoiceField(required=False, choices=[("", "Any status"), *Status.choices])
    project = forms.IntegerField(required=False, min_value=1, max_value=2**62, widget=LongSelect)
    file = forms.CharField(required=False, strip=False, widget=LongSelect)
    schedule = forms.IntegerField(required=False, min_value=1, max_value=2**62, widget=LongSelect)
    since = _day_field("From")
    until = _day_field("To")

    def with_choices(self, projects: list[tuple[int, str]]) -> "HistoryFilter":
        """A live update needs none. A file that has since been removed can still be the one asked for."""
        paths = {*DefinitionFile.objects.order_by().values_list("path", flat=True), self.data.get("file", "")}
        self.fields["file"].widget.choices = [(path, path or "Any file") for path in sorted({"", *paths})]
        schedules = Schedule.objects.order_by("name").values_list("id", "name")
        self.fields["schedule"].widget.choices = [("", "Any schedule"), *schedules]
        self.fields["project"].widget.choices = [("", "Any project"), *projects]
        if len(projects) < 2:
            del self.fields["project"]
        return self


def history_context(query: QueryDict) -> dict[str, Any]:
    wanted = validated(HistoryFilter(query))
    wanted |= {"since": _midnight(wanted["since"]), "until": _midnight(wanted["until"], days_later=1)}
    page = page_of(find_jobs(**wanted).defer("parameters"), query)
    waiting = waits(page.rows)
    return {
        "page": page,
        "jobs": [(job, waiting.get(job.pk)) for job in page.rows],
        "filtered": any(wanted.values()),
    }


def _midnight(day: date | None, days_later: int = 0) -> datetime | None:
    return timezone.make_aware(datetime.combine(day + timedelta(days_later), time.min)) if day else None
