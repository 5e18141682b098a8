"""Tells when the service lacks a worker or a scheduler for longer than a restart takes."""

from datetime import datetime, timedelta

from django.db.models import Min

from jobs import limits
from jobs.alerts.troubles import report_trouble, report_well
from jobs.models import Schedule, Watch, Worker
from jobs.models.workers import SHUTTING_DOWN

_PATIENCE = timedelta(seconds=limits.ABSENT_SECONDS)


def check_workers(watch: Watch, now: datetime) -> None:
    holding = set(Worker.objects.alive().values_list("holding", flat=True))
    if holding & {"", SHUTTING_DOWN}:
        Watch.objects.update(worker_seen_at=now)
        if "" in holding:
            report_well(None, topic="worker")
    elif _is_too_long(watch.worker_seen_at, watch, now):
        text = f"Each that runs takes no jobs: {'. '.join(sorted(holding))}" if holding else "No job can start"
        report_trouble(None, text, topic="worker", state="has no worker")


def check_scheduler(watch: Watch, now: datetime) -> None:
    due = earliest_run()
    if not due or now - due < _PATIENCE:
        report_well(None, topic="scheduler")
    elif _is_too_long(due, watch, now):
        text = "Schedules are due, and nothing launches them. See that beat is running"
        report_trouble(None, text, topic="scheduler", state="has no scheduler")


def earliest_run() -> datetime | None:
    return Schedule.objects.aggregate(due=Min("next_run_at"))["due"]


def _is_too_long(since: datetime, watch: Watch, now: datetime) -> bool:
    """The time while nobody looked does not count: after an outage, every role is just starting."""
    return now - max(since, watch.unbroken_since) > _PATIENCE
