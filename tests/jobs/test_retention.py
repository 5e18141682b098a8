from datetime import timedelta

from django.utils import timezone

from jobs.housekeeping.retention import clean_up
from jobs.models import Execution, Job, LogChunk, Preferences, Status, StoredDefinition, Submission
from jobs.records.logs import make_chunk


def test_old_jobs_go_with_all_that_only_they_needed(make_job):
    now = timezone.now()
    long_ago = now - timedelta(days=40)
    old = make_job(created_at=long_ago, ended_at=long_ago, submission=Submission.objects.create())
    ended_lately = make_job(created_at=long_ago, ended_at=now, origin=old, submission=Submission.objects.create())
    waiting = make_job(Status.QUEUED, created_at=long_ago)
    Submission.objects.update(created_at=long_ago)
    make_chunk(old, 0, b"line\n").save()
    for job, digest in ((old, "old"), (ended_lately, "used")):
        Execution.objects.create(
            job=job, number=0, snapshot={}, stored_definition=StoredDefinition.objects.create(pk=digest)
        )

    clean_up(now)
    assert Job.objects.count() == 3

    Preferences.objects.update(keep_days=30)
    clean_up(now)
    assert set(Job.objects.all()) == {ended_lately, waiting}
    assert (StoredDefinition.objects.get().pk, Submission.objects.get()) == ("used", ended_lately.submission)
    assert not LogChunk.objects.exists()
