"""The service's own periodic tasks: django-celery-beat has their intervals, and workers note how each run went."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from celery import current_app
from django.contrib.auth.models import User
from django.db.models import F, QuerySet
from django.utils import timezone
from django_celery_beat.models import PeriodicTask
from kombu.exceptions import OperationalError

from engine.errors import describe
from jobs import limits
from jobs.access.audit import record
from jobs.errors import Overloaded, WrongState
from jobs.models import TaskOutcome, Worker
from jobs.process.storable import storable

# Beyond its interval, for a busy worker and a slow run.
_GRACE = timedelta(seconds=30)


@dataclass(frozen=True)
class TaskState:
    id: int
    name: str
    every_seconds: float
    last_run_at: datetime | None = None
    total_run_count: int = 0
    error: str = ""

    @property
    def overdue(self) -> bool:
        longest = timedelta(seconds=self.every_seconds) + _GRACE
        return self.last_run_at is not None and timezone.now() - self.last_run_at > longest


def internal_tasks() -> QuerySet[PeriodicTask]:
    return PeriodicTask.objects.select_related("interval").order_by("name")


def states_of(tasks: Iterable[PeriodicTask]) -> list[TaskState]:
    outcomes = {each.task: (each.ran_at, each.runs, each.error) for each in TaskOutcome.objects.all()}
    return [TaskState(task.pk, task.name, task.schedule.seconds, *outcomes.get(task.task, ())) for task in tasks]


def run_and_note(task: str, function: Callable[[], None]) -> None:
    started_at = timezone.now()
    try:
        function()
    except Exception as error:
        _note(task, started_at, storable(describe(error)[: limits.REASON_CHARACTERS]))
        raise
    _note(task, started_at, "")


def _note(task: str, ran_at: datetime, error: str) -> None:
    outcome = {"ran_at": ran_at, "error": error}
    TaskOutcome.objects.update_or_create(
        task=task, defaults={**outcome, "runs": F("runs") + 1}, create_defaults=outcome
    )


def run_now(task: PeriodicTask, *, by: User) -> None:
    if not Worker.objects.alive().exists():
        raise WrongState("No worker is running, so the task cannot run")
    try:
        current_app.send_task(task.task, expires=60)
    except (OperationalError, OSError) as error:
        raise Overloaded(f"The broker cannot be reached: {error}") from None
    record(by, "task.run", task.name)
