"""The page of workers."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.access.roles import InProject
from jobs.models import Preferences, Role, Worker
from jobs.pages.pools import pools_context
from jobs.pages.replies import done, from_htmx
from jobs.projects.whereabouts import start_afresh, whereabouts
from jobs.queue.overview import running_by_worker


@requires(InProject.VIEWER)
@require_safe
def workers(request: SignedInRequest) -> HttpResponse:
    alive, running = set(Worker.objects.alive()), running_by_worker(request.rights)
    rows = [(worker, worker in alive, running.get(worker.pk, [])) for worker in Worker.objects.all()]
    template = "workers/table.html" if from_htmx(request) else "workers/page.html"
    homes = [home for home in whereabouts() if request.rights.has(Role.VIEWER, home.project)]
    confinement = {
        "with_gaps": [worker for worker, is_alive, _ in rows if is_alive and worker.confinement_gaps],
        "accepts_unconfined_jobs": Preferences.load().accepts_unconfined_jobs,
    }
    return render(request, template, {"workers": rows, "homes": homes} | confinement | pools_context(request.rights))


@requires(Role.ADMIN)
@require_POST
def give_up_home(request: SignedInRequest, identity: str) -> HttpResponse:
    start_afresh(identity, by=request.user)
    return done("The project's next job starts with the repository's files alone")
