"""The page of the service's own periodic tasks."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST, require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.housekeeping.internal_tasks import internal_tasks, run_now, states_of
from jobs.models import Role, Worker
from jobs.pages.replies import done, from_htmx


@requires(Role.ADMIN)
@require_safe
def tasks(request: SignedInRequest) -> HttpResponse:
    context = {"tasks": states_of(internal_tasks()), "has_worker": Worker.objects.alive().exists()}
    return render(request, "tasks/table.html" if from_htmx(request) else "tasks/page.html", context)


@requires(Role.ADMIN)
@require_POST
def run_task(request: SignedInRequest, task_id: int) -> HttpResponse:
    task = get_object_or_404(internal_tasks(), pk=task_id)
    run_now(task, by=request.user)
    return done(f"Sent to a worker: {task.name}")
