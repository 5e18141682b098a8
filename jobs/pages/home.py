"""The Hop Jobs page."""

from typing import Any

from django import forms
from django.db.models import Q
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from jobs import limits
from jobs.access.guards import SignedInRequest, requires
from jobs.access.rights import Rights
from jobs.access.roles import InProject
from jobs.models import Job, Project, Repository, Role
from jobs.models.repositories import NO_COMMIT
from jobs.pages.branches import BranchForm
from jobs.pages.file_list import file_list_context
from jobs.pages.history import HistoryFilter, history_context
from jobs.pages.replies import done, validated
from jobs.pages.schedule_list import schedule_list_context
from jobs.pages.widgets import version_field
from jobs.queue.control import queue_values, set_max_parallel
from jobs.queue.overview import overview


class QueueForm(forms.Form):
    max_parallel = forms.IntegerField(label="Max in parallel")
    version = version_field()


class TickedJobs(forms.Form):
    ids = forms.RegexField(r"^\d{1,18}(,\d{1,18})*$")


@requires(InProject.VIEWER)
@require_safe
def home(request: SignedInRequest) -> HttpResponse:
    rights = request.rights
    named = rights.rows(Project).values_list("id", "name")
    projects = list(named)
    is_empty = Q(repository__sync_error=NO_COMMIT, repository__synced_at=None)
    context = {
        "projects": projects,
        "unsynced_projects": named.filter(repository__sync_error__gt="").exclude(is_empty),
        "has_git": rights.rows(Repository, Role.DEVELOPER).exists,
        "branch_form": BranchForm(rights=rights, auto_id="branch-%s"),
        "filter": HistoryFilter(request.GET).with_choices(rights, projects),
    }
    context |= _banner_context(rights) | file_list_context(rights)
    context |= history_context(request) | schedule_list_context(request)
    return render(request, "home/page.html", context)


@requires(InProject.VIEWER)
@require_safe
def live(request: SignedInRequest) -> HttpResponse:
    return render(request, "home/live.html", _banner_context(request.rights) | history_context(request))


@requires(InProject.OPERATOR)
@require_POST
def deleted_jobs(request: SignedInRequest) -> HttpResponse:
    """Those among the ticked ones. It changes nothing, but so many numbers would not fit in an address."""
    ticked = {int(number) for number in validated(TickedJobs(request.POST))["ids"].split(",")[: limits.BULK_JOBS]}
    stored = request.rights.rows(Job).filter(pk__in=ticked).order_by().values_list("pk", flat=True)
    return JsonResponse([str(number) for number in ticked.difference(stored)], safe=False)


@requires(Role.OPERATOR)
@require_POST
def change_queue(request: SignedInRequest) -> HttpResponse:
    asked = validated(QueueForm(request.POST))
    set_max_parallel(asked["max_parallel"], by=request.user, version=asked["version"])
    return done(f"Max in parallel is {asked['max_parallel']}")


def _banner_context(rights: Rights) -> dict[str, Any]:
    now = overview(rights)
    return {"overview": now, "queue_version": queue_values(now.max_parallel).version}
