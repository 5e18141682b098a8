from datetime import timedelta

from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from jobs.models import Job, Project, Repository, Schedule, Status
from jobs.queue.control import cancel
from jobs.queue.transitions import finish
from tests.jobs.support import someone


def scrape(api):
    response = api.get("/metrics", HTTP_ACCEPT="text/plain;version=0.0.4")
    assert response["Content-Type"].startswith("text/plain; version=0.0.4")
    samples = (each for family in text_string_to_metric_families(response.text) for each in family.samples)
    return {(each.name.removeprefix("hopcontrol_"), *each.labels.values()): each.value for each in samples}


def test_endings_are_counted_once_and_stay_counted_when_the_history_is_deleted(api, make_job):
    for seconds in (0, 30, 100_000):
        job = make_job(Status.RUNNING, started_at=timezone.now() - timedelta(seconds=seconds))
        assert finish(job, Status.COMPLETED, "Done") and not finish(job, Status.FAILED, "Too late")
    cancel(make_job(Status.QUEUED), by=someone())
    Job.objects.all().delete()
    found = scrape(api)
    assert [found["jobs_ended_total", status] for status in ("completed", "failed", "cancelled")] == [3, 0, 1]
    buckets = [found["job_duration_seconds_bucket", most, "completed"] for most in ("10.0", "60.0", "21600.0", "+Inf")]
    assert buckets == [1, 2, 2, 3] and 100_030 < found["job_duration_seconds_sum", "completed"] < 100_060


def test_the_wait_is_that_of_the_oldest_job_that_is_ready(api, make_job):
    now = timezone.now()
    make_job(Status.RUNNING)
    make_job(Status.QUEUED, created_at=now - timedelta(seconds=100))
    make_job(Status.QUEUED, created_at=now - timedelta(days=1), not_before=now + timedelta(days=1))
    found = scrape(api)
    assert (found["jobs_running",], found["jobs_queued",], found["workers_taking_jobs",]) == (1, 2, 0)
    assert 100 <= found["queue_wait_seconds",] < 160


def test_a_projects_name_stays_text_in_a_label(api):
    name = 'a"} 1\\'
    Repository.objects.create(project=Project.objects.create(name=name), url="file:///nowhere", sync_error="Gone")
    assert scrape(api)["sync_failing", name] == 1


def test_each_schedule_has_the_figures_of_its_latest_date_that_completed(api, project, make_job):
    name, now = 'a"} 1\\\n', timezone.now()
    schedule, namesake = (Schedule.objects.create(project=project, name=name) for _ in range(2))
    for days, status, rows in ((1, Status.COMPLETED, 7), (0, Status.FAILED, 1), (5, Status.COMPLETED, 2)):
        times = {"due_at": now - timedelta(days=days), "started_at": now - timedelta(seconds=100)}
        finish(make_job(Status.RUNNING, schedule=schedule, rows_written=rows, **times), status, "Why")
    found, latest = scrape(api), Job.objects.get(rows_written=7)
    assert {key[:2]: value for key, value in found.items() if key[2:] == (project.name, name)} == {
        ("schedule_last_success_timestamp_seconds", str(schedule.pk)): latest.ended_at.timestamp(),
        ("schedule_last_success_timestamp_seconds", str(namesake.pk)): 0,
        ("schedule_last_duration_seconds", str(schedule.pk)): latest.duration_seconds,
        ("schedule_last_rows_written", str(schedule.pk)): 7,
    }
