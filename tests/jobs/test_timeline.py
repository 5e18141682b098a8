from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone
from lxml import html

from jobs import limits
from jobs.access.rights import Rights
from jobs.models import Job, Role, Schedule, Status
from jobs.timeline import Timeline

ALL = Rights(Role.VIEWER)
NOW = datetime(2026, 3, 28, 12, tzinfo=UTC)
HOUR = timedelta(hours=1)


@pytest.fixture
def make_schedule(project):
    def make(name, cron="0 2 * * *", next_run_at=NOW + HOUR, **fields):
        timing = {"cron": cron, "next_run_at": next_run_at, "time_zone": "UTC"}
        return Schedule.objects.create(project=project, file="trivial.hpl", name=name, **timing | fields)

    return make


@pytest.fixture
def ran(make_job):
    def ran(start, end, status=Status.COMPLETED, **fields):
        return make_job(status, created_at=start, started_at=start, ended_at=end, **fields).pk

    return ran


def names(timeline, page=1):
    return [str(row.schedule or row.file) for row in timeline.page(page)[0]]


def test_a_row_has_what_touches_the_last_day_and_the_plan_in_its_schedules_zone(make_schedule, ran, make_job):
    nightly = make_schedule("Nightly", "30 2 * * *", time_zone="Europe/Paris")
    ran(NOW - 30 * HOUR, NOW - 29 * HOUR, schedule=nightly)
    long = ran(NOW - 26 * HOUR, NOW - 23 * HOUR, schedule=nightly)
    failed = ran(NOW - 2 * HOUR, NOW - HOUR, Status.FAILED, schedule=nightly)
    hung = ran(NOW - 900 * HOUR, None, Status.RUNNING, schedule=nightly)
    make_job(Status.QUEUED, schedule=nightly)
    [row], _ = Timeline(ALL, NOW).page(1)
    assert ([run.id for run in row.jobs], row.queued, row.usual_seconds) == ([long, failed, hung], 1, 2 * 3600)
    # The clocks jump over 02:30 in that night.
    assert row.planned == [datetime(2026, 3, 29, 1, tzinfo=UTC)]


def test_schedules_come_before_files_and_idle_ones_have_no_row(make_schedule, ran, make_job, monkeypatch):
    make_schedule("b planned")
    make_schedule("Next week", next_run_at=NOW + 100 * HOUR)
    paused = make_schedule("A paused", next_run_at=None, enabled=False)
    ran(NOW - HOUR, NOW, schedule=paused)
    ran(NOW - HOUR, NOW, Status.FAILED, file="greet.hwf")
    make_job(Status.QUEUED, file="all.hwf")
    assert names(Timeline(ALL, NOW)) == ["A paused", "b planned", "all.hwf", "greet.hwf"]
    assert not Timeline(ALL, NOW).page(1)[0][0].planned
    assert names(Timeline(ALL, NOW, failed=True)) == names(Timeline(ALL, NOW, text="GREET")) == ["greet.hwf"]
    assert names(Timeline(ALL, NOW, project=paused.project_id + 1)) == []
    monkeypatch.setattr(limits, "TIMELINE_ROWS", 2)
    assert [Timeline(ALL, NOW).page(number)[1] for number in (1, 2)] == [True, False]
    assert names(Timeline(ALL, NOW), 2) == ["all.hwf", "greet.hwf"]


def test_one_failure_shows_among_a_run_each_minute(make_schedule, project, admin_client, api, monkeypatch):
    now = timezone.now()
    schedule = make_schedule("<b>Often</b>", "* * * * *", next_run_at=now)
    times = [now - timedelta(minutes=count) for count in range(1, 201)]
    alike = {"project": project, "file": "trivial.hpl", "schedule": schedule, "status": Status.COMPLETED}
    jobs = Job.objects.bulk_create(Job(created_at=at, started_at=at, ended_at=at, **alike) for at in times)
    Job.objects.filter(pk=jobs[77].pk).update(status=Status.FAILED)
    admin_client.cookies["zone"] = "Asia/Kathmandu"
    page = html.fromstring(admin_client.get("/timeline/").text)
    assert page.xpath("//rect/@class") == ["planned", "completed", "failed"]
    assert page.xpath("//svg/a/@href") == [f"/?schedule={schedule.pk}&status=completed", f"/jobs/{jobs[77].pk}/"]
    assert "<b>Often</b>" in page.text_content() and "1 failed, 199 completed, 1,440 planned" in page.text_content()
    assert page.xpath("//text/text()").count("06:00") in (1, 2)
    monkeypatch.setattr(limits, "TIMELINE_JOBS_OF_A_ROW", 2)
    [row] = api.get("/api/timeline/").json()["results"]
    assert ([job["id"] for job in row["jobs"]], row["jobs_omitted"]) == ([jobs[1].pk, jobs[0].pk], True)
    assert (row["schedule"], len(row["planned"])) == (schedule.pk, 1440)
