"""Which alerts are raised."""

import io
from datetime import timedelta
from zipfile import ZipFile, ZipInfo

import pytest
from django.utils import timezone

from jobs.alerts.sending import send_due_alerts
from jobs.alerts.troubles import report_trouble, report_well
from jobs.housekeeping.retention import clean_up
from jobs.models import Alert, Job, Schedule, Status, Submission, Trigger, Trouble
from jobs.queue.launching import repeat_of


@pytest.fixture
def schedule(project):
    return Schedule.objects.create(project=project, name="nightly", file="trivial.hpl", parameters={"DAY": "3"})


def occurrence(schedule):
    return {"schedule": schedule, "trigger": Trigger.SCHEDULE, "parameters": schedule.parameters}


def running(job):
    job.status, job.started_at = Status.RUNNING, timezone.now()
    job.save()
    return job


def test_failures_and_the_first_success_after_them_are_reported(end, webhook):
    for status in ("completed", "failed", "failed", "cancelled", "completed", "completed"):
        end(status)
        end("completed", file="greet.hwf")
    assert [event for event, _ in webhook.heard()] == ["failed", "failed", "recovered"]
    assert not Trouble.objects.exists()


def test_a_failure_that_a_retry_makes_good_is_not_reported(end, webhook):
    end("failed", retries=1)
    end("completed", running(Job.objects.get(attempt=2)))
    assert not Alert.objects.exists()


def test_two_overlapping_runs_make_one_recovery(start, end, webhook):
    failed, first, second = end("failed"), start(), start()
    end("completed", second)
    end("completed", first)
    assert webhook.heard() == [("failed", failed), ("recovered", second.pk)]


def test_a_run_from_before_the_latest_failure_proves_nothing(start, end, webhook):
    oldest, older = start(), start()
    newer = end("failed")
    end("failed", oldest)
    end("completed", older)
    assert webhook.heard() == [("failed", newer), ("failed", oldest.pk)]
    assert ("recovered", end("completed")) in webhook.heard()


def test_a_failure_outlasts_its_job_and_the_clean_up(end, webhook):
    failed = [end("failed"), end("failed")]
    Job.objects.all().delete()
    clean_up(timezone.now() + timedelta(days=90))
    assert [alert.message["job"]["id"] for alert in Alert.objects.all()] == failed[1:]
    recovered = end("completed")
    assert webhook.heard()[2:] == [("recovered", recovered)]
    clean_up(timezone.now() + timedelta(days=29))
    assert Alert.objects.count() == 2
    clean_up(timezone.now() + timedelta(days=31))
    assert Alert.objects.get().job_id == recovered


def test_a_relaunch_mends_a_schedules_failure_once(end, webhook, schedule):
    failed = end("failed", **occurrence(schedule))
    again = end("failed", running(repeat_of(Job.objects.get(), trigger=Trigger.PAGE)))
    mended = end("completed", running(repeat_of(Job.objects.get(pk=failed), trigger=Trigger.PAGE)))
    end("completed", **occurrence(schedule))
    assert webhook.heard() == [("failed", failed), ("failed", again), ("recovered", mended)]


@pytest.mark.parametrize(
    "other", [{"parameters": {"DAY": "4"}}, {"parameters": {}}, {"run_configuration": "dev"}, {"project": None}]
)
def test_other_work_makes_no_recovery(end, webhook, other):
    same = {"parameters": {"DAY": "3"}}
    failed = end("failed", **same)
    end("completed", **same | other)
    mended = end("completed", parameters={"DAY": "3", "NOTE": ""}, run_configuration="local")
    assert webhook.heard() == [("failed", failed), ("recovered", mended)]


def test_a_corrected_secret_makes_a_recovery_and_no_parameter_is_told(end, webhook):
    failed = end("failed", parameters={"DB_PASSWORD": "hunter1", "WHO": "private"})
    mended = end("completed", parameters={"DB_PASSWORD": "hunter2", "WHO": "private"})
    assert webhook.heard() == [("failed", failed), ("recovered", mended)]
    told = str([webhook.bodies(), list(Alert.objects.values())])
    assert "hunter" not in told and "private" not in told


def test_a_schedule_that_was_corrected_recovers_and_says_so(end, webhook, schedule):
    end("failed", retries=1, **occurrence(schedule))
    Schedule.objects.update(parameters={"DAY": "4"})
    failed = end("failed", running(Job.objects.get(attempt=2)))
    schedule.refresh_from_db()
    mended = end("completed", **occurrence(schedule))
    assert webhook.heard() == [("failed", failed), ("recovered", mended)]
    assert "What failed then has not been run again" in webhook.bodies()[1]["text"]


def test_a_schedule_speaks_only_for_its_own_work(end, webhook, schedule, project):
    twin = Schedule.objects.create(project=project, name="twin", file=schedule.file, parameters=schedule.parameters)
    extra = end("failed", schedule=schedule, parameters={"DAY": "1"})
    end("completed", **occurrence(schedule))
    own = end("failed", **occurrence(schedule))
    end("completed", schedule=schedule, parameters={"DAY": "2"})
    end("completed", **occurrence(twin))
    assert webhook.heard() == [("failed", extra), ("failed", own)]


def test_a_schedule_may_be_deleted_while_its_job_runs(start, end, webhook, schedule):
    job = start(**occurrence(schedule))
    Schedule.objects.all().delete()
    end("failed", job)
    mended = end("completed", parameters={"DAY": "3"})
    assert webhook.heard() == [("failed", job.pk), ("recovered", mended)]


def exported(text, year):
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        archive.writestr(ZipInfo("a.hpl", (year, 1, 1, 0, 0, 0)), text)
    return {"archive": content.getvalue(), "entry": "a.hpl"}


@pytest.mark.parametrize("post", [lambda text, year: {"definition": text}, exported], ids=["xml", "zip"])
def test_posted_definitions_of_one_name_are_told_apart(end, webhook, post):
    def run(status, text, year, **more):
        return end(status, submission=Submission.objects.create(**post(text, year), **more))

    failed = run("failed", b"<one/>", 2020)
    run("completed", b"<other/>", 2020)
    run("completed", b"<one/>", 2020, variables={"DAY": "4"})
    end("completed")
    mended = run("completed", b"<one/>", 2021)
    assert webhook.heard() == [("failed", failed), ("recovered", mended)]


def test_a_trouble_is_told_once_and_so_is_its_end(end, webhook, project, schedule, settings):
    settings.PUBLIC_URL = "https://hop.example.org"
    report_well(project)
    for text in ("The sync failed", "It failed again"):
        report_trouble(project, text, topic="sync")
        report_trouble(schedule, "Its file is gone")
    end("completed", **occurrence(schedule))
    for _ in range(2):
        report_well(project, topic="files")
        report_well(project, topic="sync")
    send_due_alerts()
    page = f"https://hop.example.org/projects/{project.pk}/"
    assert [(body["event"], body["url"]) for body in webhook.bodies()] == [
        ("trouble", page),
        ("trouble", f"https://hop.example.org/schedules/{schedule.pk}/"),
        ("resolved", page),
    ]
    assert webhook.bodies()[0]["text"] == f"The project {project} is in trouble: The sync failed\n{page}"
    assert webhook.bodies()[0]["job"].keys() == {"id", "file", "status", "reason", "commit", "started_by"}
