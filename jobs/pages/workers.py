"""The page of workers."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.models import Role, Worker
from jobs.pages.pools import pools_context
from jobs.pages.replies import done, from_htmx
from jobs.projects.whereabouts import start_afresh, whereabouts
from jobs.queue.overview import running_by_worker


@requires(Role.VIEWER)
@require_safe
def workers(request: SignedInRequest) -> HttpResponse:
    alive, running = set(Worker.objects.alive()), running_by_worker()
    rows = [(worker, worker in alive, running.get(worker.pk, [])) for worker in Worker.objects.all()]
    template = "workers/table.html" if from_htmx(request) else "workers/page.html"
    return render(request, template, {"workers": rows, "homes": whereabouts()} | pools_context())


@requires(Role.ADMIN)
@require_POST
def give_up_home(request: SignedInRequest, identity: str) -> HttpResponse:
    start_afresh(identity, by=request.user)
    return done("The project's next job starts with the repository's files alone")
