"""The page of the service's own periodic tasks."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from django_celery_beat.models import PeriodicTask

from jobs.access.guards import SignedInRequest, requires
from jobs.models import Role


@requires(Role.ADMIN)
@require_safe
def tasks(request: SignedInRequest) -> HttpResponse:
    listed = PeriodicTask.objects.select_related("interval", "crontab").order_by("name")
    return render(request, "tasks.html", {"tasks": listed})
