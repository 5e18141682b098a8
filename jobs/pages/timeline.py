"""The Timeline page."""

from collections import Counter

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.access.roles import InProject
from jobs.models import Project, Status
from jobs.pages.replies import validated
from jobs.pages.tags import duration
from jobs.pages.timeline_drawing import Drawing
from jobs.pages.widgets import LongSelect
from jobs.timeline import Row, Timeline


class TimelineFilter(forms.Form):
    text = forms.CharField(
        label="Search",
        required=False,
        max_length=1000,
        widget=forms.SearchInput({"placeholder": "Find a schedule or a file"}),
    )
    project = forms.IntegerField(required=False, min_value=1, max_value=2**62, widget=LongSelect)
    failed = forms.BooleanField(label="With failures", required=False)
    page = forms.IntegerField(required=False, min_value=1, max_value=2**30)


@requires(InProject.VIEWER)
@require_safe
def timeline_page(request: SignedInRequest, template: str = "timeline/page.html") -> HttpResponse:
    form = TimelineFilter(request.GET)
    asked = validated(form)
    projects = request.rights.rows(Project).values_list("id", "name")
    form.fields["project"].widget.choices = [("", "Any project"), *projects]
    number = asked.pop("page") or 1
    timeline = Timeline(request.rights, timezone.now(), **asked)
    drawing, (rows, has_more) = Drawing(timeline), timeline.page(number)
    context = {
        "filter": form,
        "filtered": any(asked.values()) or number > 1,
        "axis": drawing.axis(),
        "rows": [(row, _summary(row), drawing.history_of(row), drawing.bars(row)) for row in rows],
        "previous": number - 1,
        "following": has_more and number + 1,
    }
    return render(request, template, context)


def _summary(row: Row) -> str:
    """What the bars show, for those who cannot see or point at them."""
    had = Counter(run.status for run in row.jobs)
    counts = {status: had[status] for status in (Status.FAILED, Status.RUNNING, Status.COMPLETED, Status.CANCELLED)}
    others = {"queued": row.queued, "planned": len(row.planned)}
    parts = [f"{count:,} {word}" for word, count in (counts | others).items() if count]
    if row.jobs_omitted:
        parts.append("earlier ones left out")
    if row.usual_seconds is not None:
        parts.append(f"usually {duration(row.usual_seconds)}")
    return ", ".join(parts)
