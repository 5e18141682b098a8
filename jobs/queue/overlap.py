"""Keeps the jobs of a schedule apart, unless it allows overlap."""

from django.db.models import Exists, OuterRef, Q

from jobs.models import ACTIVE, Job, Overlap, Status


def behind_its_schedule() -> Q:
    """They run one at a time, and each has its retries before the next.

    A backfill has a limit of its own. Its jobs take turns with the others in the order in which they were queued.
    """
    serial = Job.objects.filter(schedule__isnull=False).exclude(schedule__overlap=Overlap.ALLOW).values("schedule")
    regular = serial.filter(backfill=None)
    running, retrying = serial.filter(status=Status.RUNNING), regular.filter(status=Status.QUEUED, attempt__gt=1)
    first = regular.filter(
        Q(status=Status.RUNNING) | Q(id__lt=OuterRef("id")), schedule=OuterRef("schedule"), status__in=ACTIVE
    )
    behind = Q(schedule__in=running) | Q(schedule__in=retrying, attempt=1)
    return Q(backfill=None) & behind | Q(Exists(first), backfill__isnull=False)
