import re
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from jobs.models import Job, Schedule, Status
from jobs.schedules.outcomes import last_runs, latest_jobs
from jobs.schedules.tick import launch_due
from tests.jobs.schedules.support import at
from tests.jobs.support import HTMX


@pytest.fixture
def filled_in(project):
    return {
        "name": "nightly",
        "target": f"{project.pk}:greet.hwf",
        "log_level": "Basic",
        "priority": 0,
        "retries": 0,
        "retry_delay_seconds": 60,
        "overlap": "skip",
        "catch_up": "latest",
        "kind": "interval",
        "every": 1,
        "unit": "days",
        "cron": "left over",
        "time_zone": "Asia/Tokyo",
    }


def test_the_start_is_read_in_the_schedules_zone(admin_client, filled_in):
    assert admin_client.post("/schedules/new/", filled_in | {"starts_at": "2999-01-01T09:00"}).status_code == 302
    schedule = Schedule.objects.get()
    assert (schedule.next_run_at, schedule.cron) == (datetime(2999, 1, 1, tzinfo=UTC), "")
    assert 'value="2999-01-01T09:00:00"' in admin_client.get(f"/schedules/{schedule.pk}/edit/").text


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"kind": "cron", "cron": "0 0 31 4 *"}, "never comes"),
        ({"every": ""}, "This field is required"),
        ({"target": ""}, "This field is required"),
        ({"starts_at": "2027-03-28T02:30", "time_zone": "Europe/Paris"}, "jump over 02:30"),
        ({"starts_at": "0001-01-01T00:00"}, "between the years"),
    ],
)
def test_a_mistake_is_named_with_its_field(admin_client, filled_in, wrong, message):
    ((field, error),) = admin_client.post("/schedules/new/", filled_in | wrong, headers=HTMX).json()["errors"].items()
    assert field in wrong and message in error
    assert not Schedule.objects.exists()


def test_a_secret_is_on_no_page_and_survives_an_edit(admin_client, make_schedule, filled_in):
    address = f"/schedules/{make_schedule(parameters={'DB_PASSWORD': 'hunter22'}).pk}/"
    masked = filled_in | {"parameters-name": "DB_PASSWORD", "parameters-value": "********"}
    pages = [admin_client.get(address), admin_client.get(f"{address}edit/")]
    assert all("********" in page.text and "hunter22" not in page.text for page in pages)
    admin_client.post(f"{address}edit/", masked)
    schedule = Schedule.objects.get()
    assert (schedule.name, schedule.file, schedule.parameters) == ("nightly", "greet.hwf", {"DB_PASSWORD": "hunter22"})


def last_run_of(schedule):
    """It is the same however many of the latest jobs are at hand."""
    [job] = {last_runs([schedule], latest_jobs([schedule], count)).get(schedule.pk) for count in (1, 2, 10)}
    return job


def test_the_strip_has_the_latest_jobs_and_skips_in_order(admin_client, make_schedule, make_job):
    schedule = make_schedule()
    for status in [Status.CANCELLED] + [Status.COMPLETED] * 7 + [Status.FAILED]:
        make_job(status, schedule=schedule)
    launch_due(at(2))
    strip = re.findall(r'<a class="(\w+)" href="[^"]+" tabindex', admin_client.get("/schedules/live/").text)
    assert strip == ["completed"] * 7 + ["failed", "skipped", "queued"]
    assert "Missed while the service was down" in admin_client.get(f"/schedules/{schedule.pk}/live/").text


def test_the_last_run_is_the_job_that_started_last(make_schedule, make_job):
    schedule = make_schedule()
    make_job(Status.CANCELLED, schedule=schedule)
    assert last_run_of(schedule) is None
    make_job(Status.FAILED, schedule=schedule, started_at=at(1))
    behind = make_job(Status.QUEUED, schedule=schedule)
    retry = make_job(schedule=schedule, started_at=at(2), attempt=2)
    make_job(Status.QUEUED, schedule=schedule)
    assert last_run_of(schedule) == retry
    Job.objects.filter(pk=behind.pk).update(status=Status.RUNNING, started_at=at(3))
    assert last_run_of(schedule) == behind


def test_a_deletion_is_asked_again_when_other_jobs_would_go(admin_client, make_schedule, make_job):
    schedule = make_schedule()
    address = f"/schedules/{schedule.pk}/delete/"
    first = make_job(Status.QUEUED, schedule=schedule)
    asked = admin_client.post(address, headers=HTMX).json()
    behind = [make_job(Status.QUEUED, schedule=schedule) for _ in range(22)]
    asked = admin_client.post(address, headers=HTMX | {"Confirmed": asked["answer"]}).json()
    assert asked["detail"].endswith(f"{behind[19].pk} and 2 more.\nWill go on: job {first.pk}.")
    assert Job.objects.filter(status=Status.QUEUED, schedule=schedule).count() == 23


def test_a_schedule_whose_file_has_gone_says_so(admin_client, make_schedule, project):
    schedule = make_schedule()
    assert "has no file" not in admin_client.get("/").text
    project.files.filter(path="trivial.hpl").delete()
    assert all("has no file" in admin_client.get(address).text for address in ("/", f"/schedules/{schedule.pk}/"))
    assert "trivial.hpl (not in the project)" in admin_client.get(f"/schedules/{schedule.pk}/edit/").text


def test_schedules_are_paged_and_searched(admin_client, make_schedule):
    for number in range(12):
        make_schedule(name=f"load {number:02}")

    def names(query):
        return re.findall(r'aria-label="Edit load (\d+)"', admin_client.get(f"/schedules/live/?{query}").text)

    assert (len(names("")), names("schedule_page=2"), names("schedule_search=07+trivial")) == (10, ["10", "11"], ["07"])


@pytest.mark.parametrize("address", ["/", "/api/schedules/"])
def test_the_number_of_queries_does_not_grow_with_the_schedules(admin_client, make_schedule, make_job, address):
    counts = []
    for more in (1, 12):
        for _ in range(more):
            make_job(schedule=make_schedule())
        with CaptureQueriesContext(connection) as queries:
            assert admin_client.get(address).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_latest_jobs_are_read_by_ranges_of_an_index_and_a_tie_gives_no_more(make_schedule, make_job):
    busy, quiet, time = make_schedule(), make_schedule(name="Quiet"), timezone.now()
    jobs = [make_job(schedule=schedule, created_at=time) for schedule in (busy, busy, busy, quiet)]
    with CaptureQueriesContext(connection) as queries:
        assert latest_jobs([busy, quiet], 2) == {busy.pk: jobs[1:3], quiet.pk: jobs[3:]}
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET LOCAL enable_seqscan = off")
        cursor.execute(f"{connection.ops.explain_query_prefix()} {queries[-1]['sql']}")
        plan = str(cursor.fetchall())
    assert "job_by_schedule" in plan and "Seq Scan" not in plan and "SCAN" not in plan
