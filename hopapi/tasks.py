from django.utils import timezone

from hopapi import retention
from jobs.housekeeping.remote_runs import stop_abandoned_runs
from jobs.tasks import internal_task


@internal_task("Delete old /hop ids and execution information", seconds=900)
def clean_up() -> None:
    retention.clean_up(timezone.now())


@internal_task("Stop the remote runs that jobs left behind", seconds=10)
def stop_remote_runs() -> None:
    stop_abandoned_runs(timezone.now())
