from datetime import datetime, timedelta

import pytest
from django.db import connection
from django.utils import timezone

from jobs import limits
from jobs.models import AuditEntry, Job, Schedule
from jobs.schedules.tick import launch_due
from tests.jobs.schedules.support import at

SECRET = {"WHO": "you", "DB_PASSWORD": "hunter22"}


def create(api, **body):
    return api.post("/api/schedules/", {"name": "nightly", "file": "greet.hwf", **body}, format="json")


def test_a_schedule_is_created_run_listed_and_deleted(api, project):
    reply = create(api, every=5, unit="minutes")
    schedule = reply.json()
    assert (reply.status_code, schedule["enabled"], schedule["description"]) == (201, True, "Every 5 minutes")
    assert abs(datetime.fromisoformat(schedule["next_run_at"]) - timezone.now() - timedelta(minutes=5)).seconds < 10
    job = api.post(f"/api/schedules/{schedule['id']}/run/").json()
    assert (job["status"], job["schedule"], job["due_at"], job["started_by"]) == (
        "queued",
        schedule["id"],
        job["created_at"],
        "admin",
    )
    [listed] = api.get("/api/schedules/").json()["results"]
    assert (listed["last_job"]["id"], listed["next_run_at"]) == (job["id"], schedule["next_run_at"])
    assert api.delete(f"/api/schedules/{schedule['id']}/").status_code == 204
    assert api.get(f"/api/jobs/{job['id']}/").json()["status"] == "queued"


def test_a_secret_is_never_shown_and_survives_being_sent_back_masked(api, project):
    schedule = create(api, cron="@daily", parameters=SECRET).json()
    assert schedule["parameters"] == {"WHO": "you", "DB_PASSWORD": "********"}
    address = f"/api/schedules/{schedule['id']}/"
    replies = [api.patch(address, schedule | {"name": "new"}, format="json"), api.post(f"{address}run/")]
    assert [reply.status_code for reply in replies] == [200, 201]
    assert Schedule.objects.get().parameters == Job.objects.get().parameters == SECRET
    with connection.cursor() as cursor:
        cursor.execute("SELECT parameters FROM jobs_schedule")
        seen = [cursor.fetchall(), list(AuditEntry.objects.values()), api.get("/api/schedules/").text]
    assert "hunter22" not in repr([*seen, *(reply.text for reply in replies)])


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"cron": "61 * * * *"}, "cron"),
        ({"cron": "@daily", "every": 1, "unit": "days"}, "cron"),
        ({"cron": "@daily", "file": "nowhere.hpl"}, "file"),
        ({"cron": "@daily", "time_zone": "../UTC"}, "time_zone"),
        ({"cron": "@daily", "overlap": "maybe"}, "overlap"),
        ({"cron": "@daily", "crn": ""}, "non_field_errors"),
        ({"every": 0, "unit": "days"}, "every"),
        ({"every": 1, "unit": "weeks"}, "unit"),
        ({}, "every"),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(api, project, body, field):
    reply = create(api, **body)
    assert (reply.status_code, list(reply.json()), Schedule.objects.count()) == (400, [field], 0)


def test_a_refused_change_changes_nothing(api, make_schedule):
    address = f"/api/schedules/{make_schedule().pk}/"
    before = api.get(address).json()
    assert api.patch(address, {"name": "new", "cron": "bad"}, format="json").status_code == 400
    assert api.get(address).json() == before


def test_a_change_of_zone_keeps_the_pace_of_minutes_and_the_time_of_days(api, make_schedule):
    minutes, days = (f"/api/schedules/{make_schedule(unit=unit).pk}/" for unit in ("minutes", "days"))
    before, zone = api.get(minutes).json(), {"time_zone": "America/Los_Angeles"}
    assert api.patch(minutes, zone).json()["next_run_at"] == before["next_run_at"]
    assert api.patch(days, zone).json()["description"] == "Every day at 12:00"
    assert [api.patch(each, {"time_zone": "Mars"}).status_code for each in (minutes, days)] == [400, 400]


def test_the_number_of_schedules_is_limited(api, project, monkeypatch):
    monkeypatch.setattr(limits, "SCHEDULES", 1)
    assert [create(api, cron="@daily").status_code for _ in range(2)] == [201, 400]


def test_skips_are_listed_with_their_reasons(api, make_schedule):
    schedule = make_schedule()
    launch_due(at(3))
    launch_due(at(4))
    overlap, downtime = api.get(f"/api/schedules/{schedule.pk}/skips/").json()["results"]
    assert (overlap["count"], overlap["reason"]) == (1, f"Job {Job.objects.get().pk} had not ended yet")
    assert (downtime["count"], datetime.fromisoformat(downtime["last_due_at"])) == (2, at(2))


def test_a_timing_can_be_previewed(api):
    query = {"every": 2, "unit": "days", "starts_at": "2999-01-01T09:00:00Z", "time_zone": "Asia/Tokyo"}
    preview = api.get("/api/schedules/preview/", query).json()
    assert preview["description"] == "Every 2 days at 18:00"
    assert [datetime.fromisoformat(run).day for run in preview["next_runs"]] == [1, 3, 5, 7, 9]
