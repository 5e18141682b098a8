from datetime import timedelta

from django.utils import timezone

from jobs.models import Job, Status
from jobs.records.history import usual_seconds


def test_the_usual_time_is_the_median_of_the_files_ten_latest_completed_runs(make_job, project):
    now = timezone.now()

    def ran(seconds, **fields):
        make_job(started_at=now, ended_at=now + timedelta(seconds=seconds), **fields)

    for seconds in (*[1000] * 5, *range(10)):
        ran(seconds)
    ran(500, status=Status.FAILED)
    ran(600, file="greet.hwf")
    ran(0.25, project=None)
    assert usual_seconds(Job(project=project, file="trivial.hpl")) == 4.5
    assert usual_seconds(Job(file="trivial.hpl")) == 0.25
    assert usual_seconds(Job(project=project, file="new.hpl")) is None
