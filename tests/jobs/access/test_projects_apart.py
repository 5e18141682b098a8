"""What a user with a role in some projects sees of the jobs, and what an admin of one may change."""

from datetime import timedelta
from itertools import combinations

import pytest
from django.db import connection
from django.utils import timezone
from lxml import html

from jobs.access.rights import Rights
from jobs.errors import Forbidden
from jobs.models import Job, Project, ProjectSettings, Repository, Role, Schedule, Status
from jobs.projects import repositories, supplying
from jobs.records.history import jobs_seen_by
from tests.jobs.support import HTMX

JSON = "application/json"


@pytest.fixture
def watched(db):
    return Project.objects.create(name="watched")


@pytest.fixture
def hidden(db):
    return Project.objects.create(name="hidden")


@pytest.fixture
def ana(client, make_user, project, watched, hidden):
    """An operator of the sample project, and a viewer of `watched`."""
    user = make_user("operator", "ana", project)
    user.grants.create(project=watched, role="viewer")
    client.force_login(user)
    return client


def test_the_history_pages_through_several_projects_in_both_directions(ana, make_job, project, watched, hidden):
    now, owners = timezone.now(), [project, hidden, watched, None, project]
    jobs = [make_job(project=owners[n % 5], created_at=now + timedelta(seconds=n // 4)) for n in range(75)]
    newest_first = [job.pk for job in reversed(jobs) if job.project in (project, watched)]
    listed, address = [], "/api/jobs/?limit=7"
    while address:
        page = ana.get(address).json()
        listed, address = listed + [job["id"] for job in page["results"]], page["next"]
    assert listed == newest_first
    query = {}
    for turn, wanted in [
        ("older", slice(20)),
        ("older", slice(20, 40)),
        ("newer", slice(40, 45)),
        ("newer", slice(20, 40)),
    ]:
        page = ana.get("/live/", query).context["page"]
        assert [job.pk for job in page.rows] == newest_first[wanted]
        query = {"before": page.older} if turn == "older" else {"after": page.newer}


def test_no_filter_count_or_held_row_shows_a_job_of_another_project_or_of_none(ana, make_job, project, hidden):
    schedule = Schedule.objects.create(project=hidden, name="theirs", file="secret.hpl", cron="0 0 * * *")
    theirs = [make_job(Status.QUEUED, "secret.hpl", project=each, schedule=schedule) for each in (hidden, None)]
    make_job(Status.QUEUED)
    held = {"Held-Rows": ",".join(str(job.pk) for job in theirs)}
    for query in ({}, {"project": hidden.pk}, {"schedule": schedule.pk}, {"status": "queued"}):
        assert "secret" not in ana.get("/live/", query, headers=held).text
    assert ana.get("/api/queue/").json()["queued"] == 1
    assert ana.get("/api/jobs/?project=hidden").json() == {"project": ["There is no project 'hidden'."]}
    assert ana.get(f"/api/jobs/{theirs[1].uuid}/").status_code == 404


def test_buttons_and_bulk_actions_follow_the_role_in_each_jobs_project(ana, make_job, watched, hidden):
    own, seen, unseen = make_job(), make_job(project=watched), make_job(project=hidden)
    page = html.fromstring(ana.get("/").text)
    assert page.xpath("//*[@data-select]/@value") == [str(own.pk)]
    assert page.xpath("//*[starts-with(@id, 'delete-')]/@id") == [f"delete-{own.pk}"]
    assert not page.xpath("//*[@id='max-parallel']")
    assert ['id="relaunch"' in ana.get(f"/jobs/{job.pk}/").text for job in (own, seen)] == [True, False]
    assert ana.post("/jobs/deleted/", {"ids": f"{seen.pk},{unseen.pk}"}, headers=HTMX).json() == [str(unseen.pk)]
    outcome = ana.post("/api/jobs/bulk/", {"action": "delete", "ids": [own.pk, seen.pk, unseen.pk]}, JSON).json()
    assert outcome["done"] == [own.pk]
    assert outcome["refused"] == {
        str(seen.pk): "This needs the operator role in this project. An admin can give it to you.",
        str(unseen.pk): f"Job {unseen.pk} does not exist",
    }


def test_the_only_project_is_the_only_one_that_the_user_sees(client_as, project, hidden):
    client, key = client_as("operator", project), {"Idempotency-Key": "one"}
    assert client.post("/api/jobs/", {"file": "trivial.hpl"}, JSON, headers=key).json()["project"] == project.pk
    # Nor does an earlier key lead back to a project that the user has left.
    client.get("/").wsgi_request.user.grants.update(project=hidden)
    assert client.post("/api/jobs/", {"file": "trivial.hpl"}, JSON, headers=key).status_code == 409


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's plans depend on the rows")
def test_a_teams_lookups_read_from_the_right_index(project, watched):
    rights = Rights(None, {project.pk: Role.VIEWER, watched.pk: Role.VIEWER})
    filters = {"status": "failed", "file": "a.hpl", "since": timezone.now()}
    for chosen in (each for count in range(4) for each in combinations(filters.items(), count)):
        for part in jobs_seen_by(rights, **dict(chosen)).parts:
            plan = part[:21].explain()
            assert "job_by_project" in plan and "TEMP B-TREE" not in plan
    assert "PRIMARY KEY" in Rights(None, {project.pk: Role.VIEWER}).rows(Job).filter(pk__in=range(20)).explain()


def test_an_admin_of_a_project_changes_nothing_that_reaches_beyond_it(client_as, make_user, watched):
    url = "https://git.example.com/etl.git"
    Repository.objects.create(project=watched, url=url, token="theirs")
    client, address = client_as("admin", watched), f"/api/projects/{watched.pk}/"
    for change in (
        {"name": "common"},
        {"max_parallel": 100},
        {"receivers": ["theirs"]},
        *(
            {"repository": each}
            for each in ({"url": "file:///srv/other.git", "token": "x"}, {"folder": "other"}, {"token": ""})
        ),
    ):
        assert client.patch(address, change, JSON).status_code == 403, change
    assert client.delete(address).status_code == 403
    owner = make_user("admin", "owner", watched)
    repositories.change_project(watched, "watched", by=owner, url=url, branch="next", token="new", sync_seconds=0)
    assert Repository.objects.values_list("url", "branch", "token").get() == (url, "next", "new")


def test_an_admin_of_a_project_picks_no_environment_file_outside_it(make_user, watched):
    owner, chosen = make_user("admin", project=watched), ["/etc/hop/${TEAM}.json"]
    ProjectSettings.objects.create(project=watched, environment_files=chosen, variables={"TEAM": "a", "UP": "../.."})
    for changes in (
        {"environment_files": ["/etc/hop/b.json"]},
        {"environment_files": [*chosen, "${UP}/b.json"]},
        {"variables": {"TEAM": "b"}},
        {"variables": {}, "secrets": {"TEAM": "b"}},
    ):
        with pytest.raises(Forbidden, match="outside the project"):
            supplying.change_settings(watched, by=owner, **changes)
    supplying.change_settings(watched, by=owner, environment_files=chosen, variables={"TEAM": "a", "REGION": "north"})
    assert ProjectSettings.of(watched).variables["REGION"] == "north"
