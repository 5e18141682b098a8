from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from jobs.models import Job, ParameterDigest, Status
from jobs.queue.transitions import finish
from jobs.records import history
from tests.jobs.pages.test_history import follow, listed


@pytest.fixture
def launch(api, project):
    def launch(retries=0, **parameters):
        body = {"file": "trivial.hpl", "parameters": parameters, "retries": retries}
        return api.post("/api/jobs/", body, format="json").json()["id"]

    return launch


def found(api, parameter, **filters):
    return [job["id"] for job in api.get("/api/jobs/", {"parameter": parameter, **filters}).json()["results"]]


@pytest.mark.parametrize("few", [0, 5000])
def test_it_matches_the_whole_name_and_value_of_launches_and_retries(api, launch, monkeypatch, few):
    monkeypatch.setattr(history, "_FEW_JOBS", few)
    first, blank = launch(retries=1, REGION="nörd=1", OTHER="x"), launch(REGION="")
    launch(REGION="nörd=12", OTHER="nörd=1")
    Job.objects.filter(pk=first).update(status=Status.RUNNING)
    finish(Job.objects.get(pk=first), Status.FAILED, "Why")
    assert found(api, "REGION=nörd=1") == [Job.objects.get(origin=first).pk, first]
    assert found(api, "REGION=nörd=1", status="failed", since="2020-01-01T00:00Z") == [first]
    assert found(api, "REGION=") == [blank]


def test_it_pages_on_the_page_and_in_rest(api, admin_client, make_job, launch):
    assert 'name="parameter"' not in admin_client.get("/").text
    jobs = [make_job(parameters={"ODD": str(number % 2), "A": "b"}) for number in range(50)]
    # As the release stored them.
    migration = import_module("jobs.migrations.0009_digests_of_stored_parameters")
    migration.store_digests(apps, SimpleNamespace(connection=connection))
    odd = [launch(ODD="1"), *(job.pk for job in jobs[::-2])]
    first = admin_client.get("/", {"parameter": "ODD=1"})
    second = follow(admin_client, first, "Older")
    assert listed(first) + listed(second) == odd and listed(follow(admin_client, second, "Newer")) == listed(first)
    page = api.get("/api/jobs/", {"parameter": "ODD=1", "limit": 20}).json()
    assert [job["id"] for job in page["results"] + api.get(page["next"]).json()["results"]] == odd
    Job.objects.all().delete()
    assert not ParameterDigest.objects.exists()


@pytest.mark.parametrize(("name", "form"), [("DB_PASSWORD", "{}"), ("URL", "postgres://ann:{}@db/dwh")])
def test_a_right_guess_of_a_secret_gets_the_answer_of_a_wrong_one(api, admin_client, launch, name, form):
    launch(**{name: form.format("hunter2")})
    launch()
    guesses = [{"parameter": f"{name}={form.format(guess)}"} for guess in ("hunter2", "hunter3")]
    right, wrong = (api.get("/api/jobs/", guess) for guess in guesses)
    assert (right.status_code, right.json()) == (400, wrong.json())
    for page in (admin_client.get("/live/", guess) for guess in guesses):
        assert len(listed(page)) == 2 and "a value that is masked" in page.text
