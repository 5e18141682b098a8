"""A request that comes twice acts once, and each change has one audit record that says what changed."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone

from engine.masking import MASK
from jobs.housekeeping.retention import clean_up
from jobs.models import AuditEntry, Job, Schedule, Status

KEY = {"Idempotency-Key": "load of 1 March"}
SCHEDULE = {"name": "nightly", "file": "greet.hwf", "cron": "0 2 * * *"}


def launch(client, headers=KEY, **body):
    return client.post(
        "/api/jobs/", json.dumps({"file": "greet.hwf", **body}), content_type="application/json", headers=headers
    )


def trail():
    return list(AuditEntry.objects.exclude(username="setup").order_by("id").values_list("action", "detail"))


def test_every_request_that_makes_a_job_or_a_schedule_makes_it_once(api, make_job):
    old, other = make_job(), make_job()
    schedule = api.post("/api/schedules/", SCHEDULE).json()["id"]
    requests = {
        "jobs/": {"file": "greet.hwf", "parameters": {"A": "1", "B": "2"}},
        f"jobs/{old.pk}/relaunch/": {},
        "jobs/bulk/": {"action": "relaunch", "ids": [old.pk, other.pk]},
        f"schedules/{schedule}/run/": {},
        "schedules/": SCHEDULE,
    }
    for path, body in requests.items():
        first, second = (api.post(f"/api/{path}", body, headers={"Idempotency-Key": path}) for _ in range(2))
        assert first.status_code == second.status_code < 300
        assert first.json() == second.json()
    assert (Job.objects.count(), Schedule.objects.count()) == (2 + 5, 2)
    assert sum(action.startswith("job.") for action, _ in trail()) == 5


def test_a_key_is_one_users_and_for_one_request(admin_client, client_as, project):
    first = launch(admin_client).json()["id"]
    assert launch(client_as("operator")).json()["id"] != first
    assert launch(admin_client, headers={}).json()["id"] != first
    other = launch(admin_client, parameters={"WHO": "you"})
    assert other.status_code == 422 and "another request" in other.text
    assert Job.objects.count() == 3


def test_a_refused_request_uses_no_key_up(admin_client, project):
    assert launch(admin_client, file="missing.hwf").status_code == 400
    assert launch(admin_client).status_code == 201


def test_a_key_outlives_its_file_and_its_job_for_its_time(api, project):
    number = launch(api).json()["id"]
    saved = (project.home / "greet.hwf").rename(project.home / "saved")
    project.files.filter(path="greet.hwf").delete()
    assert launch(api).json()["id"] == number
    saved.rename(project.home / "greet.hwf")
    Job.objects.all().delete()
    clean_up(timezone.now() + timedelta(days=29))
    late = launch(api)
    assert late.status_code == 409 and f"job {number}, which has since been deleted" in late.text
    clean_up(timezone.now() + timedelta(days=31))
    assert launch(api).status_code == 201


def test_requests_that_race_with_one_key_all_get_one_job(service):
    def send(_):
        return service.request("POST", "/api/jobs/?wait=30", {"file": "trivial.hpl"}, service.headers | KEY).json()

    with ThreadPoolExecutor(8) as clients:
        jobs = {(job["id"], job["status"]) for job in clients.map(send, range(8))}
    assert jobs == {(service.api("GET", "jobs/?limit=1")["results"][0]["id"], "completed")}


def test_a_second_pause_or_cancel_changes_and_records_nothing(api, client_as, make_job):
    job, operator = make_job(Status.RUNNING), client_as("operator")
    for action in ("pause", "cancel"):
        assert api.post(f"/api/jobs/{job.pk}/{action}/").status_code == 200
        assert operator.post(f"/jobs/{job.pk}/{action}/").status_code == 204
    job.refresh_from_db()
    assert (job.paused, job.cancel_reason) == (True, "Cancelled by admin")
    assert trail() == [("job.pause", ""), ("job.cancel", "")]


@pytest.mark.parametrize("path", ["jobs/", "schedules/"])
def test_a_masked_value_copied_from_an_answer_is_refused(api, project, path):
    body = {"file": "greet.hwf"} if path == "jobs/" else SCHEDULE
    reply = api.post(f"/api/{path}", body | {"parameters": {"DB_PASSWORD": MASK}})
    assert reply.status_code == 400 and "DB_PASSWORD is masked" in reply.text


def test_the_trail_has_each_changed_value_and_no_secret(api, project):
    settings = f"/api/projects/{project.pk}/settings/"
    api.patch("/api/queue/", {"max_parallel": 4})
    api.patch("/api/queue/", {"max_parallel": 4})
    api.patch("/api/preferences/", {"keep_days": 30, "alert_webhook": "https://chat.example.org/hunter22"})
    variables = {"REGION": "eu", "DB_PASSWORD": "hunter22", "URL": "jdbc:postgresql://h/db?password=hunter22"}
    api.patch(settings, {"variables": variables, "secrets": {"SHOP": "hunter22"}})
    assert trail() == [
        ("queue.change", "max_in_parallel: 1 → 4"),
        ("preferences.change", "alert_webhook: set; keep_days: 0 → 30"),
        (
            "project.settings",
            "variables.REGION: none → eu; variables.DB_PASSWORD: set; "
            f"variables.URL: none → jdbc:postgresql://h/db?password={MASK}; secrets.SHOP: set",
        ),
    ]
