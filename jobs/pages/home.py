"""The Hop Jobs page."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.models import Project, Role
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


@requires(Role.VIEWER)
@require_safe
def home(request: SignedInRequest) -> HttpResponse:
    projects = list(Project.objects.values_list("id", "name"))
    context = {
        "projects": projects,
        "unsynced_projects": Project.objects.filter(repository__sync_error__gt="").values_list("id", "name"),
        "filter": HistoryFilter(request.GET).with_choices(projects),
    }
    context |= (
        _banner_context() | file_list_context() | history_context(request.GET) | schedule_list_context(request.GET)
    )
    return render(request, "home/page.html", context)


@requires(Role.VIEWER)
@require_safe
def live(request: SignedInRequest) -> HttpResponse:
    return render(request, "home/live.html", _banner_context() | history_context(request.GET))


@requires(Role.OPERATOR)
@require_POST
def change_queue(request: SignedInRequest) -> HttpResponse:
    asked = validated(QueueForm(request.POST))
    set_max_parallel(asked["max_parallel"], by=request.user, version=asked["version"])
    return done(f"Max in parallel is {asked['max_parallel']}")


def _banner_context() -> dict[str, Any]:
    now = overview()
    return {"overview": now, "queue_version": queue_values(now.max_parallel).version}
