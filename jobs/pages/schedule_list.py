"""The Hop Jobs page's section of recurring scheduled jobs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django import forms
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.models import DefinitionFile, Job, Role, Schedule, Skip
from jobs.pages.replies import validated
from jobs.schedules.outcomes import latest_jobs, latest_skips
from jobs.schedules.timing import in_words

_ROWS = 10
_OUTCOMES = 10


class ScheduleSearch(forms.Form):
    schedule_search = forms.CharField(label="Search", required=False, max_length=200)


class Row(NamedTuple):
    schedule: Schedule
    words: str
    last_job: Job | None
    # Oldest first.
    outcomes: list[Job | Skip]


@requires(Role.VIEWER)
@require_safe
def schedule_list(request: SignedInRequest) -> HttpResponse:
    return render(request, "schedules/list.html", schedule_list_context(request.GET))


def schedule_list_context(query: QueryDict) -> dict[str, Any]:
    search = validated(ScheduleSearch(query))["schedule_search"]
    schedules = listed_schedules().defer("parameters").order_by("name", "id")
    for word in search.split():
        schedules = schedules.filter(Q(name__icontains=word) | Q(file__icontains=word))
    page = Paginator(schedules, _ROWS).get_page(query.get("schedule_page"))
    return {"schedule_page": page, "schedule_rows": rows_of(list(page)), "schedule_search": search}


def listed_schedules() -> QuerySet[Schedule]:
    file = DefinitionFile.objects.filter(project=OuterRef("project"), path=OuterRef("file"))
    return Schedule.objects.select_related("project").annotate(file_is_gone=~Exists(file))


def rows_of(schedules: Sequence[Schedule]) -> list[Row]:
    jobs, skips = latest_jobs(schedules, _OUTCOMES), latest_skips(schedules, _OUTCOMES)
    return [_row(schedule, jobs[schedule.pk], skips[schedule.pk]) for schedule in schedules]


def _row(schedule: Schedule, jobs: list[Job], skips: list[Skip]) -> Row:
    outcomes: list[Job | Skip] = [*skips, *jobs]
    outcomes.sort(key=lambda outcome: outcome.created_at)
    return Row(schedule, in_words(schedule), jobs[-1] if jobs else None, outcomes[-_OUTCOMES:])
