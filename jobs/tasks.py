"""Celery's tasks, each a thin caller of a plain function."""

import logging
import threading
from collections.abc import Callable
from functools import wraps

from celery import Task, current_app, shared_task
from django.utils import timezone

from jobs.alerts.sending import send_due_alerts
from jobs.database import OUTAGE, drop_connections
from jobs.housekeeping import retention
from jobs.housekeeping.internal_tasks import run_and_note
from jobs.projects import catalog, cleaning, configuring, home, syncing, tracing
from jobs.queue import backfills, reaper
from jobs.queue.wakeups import queue_changed
from jobs.watch import monitor

logger = logging.getLogger(__name__)


def internal_task(title: str, *, seconds: float) -> Callable[[Callable[[], None]], Task]:
    """Has beat send the task at an interval. Two beats send it twice, so it must be safe to run twice at once."""

    def register(function: Callable[[], None]) -> Task:
        running = threading.Lock()

        @shared_task
        @wraps(function)
        def task() -> None:
            # One thread each, so that a slow task never crowds out another.
            if not running.acquire(blocking=False):
                return
            try:
                run_and_note(task.name, function)
            except OUTAGE as error:
                logger.warning("'%s' must wait for the database: %s", title, error)
                drop_connections()
            finally:
                running.release()

        entry = {"task": task.name, "schedule": seconds, "options": {"expire_seconds": max(int(seconds), 5)}}
        current_app.conf.beat_schedule[title] = entry
        return task

    return register


@shared_task
def look_at_queue() -> None:
    queue_changed.set()


# Web processes do so more often. This is for when none is running.
@internal_task("Fail jobs whose worker is gone", seconds=15)
def reap() -> None:
    reaper.reap()


@internal_task("Move backfills on", seconds=5)
def advance_backfills() -> None:
    backfills.advance_all()


@internal_task("Send alerts", seconds=10)
def send_alerts() -> None:
    send_due_alerts()


@internal_task("Ping the outside monitor", seconds=30)
def ping_monitor() -> None:
    monitor.ping_monitor(timezone.now())


@internal_task("Sync the projects that are due", seconds=5)
def sync_projects() -> None:
    syncing.start_due_syncs(timezone.now())
    configuring.follow_folders(timezone.now())
    home.settle_homes()


@internal_task("Check the files that have changed", seconds=10)
def check_files() -> None:
    catalog.refresh_changed()


@internal_task("Work out the lineage of changed projects", seconds=10)
def trace_projects() -> None:
    tracing.trace_changed(timezone.now())


@internal_task("Delete old commits and checkouts", seconds=900)
def clean_up_commits() -> None:
    cleaning.delete_unused_branches(timezone.now())
    cleaning.delete_unused_commits(timezone.now())
    cleaning.delete_unused_checkouts(timezone.now())


@internal_task("Delete old history", seconds=900)
def clean_up() -> None:
    retention.clean_up(timezone.now())
