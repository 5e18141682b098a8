"""Deletes what /hop has kept for long enough. A registration that never ran goes with its submission."""

from datetime import datetime, timedelta

from hopapi.models import UNSTARTED, PostedData, PostedExecution, Registration
from jobs import limits
from jobs.housekeeping.retention import delete_in_batches
from jobs.models import Preferences


def clean_up(now: datetime) -> None:
    # Until then, a client that still polls is told that the job was deleted.
    unlisted = now - timedelta(hours=limits.LISTED_HOURS)
    delete_in_batches(Registration.objects.filter(job=None, created_at__lt=unlisted).exclude(phase__in=UNSTARTED))
    if days := Preferences.load().keep_days:
        for model in (PostedExecution, PostedData):
            delete_in_batches(model.objects.filter(created_at__lt=now - timedelta(days=days)))
