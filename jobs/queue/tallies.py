"""Counts the jobs that end, by their status and by how long they ran."""

from django.db.models import F

from jobs.models import Job, Tally

BUCKET_SECONDS = (1, 10, 60, 600, 3600, 6 * 3600)


def count_ending(job: Job) -> None:
    seconds = max(job.duration_seconds or 0, 0)
    bucket = next((most for most in BUCKET_SECONDS if seconds <= most), 0)
    tally, _ = Tally.objects.get_or_create(status=job.status, bucket=bucket)
    Tally.objects.filter(pk=tally.pk).update(jobs=F("jobs") + 1, seconds=F("seconds") + seconds)
