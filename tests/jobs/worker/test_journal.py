from django.db import transaction

from jobs.models import Status
from jobs.records import logs
from jobs.worker.journal import Journal


def test_a_log_is_saved_whole_after_a_save_that_was_rolled_back(make_job):
    jobs = [make_job(Status.RUNNING), make_job(Status.RUNNING)]
    first, second = map(Journal, jobs)
    first.add_log(b"one\n")
    second.add_log(b"two\n")
    with transaction.atomic():
        first.save()
        transaction.set_rollback(True)
    second.save()
    first.save()
    for job, text in zip(jobs, ["one\n", "two\n"], strict=True):
        job.refresh_from_db()
        assert "".join(logs.stream_text(job)) == text
