"""The Hop Jobs page."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from jobs.access.audit import record
from jobs.access.guards import SignedInRequest, requires
from jobs.models import Project, Role
from jobs.pages.file_list import file_list_context
from jobs.pages.history import HistoryFilter, history_context
from jobs.pages.replies import done, validated
from jobs.pages.schedule_list import schedule_list_context
from jobs.queue.control import set_max_parallel
from jobs.queue.overview import overview


class QueueForm(forms.Form):
    max_parallel = forms.IntegerField(label="Max in parallel")


@requires(Role.VIEWER)
@require_safe
def home(request: SignedInRequest) -> HttpResponse:
    projects = list(Project.objects.values_list("id", "name"))
    context = {
        "overview": overview(),
        "projects": projects,
        "unsynced_projects": Project.objects.filter(repository__sync_error__gt="").values_list("id", "name"),
        "filter": HistoryFilter(request.GET).with_choices(projects),
    }
    context |= file_list_context() | history_context(request.GET) | schedule_list_context(request.GET)
    return render(request, "home/page.html", context)


@requires(Role.VIEWER)
@require_safe
def live(request: SignedInRequest) -> HttpResponse:
    return render(request, "home/live.html", {"overview": overview(), **history_context(request.GET)})


@requires(Role.OPERATOR)
@require_POST
def change_queue(request: SignedInRequest) -> HttpResponse:
    number = set_max_parallel(validated(QueueForm(request.POST))["max_parallel"]).max_parallel
    record(request.user, "queue.change", "Max in parallel", str(number))
    return done(f"Max in parallel is {number}")
