"""Finds the jobs that were queued because others failed."""

from collections.abc import Iterable

from jobs.models import Job, Trigger


def retries_of(jobs: Iterable[Job]) -> dict[int, Job]:
    """The next attempt of each of these jobs that has one, by the failed job's id, in at most one query."""
    failed = [job.pk for job in jobs if job.failed_with_retries_left]
    retries = Job.objects.filter(origin__in=failed, trigger=Trigger.RETRY).defer("parameters").order_by()
    return {retry.origin_id: retry for retry in retries if retry.origin_id}
