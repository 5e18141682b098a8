import base64
import itertools
from datetime import UTC, datetime

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from engine.masking import MASK
from jobs.models import AuditEntry, Job, Preferences, Schedule, Status
from jobs.records.history import find_jobs


def ids(response):
    return [job["id"] for job in response.json()["results"]]


def test_a_launch_needs_only_the_file(api, project):
    response = api.post("/api/jobs/", {"file": "trivial.hpl"})
    job = response.json()
    assert (response.status_code, job["status"], job["commit"], job["started_by"]) == (201, "queued", "", "admin")
    assert job["waiting"] == {"place": 1, "why": "No worker is taking jobs"}
    assert datetime.fromisoformat(job["created_at"]).tzinfo
    assert api.get("/api/queue/").json().items() >= {"max_parallel": 1, "running": 0, "queued": 1}.items()
    assert AuditEntry.objects.get().action == "job.launch"


def test_parameters_stay_as_they_were_typed_and_passwords_are_not_shown(api, project):
    given = {"TEXT": " <b>x</b> ", "N": 5, "DB_PASSWORD": "hunter22"}
    job = api.post("/api/jobs/", {"file": "greet.hwf", "project": "sample", "parameters": given, "log_level": "DEBUG"})
    assert job.json()["parameters"] == {"TEXT": " <b>x</b> ", "N": "5", "DB_PASSWORD": MASK}
    again = api.post(f"/api/jobs/{job.json()['id']}/relaunch/").json()
    assert (Job.objects.get(pk=again["id"]).parameters["DB_PASSWORD"], again["log_level"]) == ("hunter22", "Debug")


@pytest.mark.parametrize(
    ("body", "status", "complaint"),
    [
        ("{}", 400, "file"),
        ("[]", 400, "Expected a dictionary"),
        ('{"file": "gone.hpl"}', 400, "has no file"),
        ('{"file": "a\\u0000.hpl"}', 400, "Null characters"),
        ('{"file": "trivial.hpl", "params": {}}', 400, "'params' is not one of"),
        ('{"file": "trivial.hpl", "log_level": "Loud"}', 400, "log_level"),
        ('{"file": "trivial.hpl", "project": 99999999999999999999999}', 400, "no project"),
        ('{"file": "trivial.hpl", "parameters": {"\\ud800": []}}', 400, "parameters"),
        ('{"file": "trivial.hpl", "parameters": {" ": "x"}}', 400, "has no name"),
        ('{"file": "trivial.hpl", "priority": 101}', 400, "priority"),
        pytest.param("[" * 100_000, 400, "nested too deeply", id="deep"),
        pytest.param(" " * 3_000_000, 413, "larger than 2 MB", id="large"),
    ],
)
def test_a_bad_launch_is_refused_with_its_cause(api, project, body, status, complaint):
    response = api.post("/api/jobs/", body, content_type="application/json")
    assert response.status_code == status and complaint in response.text
    assert not Job.objects.exists()


