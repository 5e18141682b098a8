"""The service's own periodic tasks, as an admin sees them. They are rows of django-celery-beat."""

from celery import current_app
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django_celery_beat.models import PeriodicTask
from kombu.exceptions import OperationalError

from jobs.access.audit import record
from jobs.errors import Overloaded


def internal_tasks() -> QuerySet[PeriodicTask]:
    return PeriodicTask.objects.select_related("interval").order_by("name")


def run_now(task: PeriodicTask, *, by: User) -> None:
    try:
        current_app.send_task(task.task, expires=60)
    except (OperationalError, OSError) as error:
        raise Overloaded(f"The broker cannot be reached: {error}") from None
    record(by, "task.run", task.name)
