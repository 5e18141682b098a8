"""Counts the jobs that end, by their status and by how long they ran."""

from jobs.models import Job, Tally
from jobs.row_writes import insert

BUCKET_SECONDS = (1, 10, 60, 600, 3600, 6 * 3600)


def count_ending(job: Job) -> None:
    seconds = max(job.duration_seconds or 0, 0)
    bucket = next((most for most in BUCKET_SECONDS if seconds <= most), 0)
    tally = Tally(status=job.status, bucket=bucket, jobs=1, seconds=seconds)
    insert([tally], unique=["status", "bucket"], add=["jobs", "seconds"])
