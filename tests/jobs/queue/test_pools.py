import pytest
from django.utils import timezone

from jobs.models import AuditEntry, Job, Pool, Project, Schedule, Status, Worker
from jobs.queue.control import cancel
from jobs.queue.pools import pool_values
from jobs.queue.transitions import claim, finish
from jobs.schedules.tick import launch_due
from tests.jobs.support import HTMX, launch, relaunch, someone
from tests.jobs.test_metrics import scrape

HOURLY = {"name": "hourly", "file": "trivial.hpl", "every": 1, "unit": "hours"}


@pytest.fixture
def pool(project):
    return Pool.objects.create(name="db", slots=1)


def post(api, path, **body):
    return api.post(f"/api/{path}/", body, format="json")


def test_a_pool_is_added_once_changed_and_deleted_with_a_record_of_each(api):
    body, key = {"name": "wäre <house>", "slots": 2}, {"Idempotency-Key": "k"}
    made, again = (api.post("/api/pools/", body, format="json", headers=key) for _ in range(2))
    assert (made.status_code, again.json()) == (201, made.json())
    assert api.get("/api/pools/").json()["results"] == [made.json() | body | {"running": 0, "queued": 0}]
    address = f"/api/pools/{made.json()['id']}/"
    assert api.patch(address, made.json() | {"slots": 0}, format="json").json()["slots"] == 0
    assert "cannot be renamed" in api.patch(address, {"name": "x", "slots": 5}, format="json").text
    assert [api.delete(address).status_code for _ in range(2)] == [204, 404]
    assert list(AuditEntry.objects.order_by("id").values_list("action", "detail")) == [
        ("pool.create", "slots: 2"),
        ("pool.change", "slots: 2 → 0"),
        ("pool.delete", ""),
    ]


@pytest.mark.parametrize(
    ("path", "body", "complaint"),
    [
        ("pools", {"name": "db", "slots": 3}, "There is already a pool 'db'"),
        ("pools", {"name": "new", "slots": -1}, "greater than or equal to 0"),
        ("pools", {"name": "a\nb", "slots": 1}, "control character"),
        ("pools", {"name": "x" * 51, "slots": 1}, "at most 50 characters"),
        ("jobs", {"file": "trivial.hpl", "pools": ["DB"]}, "There is no pool 'DB'. The pools are: db"),
        ("jobs", {"file": "trivial.hpl", "pools": "db"}, "Expected a list"),
        ("jobs", {"file": "trivial.hpl", "pools": ["db", "db"]}, "named twice"),
        ("schedules", HOURLY | {"pools": ["db", "other"]}, "There is no pool 'other'"),
    ],
)
def test_bad_input_is_refused_by_name(api, pool, path, body, complaint):
    response = post(api, path, **body)
    assert response.status_code == 400 and complaint in response.text
    assert (Pool.objects.get().slots, Job.objects.count(), Schedule.objects.count()) == (1, 0, 0)


def test_a_schedules_jobs_retries_and_relaunches_keep_its_pools(api, pool):
    schedule = post(api, "schedules", **HOURLY, pools=["db"], retries=1).json()
    assert api.patch(f"/api/schedules/{schedule['id']}/", {"pools": ["gone"]}, format="json").status_code == 400
    launch_due(Schedule.objects.get().next_run_at)
    job = claim(Worker.objects.create(name="one"))
    finish(job, Status.FAILED, "Broken")
    relaunch(job)
    post(api, f"schedules/{schedule['id']}/run")
    assert [job["pools"] for job in api.get("/api/jobs/").json()["results"]] == [["db"]] * 4


def test_a_pool_in_use_stays_and_an_old_job_can_be_relaunched_once_it_has_gone(api, pool):
    schedule, job = post(api, "schedules", **HOURLY, pools=["db"]).json(), launch("trivial.hpl", pools=["db"])
    address = f"/api/pools/{pool.pk}/"
    assert "used by these schedules: hourly" in api.delete(address).text
    api.patch(f"/api/schedules/{schedule['id']}/", {"pools": []}, format="json")
    assert f"used by these jobs: {job.pk}." in api.delete(address).text
    cancel(job, by=someone())
    assert api.delete(address).status_code == 204
    assert relaunch(job) == claim(Worker.objects.create(name="one"))


def test_limits_and_their_use_show_in_rest_and_in_the_metrics(api, pool, project, make_job):
    address = f"/api/projects/{project.pk}/"
    assert api.patch(address, {"max_parallel": 4}, format="json").json()["max_parallel"] == 4
    assert api.patch(address, {"name": "etl"}, format="json").json()["max_parallel"] == 4
    running = make_job(Status.RUNNING, pools=["db"], started_at=timezone.now())
    waiting = [make_job(Status.QUEUED, pools=pools) for pools in (["db"], ["gone", "db"], [])][0]
    why = f"It waits for the pool 'db', whose slot is taken by job {running.pk}"
    assert api.get(f"/api/jobs/{waiting.pk}/").json()["waiting"] == {"place": None, "why": why}
    found = scrape(api)
    figures = ("slots", "jobs_running", "jobs_queued")
    assert [found[f"pool_{figure}", "db"] for figure in figures] == [1, 1, 2]
    assert [found[f"project_{figure}", "etl"] for figure in figures] == [4, 1, 3]
    assert api.patch(address, {"max_parallel": None}, format="json").json()["max_parallel"] is None


def test_the_forms_mention_pools_only_once_there_is_one(admin_client, project):
    file = project.files.get(path="trivial.hpl")
    forms = [f"/files/{file.pk}/launch/", f"/schedules/new/?target={project.pk}:trivial.hpl"]
    assert not any("pools" in admin_client.get(address).text.lower() for address in forms)
    admin_client.post("/workers/pools/", {"name": "<b>db", "slots": 1}, headers=HTMX)
    assert all('name="pools" value="&lt;b&gt;db"' in admin_client.get(address).text for address in forms)
    options = {"log_level": "Basic", "priority": 0, "retries": 0, "retry_delay_seconds": 0, "pools": ["<b>db"]}
    admin_client.post(forms[0], options, headers=HTMX)
    assert Job.objects.get().pools == ["<b>db"]


def test_the_page_sets_slots_and_limits_and_refuses_a_stale_form(admin_client, pool, project):
    version = pool_values(pool).version
    assert f'value="{version}"' in admin_client.get("/workers/").text
    sent = ({"slots": slots, "version": version} for slots in (3, 5))
    first, stale = (admin_client.post(f"/workers/pools/{pool.pk}/", form, headers=HTMX) for form in sent)
    assert (first.status_code, stale.status_code, Pool.objects.get().slots) == (204, 409, 3)
    for typed, limit in (("0", 0), ("257", 0), ("", None)):
        admin_client.post(f"/projects/{project.pk}/limit/", {"max_parallel": typed}, headers=HTMX)
        assert Project.objects.get().limit == limit
