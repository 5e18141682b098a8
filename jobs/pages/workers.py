"""The page of workers."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.models import Role, Worker
from jobs.pages.replies import from_htmx
from jobs.queue.overview import running_by_worker


@requires(Role.VIEWER)
@require_safe
def workers(request: SignedInRequest) -> HttpResponse:
    alive, running = set(Worker.objects.alive()), running_by_worker()
    rows = [(worker, worker in alive, running.get(worker.pk, [])) for worker in Worker.objects.all()]
    return render(request, "workers/table.html" if from_htmx(request) else "workers/page.html", {"workers": rows})
