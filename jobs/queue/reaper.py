"""Fails the jobs of workers that are gone."""

from datetime import timedelta

from django.conf import settings
from django.db.models.functions import Now

from jobs.models import Job, Status, Worker
from jobs.queue.transitions import finish

# After this share of the silence that is allowed, a worker ends its jobs itself.
LEASE_SHARE = 0.9


def reap() -> None:
    """In two steps: after an outage every worker looks silent, and each must get the time to say otherwise."""
    silence = timedelta(seconds=settings.SILENCE_SECONDS)
    silent = Worker.objects.filter(seen_at__lt=Now() - silence * 0.75)
    for worker in silent:
        if worker.suspected_at is None:
            silent.filter(pk=worker.pk, suspected_at=None).update(suspected_at=Now())
        else:
            silent.filter(pk=worker.pk, suspected_at__lt=Now() - silence * 0.25).delete()
    for job in Job.objects.filter(status=Status.RUNNING).exclude(worker__in=Worker.objects.all()):
        _cut_off(job, "stopped answering")


def reap_worker(worker: Worker, what_happened: str) -> None:
    for job in Job.objects.filter(status=Status.RUNNING, worker=worker.pk):
        _cut_off(job, what_happened)
    Worker.objects.filter(pk=worker.pk).delete()


def _cut_off(job: Job, what_happened: str) -> None:
    finish(job, Status.FAILED, f"Cut off: its worker {job.worker_name} {what_happened}")
