"""The page of the service's own periodic tasks."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST, require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.internal_tasks import internal_tasks, run_now
from jobs.models import Role
from jobs.pages.replies import done


@requires(Role.ADMIN)
@require_safe
def tasks(request: SignedInRequest) -> HttpResponse:
    return render(request, "tasks.html", {"tasks": internal_tasks()})


@requires(Role.ADMIN)
@require_POST
def run_task(request: SignedInRequest, task_id: int) -> HttpResponse:
    task = get_object_or_404(internal_tasks(), pk=task_id)
    run_now(task, by=request.user)
    return done(f"Started: {task.name}")
