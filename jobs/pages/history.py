"""The job history: its filters, and the page of it that they select."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils import timezone

from jobs.access.guards import SignedInRequest
from jobs.access.rights import Rights
from jobs.errors import Refused
from jobs.models import ACTIVE, DefinitionFile, Draft, ParameterDigest, Schedule, Status
from jobs.pages.paging import page_of, with_held_rows
from jobs.pages.widgets import LongSelect
from jobs.queue.waiting import waits
from jobs.records.history import find_jobs, jobs_seen_by, retries_of
from jobs.records.merging import PLACE
from jobs.records.parameters import digest_to_find


def _day_field(label: str) -> forms.DateField:
    # The very first and last days have no midnight in every zone.
    within = [MinValueValidator(date(2, 1, 1)), MaxValueValidator(date(9998, 12, 31))]
    return forms.DateField(
        label=label,
        required=False,
        validators=within,
        widget=forms.DateInput({"type": "date"}),
        error_messages={"invalid": "Enter a whole date, with four digits in its year."},
    )


class HistoryFilter(forms.Form):
    status = forms.ChoiceField(required=False, choices=[("", "Any status"), *Status.choices])
    project = forms.IntegerField(required=False, min_value=1, max_value=2**62, widget=LongSelect)
    file = forms.CharField(required=False, strip=False, widget=LongSelect)
    schedule = forms.IntegerField(required=False, min_value=1, max_value=2**62, widget=LongSelect)
    parameter = forms.CharField(
        required=False,
        strip=False,
        widget=forms.SearchInput({"placeholder": "PARAMETER=value", "aria-label": "Parameter", "form": "filters"}),
    )
    drafts = forms.ChoiceField(required=False, choices=[("", "No drafts"), ("on", "With drafts")])
    since = _day_field("From")
    until = _day_field("To")

    def clean_parameter(self) -> str:
        try:
            if text := self.cleaned_data["parameter"]:
                digest_to_find(text)
        except Refused as refusal:
            raise forms.ValidationError(f"{refusal}.") from None
        return text

    def with_choices(self, rights: Rights, projects: list[tuple[int, str]]) -> "HistoryFilter":
        """A live update needs none."""
        files = rights.rows(DefinitionFile).filter(project__trunk=None)
        paths = sorted(set(files.order_by().values_list("path", flat=True)))
        self._offer("file", zip(paths, paths, strict=True))
        self._offer("schedule", rights.rows(Schedule).order_by("name").values_list("id", "name"))
        self._offer("project", projects)
        if len(projects) < 2 and not self.data.get("project"):
            del self.fields["project"]
        if not self.data.get("parameter") and not _may_find_parameters(rights):
            del self.fields["parameter"]
        if not self.data.get("drafts") and not rights.rows(Draft).exclude(job=None).exists():
            del self.fields["drafts"]
        return self

    def _offer(self, name: str, choices: Iterable[tuple[Any, str]]) -> None:
        """What has since been removed can still be what is asked for."""
        offered = {"": f"Any {name}"} | {str(value): label for value, label in choices}
        if asked := self.data.get(name):
            offered.setdefault(asked, f"{asked} (no such {name} now)")
        self.fields[name].widget.choices = list(offered.items())


def history_context(request: SignedInRequest) -> dict[str, Any]:
    """A filter that cannot be read is left out and named, so that the list stays live."""
    form = HistoryFilter(request.GET)
    errors = [(form[name].label, messages[0]) for name, messages in form.errors.items()]
    wanted = form.cleaned_data
    wanted |= {"since": _midnight(wanted.get("since")), "until": _midnight(wanted.get("until"), days_later=1)}
    # One that takes a slot is counted in the banner, and so can be found.
    drafts = bool(wanted.pop("drafts", "")) or wanted.get("status") in ACTIVE
    page = page_of(jobs_seen_by(request.rights, drafts=drafts, **wanted).defer("parameters"), request.GET, by=PLACE)
    jobs = with_held_rows(page.rows, request.rights.rows(find_jobs()).defer("parameters"), request)
    waiting, retries = waits(jobs), retries_of(jobs)
    return {
        "page": page,
        "jobs": [(job, waiting.get(job.pk), retries.get(job.pk)) for job in jobs],
        "filtered": any(wanted.values()),
        "filter_errors": errors,
    }


def _may_find_parameters(rights: Rights) -> bool:
    """To tell for some projects alone, every job might have to be read."""
    return rights.everywhere is None or rights.rows(ParameterDigest).exists()


def _midnight(day: date | None, days_later: int = 0) -> datetime | None:
    return timezone.make_aware(datetime.combine(day + timedelta(days_later), time.min)) if day else None
