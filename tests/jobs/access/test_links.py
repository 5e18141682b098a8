"""A link between two projects gives nobody more than they have."""

import json
from datetime import time, timedelta

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone

from jobs.models import Grant, NamedReceiver, Pool, Project, ProjectSettings, Schedule, Status, Trouble
from jobs.projects.catalog import serve_folder
from jobs.projects.configuring import configure_folder
from jobs.projects.parents import named_parents
from jobs.schedules.editing import change_schedule, create_schedule
from jobs.schedules.upstreams import UNSEEN
from jobs.watch.deadlines import check_deadlines
from tests.jobs.sample_project import write_sample_project
from tests.jobs.support import HTMX, someone

FOLLOWING = "schedules:\n- {name: report, file: trivial.hpl, after: quince/quince-load}"


@pytest.fixture
def theirs(db, tmp_path):
    return serve_folder(write_sample_project(tmp_path / "quince"))


@pytest.fixture
def load(theirs):
    return add("quince-load", theirs, cron="0 2 * * *")


@pytest.fixture
def report(project, load):
    """An admin has linked it."""
    return add("walnut-report", project, after=["quince-load"])


def add(name, project, **fields):
    return create_schedule(now=timezone.now(), by=someone(), project=project, name=name, file="trivial.hpl", **fields)


def declare(project, text):
    """Why it was refused, if it was."""
    (project.home / "hopcontrol.yaml").write_text(text)
    return configure_folder(project, timezone.now())


def patch(client, schedule, **changes):
    return client.patch(f"/api/schedules/{schedule.pk}/", changes, "application/json")


def test_a_file_follows_only_what_all_of_its_projects_people_see(project, theirs, load, make_user):
    ann, team = make_user("operator", "ann", project), Group.objects.create(name="team")
    team.grants.create(project=project, role="viewer")
    assert "There is no schedule 'quince/quince-load'" in declare(project, FOLLOWING)
    team.grants.create(project=theirs, role="viewer")
    assert "There is no schedule" in declare(project, FOLLOWING)
    ann.groups.add(team)
    assert not declare(project, FOLLOWING)

    # A newcomer breaks no link that is there.
    make_user("viewer", "bob", project)
    assert not declare(project, FOLLOWING.replace("}", ", priority: 1}"))
    assert project.schedules.get(priority=1).upstreams == [load]


def test_a_file_names_only_its_own_pools_and_receivers_and_the_shared_pools(project, theirs, make_user):
    NamedReceiver.objects.create(name="pager", url="json://127.0.0.1", service="JSON")
    Pool.objects.create(name="shared", slots=1)
    assert not declare(theirs, "pools: [{name: quince-db, slots: 1}]\nreceivers: [pager]")
    make_user("developer", "ann", project)
    uses = "schedules:\n- {name: a, file: trivial.hpl, every: 1, unit: days, pools: [%s]}\n"
    assert declare(project, uses % "quince-db").endswith("There is no pool 'quince-db'. The pools are: shared")
    assert "The name 'quince-db' is taken" in declare(project, "pools: [{name: quince-db, slots: 1}]")
    assert "There is no receiver 'pager'" in declare(project, "receivers: [pager]")
    Project.objects.filter(pk=project.pk).update(receivers=["pager"])
    assert not declare(project, uses % "shared, own" + "pools: [{name: own, slots: 2}]\nreceivers: [pager]")


def test_a_parent_is_found_only_if_it_hands_nobody_more_than_they_have(project, theirs, make_user):
    def parents():
        return [parent for parent, _ in named_parents(project, None, ProjectSettings.of(project))]

    (project.home / "project-config.json").write_text(json.dumps({"parentProjectName": "Quince"}))
    ann = make_user("viewer", "ann")
    make_user("developer", "bob", theirs)
    assert parents() == [theirs]
    ann.grants.create(project=project, role="admin")
    assert parents() == []
    ann.grants.create(project=theirs, role="developer")
    assert parents() == [theirs]


def test_a_projects_admin_cannot_free_its_files_by_leaving_it(project, client_as):
    client = client_as("admin", project)
    own = f"/api/grants/{Grant.objects.get(project=project).pk}/"
    assert client.delete(own).status_code == 409
    assert client.patch(own, {"role": "viewer"}, "application/json").status_code == 409
    assert Grant.objects.get(project=project).role == "admin"


def test_a_link_that_an_admin_made_reveals_nothing_and_outlasts_edits(project, load, report, client_as):
    change_schedule(report, now=timezone.now(), by=someone(), finish_by=time(7))
    client, tomorrow = client_as("operator", project), timezone.now() + timedelta(days=2)
    check_deadlines(timezone.now(), tomorrow)
    own = f"/schedules/{report.pk}/"
    pages = [own, f"{own}edit/", f"{own}alerts/", f"/api{own}", f"/api{own}waiting/", "/", "/api/troubles/"]
    for address in (*pages, f"/api/projects/{project.pk}/export/"):
        assert "quince" not in client.get(address).text, address
    assert f"It waits for {UNSEEN}" in client.get("/api/troubles/").text

    version = client.get(f"{own}alerts/").context["form"].initial["version"]
    assert client.post(f"{own}alerts/", {"version": version, "min_rows": 5}, headers=HTMX).status_code < 300
    first = add("first", project, cron="0 1 * * *")
    assert patch(client, report, after=[UNSEEN, "first"]).json()["after"] == [UNSEEN, "first"]
    assert Schedule.objects.get(pk=report.pk).upstreams == [load, first]
    stale = client.post(f"{own}alerts/", {"version": version}, headers=HTMX).text
    assert "Nothing was saved" in stale and "quince" not in stale


def test_another_teams_follower_is_not_shown_and_does_not_block_a_deletion(project, theirs, load, report, client_as):
    last, client = add("last", project, after=["walnut-report"]), client_as("operator", theirs)
    assert "walnut" not in client.get(f"/schedules/{load.pk}/").text
    assert client.delete(f"/api/schedules/{load.pk}/").status_code == 204

    report, ours = Schedule.objects.get(pk=report.pk), client_as("developer", project)
    assert (report.enabled, report.upstreams) == (False, [])
    assert "which has been deleted" in ours.get(f"/schedules/{report.pk}/").text
    assert ours.get(f"/schedules/{last.pk}/").status_code == 200
    assert patch(ours, report, enabled=True).status_code == 400
    assert patch(ours, report, enabled=True, cron="0 3 * * *").status_code == 200
    assert Trouble.objects.get(schedule=report).well_since


def test_a_schedule_moves_with_the_role_in_both_and_leaves_its_jobs(project, theirs, make_job, client_as, make_user):
    schedule, client = add("moving", project, cron="0 1 * * *"), client_as("operator", project)
    job, grants = make_job(Status.QUEUED, schedule=schedule), client.get("/").wsgi_request.user.grants
    make_user("viewer", "bob", theirs)
    grants.create(project=theirs, role="viewer")
    assert patch(client, schedule, project=theirs.pk).status_code == 403
    assert client.get(f"/schedules/{schedule.pk}/edit/?target={theirs.pk}:trivial.hpl").status_code == 403
    grants.update(role="operator")
    assert "has not ended" in patch(client, schedule, project=theirs.pk).text
    project.jobs.update(status=Status.FAILED)
    moved = patch(client, schedule, project=theirs.pk).json()
    assert (moved["project"], moved["last_job"], project.jobs.get()) == (theirs.pk, None, job)
