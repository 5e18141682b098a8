"""The Hop Jobs page's section of recurring scheduled jobs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django import forms
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.access.rights import Rights
from jobs.access.roles import InProject
from jobs.models import Job, Schedule, Skip
from jobs.pages.paging import with_held_rows
from jobs.pages.replies import validated
from jobs.projects.broken_schedules import why_schedules_cannot_run
from jobs.schedules.outcomes import last_runs, latest_jobs, latest_skips
from jobs.schedules.timing import in_words
from jobs.schedules.upstreams import hide_unseen

_ROWS = 10
_OUTCOMES = 10


class ScheduleSearch(forms.Form):
    schedule_search = forms.CharField(label="Search", required=False, max_length=200)


class Row(NamedTuple):
    schedule: Schedule
    words: str
    why_it_cannot_run: str
    last_run: Job | None
    # Oldest first.
    outcomes: list[Job | Skip]


@requires(InProject.VIEWER)
@require_safe
def schedule_list(request: SignedInRequest) -> HttpResponse:
    return render(request, "schedules/list.html", schedule_list_context(request))


def schedule_list_context(request: SignedInRequest) -> dict[str, Any]:
    search = validated(ScheduleSearch(request.GET))["schedule_search"]
    seen = request.rights.rows(Schedule)
    with_names = seen.select_related("project").prefetch_related("dependencies__upstream__project")
    schedules = found = with_names.defer("parameters").order_by("name", "id")
    for word in search.split():
        found = found.filter(Q(name__icontains=word) | Q(file__icontains=word))
    page = Paginator(found, _ROWS).get_page(request.GET.get("schedule_page"))
    rows = rows_of(with_held_rows(page, schedules, request), request.rights)
    return {"schedule_page": page, "schedule_rows": rows, "schedule_search": search}


def rows_of(schedules: Sequence[Schedule], rights: Rights) -> list[Row]:
    hide_unseen(schedules, rights)
    jobs, skips = latest_jobs(schedules, _OUTCOMES), latest_skips(schedules, _OUTCOMES)
    broken, runs = why_schedules_cannot_run(schedules), last_runs(schedules, jobs)
    return [
        Row(
            each, in_words(each), broken.get(each.pk, ""), runs.get(each.pk), _latest([*skips[each.pk], *jobs[each.pk]])
        )
        for each in schedules
    ]


def _latest(outcomes: list[Job | Skip]) -> list[Job | Skip]:
    return sorted(outcomes, key=lambda outcome: outcome.created_at)[-_OUTCOMES:]
