from uuid import uuid4

import pytest
from django.utils import timezone

from jobs.models import Handback, Job, Submission, Tally
from jobs.row_writes import insert, update

pytestmark = pytest.mark.django_db


def test_inserted_rows_get_their_ids_and_read_back_as_they_were():
    jobs = [Job(name=f"100%s' -- {number}", parameters={"N": str(number)}) for number in range(250)]
    insert(jobs)
    assert list(Job.objects.order_by("id").values()) == [
        {field.attname: getattr(job, field.attname) for field in Job._meta.concrete_fields} for job in jobs
    ]


def test_a_related_row_may_be_saved_after_it_was_assigned():
    job = Job(submission=Submission())
    job.submission.save()
    insert([job])
    assert Job.objects.get().submission == job.submission


def test_a_second_row_for_a_key_replaces_or_adds_to_the_named_columns_alone():
    job = Job.objects.create()
    insert([Handback(job=job, variables={"A": "1"}, answer=b"\0first")], unique=["job_id"], replace=["answer"])
    insert([Handback(job=job, answer=b"\0second")], unique=["job_id"], replace=["answer"])
    assert list(Handback.objects.values_list("variables", "answer")) == [({"A": "1"}, b"\0second")]
    for seconds in (0.5, 0.25):
        insert([Tally(status="failed", bucket=1, jobs=1, seconds=seconds)], unique=["status", "bucket"], add=["jobs"])
    assert list(Tally.objects.values_list("jobs", "seconds")) == [(2, 0.5)]


def test_an_update_changes_only_the_row_that_meets_every_condition():
    job, other = Job.objects.create(), Job.objects.create()
    changes = {"reason": "100%s' --", "started_at": timezone.now(), "worker_id": uuid4(), "parameters": {"A": "b"}}
    assert not update(Job, {"id": job.pk, "status": "running"}, changes)
    assert update(Job, {"id": job.pk, "status": "queued"}, changes)
    assert list(Job.objects.filter(pk=job.pk).values(*changes)) == [changes]
    assert Job.objects.get(pk=other.pk).reason == ""
