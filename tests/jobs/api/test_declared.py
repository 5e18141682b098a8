"""Nothing that a request gives is dropped, and the reference's examples work."""

import re
import shutil
from datetime import timedelta
from uuid import uuid4

import pytest
from django.test import Client
from django.utils import timezone
from drf_spectacular.generators import SchemaGenerator

from jobs.api.job_serializers import ContinueSerializer
from jobs.api.project_serializers import ProjectSerializer
from jobs.models import Job, Schedule, Status
from jobs.projects.catalog import serve_folder
from tests.jobs.sample_project import write_sample_project
from tests.jobs.service import ROOT


@pytest.fixture(scope="module")
def operations():
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    return [(method, path, operation) for path, methods in paths.items() for method, operation in methods.items()]


@pytest.fixture
def schedule(api, project):
    fields = {"name": "Hourly", "file": "greet.hwf", "cron": "0 * * * *", "parameters": {"WHO": "Ada", "DAY": "3"}}
    return api.post("/api/schedules/", fields).json()


def test_every_endpoint_refuses_a_parameter_or_a_body_that_it_would_not_use(api, operations):
    assert len(operations) > 50
    for method, path, operation in operations:
        address = re.sub(r"\{\w+\}", "1", path.replace("{identity}", uuid4().hex))
        reply = api.generic(method, f"{address}?staus=failed")
        assert reply.status_code == 400 and "'staus' is not" in reply.text, (method, path)
        if "requestBody" not in operation:
            reply = api.generic(method, address, '{"reason": "x"}', "application/json")
            assert reply.status_code == 400 and "takes no body" in reply.text, (method, path)


@pytest.mark.parametrize(
    ("query", "complaint"),
    [
        (
            "staus=failed",
            "'staus' is not one of: cursor, file, limit, parameter, project, schedule, since, status, until.",
        ),
        ("status=failed&status=cancelled", "more than once"),
        ("limit=many", "A valid integer is required"),
        ("limit=0", "greater than or equal to 1"),
        ("limit=501", "less than or equal to 500"),
        ("project=smaple", "There is no project 'smaple'"),
    ],
)
def test_a_bad_query_says_what_is_wrong(api, query, complaint):
    reply = api.get(f"/api/jobs/?{query}")
    assert reply.status_code == 400 and complaint in reply.text


def test_a_refused_request_does_nothing_and_an_empty_body_is_none(api, admin_user, make_job):
    job = make_job(Status.QUEUED)
    assert api.post("/api/jobs/?wiat=5", {"file": "trivial.hpl"}).status_code == 400
    twice = '{"file": "greet.hwf", "parameters": {"WHO": "a", "WHO": "b"}}'
    assert "'WHO' is given more than once" in api.generic("POST", "/api/jobs/", twice, "application/json").text
    assert api.post(f"/api/jobs/{job.pk}/cancel/", {"reason": "late"}).status_code == 400
    assert Job.objects.get().status == Status.QUEUED

    browser = Client(enforce_csrf_checks=True, headers={"X-CSRFToken": "t" * 32})
    browser.force_login(admin_user)
    browser.cookies["csrftoken"] = "t" * 32
    assert browser.post(f"/api/jobs/{job.pk}/cancel/?format=json", "{}", "application/json").status_code == 200


def test_a_project_is_named_by_its_id_or_its_name(api, project, make_job, schedule, tmp_path):
    other = serve_folder(write_sample_project(tmp_path / "other"))
    make_job()
    for name, count in [("sample", 1), (project.pk, 1), ("other", 0), (other.pk, 0)]:
        for things in ("jobs", "schedules"):
            assert len(api.get(f"/api/{things}/?project={name}").json()["results"]) == count


def test_a_schedules_run_takes_parameters_for_that_job_alone(api, schedule):
    job = api.post(f"/api/schedules/{schedule['id']}/run/", {"parameters": {"DAY": "4"}}).json()
    assert Job.objects.get(pk=job["id"]).parameters == {"WHO": "Ada", "DAY": "4"}
    assert Schedule.objects.get().parameters == {"WHO": "Ada", "DAY": "3"}


def test_what_a_get_gave_can_be_sent_back_although_its_figures_have_moved(api, admin_user, project, schedule, make_job):
    address = f"/api/schedules/{schedule['id']}/"
    Schedule.objects.update(next_run_at=timezone.now() - timedelta(seconds=1))
    others = ["queue", "preferences", f"users/{admin_user.pk}", f"projects/{project.pk}/settings"]
    answers = {each: api.get(each).json() for each in (address, *(f"/api/{other}/" for other in others))}
    make_job(Status.QUEUED, schedule_id=schedule["id"])
    Schedule.objects.update(next_run_at=timezone.now() + timedelta(hours=1))

    for each, answer in answers.items():
        assert api.patch(each, answer).status_code == 200, each
    for enabled in (False, True):
        assert api.patch(address, answers[address] | {"enabled": enabled}).json()["enabled"] is enabled
    assert api.post("/api/schedules/", schedule | {"name": "Copy"}).status_code == 201


def test_a_change_to_a_read_only_key_is_refused(api, schedule):
    address, later = f"/api/schedules/{schedule['id']}/", {"next_run_at": "2999-01-01T00:00:00Z"}
    for where, body, key in [
        (address, later, "next_run_at"),
        (address, later | {"name": "New"}, "next_run_at"),
        (address, schedule | later, "next_run_at"),
        (address, schedule | {"id": 77}, "id"),
        ("/api/queue/", {"running": 3, "max_parallel": 2}, "running"),
    ]:
        assert api.patch(where, body).json() == {key: ["It is read-only."]}
    assert api.patch(address, {"id": schedule["id"], "name": "New"}).json()["name"] == "New"


def test_each_example_of_the_reference_works_on_the_example_project(api, admin_user, operations, tmp_path):
    project = serve_folder(shutil.copytree(ROOT / "examples", tmp_path / "examples"))
    examples = {
        (method, path): operation["requestBody"]["content"]["application/json"]["examples"]["Example"]["value"]
        for method, path, operation in operations
        if "requestBody" in operation
    }
    # This one would call out, and that one needs a running job: tests/browser/test_api_reference.py has it.
    assert ProjectSerializer(data=examples.pop(("post", "/api/projects/"))).is_valid()
    del examples["post", "/api/jobs/{id}/sniff/"]
    assert ContinueSerializer(data=examples.pop(("post", "/api/jobs/{id}/continue/"))).is_valid()
    admin_user.set_password("your password")
    admin_user.save()
    ids = {"projects": project.pk}
    for (method, path), body in sorted(examples.items(), key=lambda example: example[0][1]):
        things = path.split("/")[2]
        reply = getattr(api, method)(re.sub(r"\{\w+\}", str(ids.get(things)), path), body)
        assert reply.status_code < 300, (path, reply.text)
        if path == f"/api/{things}/":
            ids[things] = reply.json().get("id")