def test_the_list_is_paged_newest_first_even_among_jobs_of_one_moment(api, make_job):
    made = [make_job(created_at=datetime(2027, 1, 1 + number // 3, tzinfo=UTC)).pk for number in range(7)]
    listed, url = [], "/api/jobs/?limit=2"
    while url:
        page = api.get(url)
        listed, url = listed + ids(page), page.json()["next"]
    assert listed == made[::-1]
    assert api.get("/api/jobs/", {"cursor": base64.b64encode(b"p=nonsense").decode()}).status_code == 404


def test_a_cursor_that_postgresql_cannot_read_is_no_server_error(api):
    cursor = base64.b64encode(b"p=9999-12-31T23:59:59-23:00").decode()
    assert api.get("/api/jobs/", {"cursor": cursor}).status_code == 404


def test_the_list_is_filtered(api, make_job, project):
    schedule = Schedule.objects.create(project=project, name="nightly", file="greet.hwf")
    old = make_job(Status.FAILED, created_at=datetime(2020, 1, 1, tzinfo=UTC))
    scheduled = make_job(file="greet.hwf", schedule=schedule)
    assert ids(api.get("/api/jobs/?status=failed")) == ids(api.get("/api/jobs/?until=2020-01-02")) == [old.pk]
    assert ids(api.get(f"/api/jobs/?schedule={schedule.pk}&file=greet.hwf&project={project.pk}")) == [scheduled.pk]
    assert ids(api.get("/api/jobs/?since=2020-01-02T00:00:00Z")) == [scheduled.pk]
    assert api.get(f"/api/jobs/?file=greet.hwf&project={project.pk + 1}").status_code == 400
    assert api.get("/api/jobs/?status=lost").status_code == 400


def test_the_list_takes_the_same_queries_however_many_jobs_it_shows(api, make_job):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert api.get("/api/jobs/").status_code == 200
        return len(captured)

    make_job(Status.QUEUED)
    queries()  # The first look at the queue makes its row.
    few = queries()
    for status in Status.values * 5:
        make_job(status)
    assert queries() == few


def test_every_filter_reads_its_page_from_an_index_without_sorting(db):
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off")
    filters = {"status": "failed", "file": "a.hpl", "project": 1, "schedule": 1, "since": datetime.now(UTC)}
    for size in range(len(filters) + 1):
        for chosen in itertools.combinations(filters.items(), size):
            plan = find_jobs(**dict(chosen))[:50].explain()
            assert "job_by_" in plan and "B-TREE" not in plan and "Sort" not in plan, chosen


def test_a_bulk_action_does_what_it_can_and_says_what_it_could_not(api, make_job):
    done, queued = make_job().pk, make_job(Status.QUEUED).pk

    def act(action):
        return api.post("/api/jobs/bulk/", {"action": action, "ids": [done, queued, 10**9]}).json()

    outcome = act("cancel")
    assert outcome["done"] == [queued] and "already ended" in outcome["refused"][str(done)]
    assert "does not exist" in outcome["refused"][str(10**9)]
    launched = act("relaunch")["launched"]
    assert act("delete")["done"] == [done, queued]
    assert ids(api.get("/api/jobs/")) == launched[::-1] and len(launched) == 2


def test_an_action_that_the_status_does_not_allow_is_a_conflict(api, make_job):
    ended, running = make_job(), make_job(Status.RUNNING)
    assert api.post(f"/api/jobs/{ended.pk}/cancel/").status_code == 409
    assert api.post(f"/api/jobs/{ended.pk}/pause/").status_code == 409
    assert api.delete(f"/api/jobs/{running.pk}/").status_code == 409
    assert api.delete(f"/api/jobs/{ended.pk}/").status_code == 204
    assert api.get(f"/api/jobs/{ended.pk}/log/", HTTP_ACCEPT="text/plain").status_code == 404


def test_a_projects_files_are_listed(api, project):
    assert api.get("/api/projects/").json()["results"][0]["name"] == "sample"
    files = {file["path"]: file for file in api.get(f"/api/projects/{project.pk}/files/").json()["results"]}
    assert files["greet.hwf"]["parameters"][0]["name"] == "WHO"


def test_the_webhook_is_never_shown_and_survives_being_sent_back(api):
    shown = api.patch("/api/preferences/", {"alert_webhook": "https://chat.example.org/secret"}).json()
    assert shown["alert_webhook"] == MASK
    assert api.patch("/api/preferences/", shown | {"keep_days": 7}).json()["keep_days"] == 7
    assert Preferences.load().alert_webhook == "https://chat.example.org/secret"
    assert api.patch("/api/preferences/", {"alert_webhook": "file:///etc/hosts"}).status_code == 400
    assert api.patch("/api/preferences/", {"alert_emails": "ann"}).status_code == 400


def test_the_schema_is_valid_and_its_reference_needs_no_other_server(admin_client, tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yml")
    assert "/api/jobs/{id}/cancel/" in (tmp_path / "schema.yml").read_text()
    page = admin_client.get("/api/docs/").text
    assert "/static/drf_spectacular_sidecar/" in page and "https://" not in page


def test_a_launch_without_the_last_slash_is_still_a_launch(api, project):
    assert api.post("/api/jobs", {"file": "trivial.hpl"}, follow=True).status_code == 201
