"""Groups, roles in single projects, and tokens that are limited."""

import pytest
from django.contrib.auth.models import Group
from django.test import Client
from lxml import html

from jobs.access.rights import Rights
from jobs.access.tokens import issue_token
from jobs.models import ApiToken, AuditEntry, Grant, Job, Project
from tests.jobs.access.fixtures import PASSWORD
from tests.jobs.support import HTMX

JSON = "application/json"


@pytest.fixture
def other(db):
    return Project.objects.create(name="other")


def trail(action):
    entries = AuditEntry.objects.filter(action__startswith=action).order_by("id")
    return list(entries.values_list("action", "subject", "detail"))


def with_token(user, **limits):
    return Client(headers={"Authorization": f"Bearer {issue_token(user, 'Script', **limits)[1]}"})


def test_the_highest_of_a_users_own_roles_and_their_groups_holds(api, make_user, project, other):
    ana = make_user(None, "ana")
    group = api.post("/api/groups/", {"name": "finance", "members": ["ana"]}).json()
    assert group == {"id": group["id"], "name": "finance", "role": None, "members": ["ana"]}
    api.post("/api/grants/", {"group": "finance", "project": "sample", "role": "operator"})
    api.post("/api/grants/", {"user": "ana", "project": "sample", "role": "viewer"})
    assert [Rights.of(ana).role_in(each) for each in (project, other, None)] == ["operator", None, None]
    api.patch(f"/api/groups/{group['id']}/", {"role": "viewer"})
    assert [Rights.of(ana).role_in(each) for each in (project, other, None)] == ["operator", "viewer", "viewer"]
    assert api.get(f"/api/users/{ana.pk}/").json()["role"] is None
    api.patch(f"/api/groups/{group['id']}/", {"members": []})
    assert [Rights.of(ana).role_in(each) for each in (project, other, None)] == ["viewer", None, None]
    assert api.delete(f"/api/groups/{group['id']}/").status_code == 204
    assert [detail for _, _, detail in trail("group")] == [
        "members.ana: none → yes",
        "role: none → viewer",
        "members.ana: yes → none",
        "",
    ]


def test_a_users_role_in_all_projects_can_be_taken_away_but_not_the_last_admins(api, admin_user, make_user, project):
    ana = make_user("operator", "ana")
    api.post("/api/grants/", {"user": "ana", "project": "sample", "role": "viewer"})
    assert api.patch(f"/api/users/{ana.pk}/", {"role": None}).json()["role"] is None
    assert Rights.of(ana) == Rights(None, {project.pk: "viewer"})
    assert "only admin" in api.patch(f"/api/users/{admin_user.pk}/", {"role": None}).text


def test_a_grant_is_made_once_changed_and_removed_and_the_trail_says_so(api, make_user, project, other):
    make_user(None, "ana")
    asked = {"user": "ana", "project": "sample", "role": "viewer"}
    grant = api.post("/api/grants/", asked).json()
    assert grant == {"id": grant["id"], "user": "ana", "group": None, "project": project.pk, "role": "viewer"}
    assert api.post("/api/grants/", asked).json() == grant
    assert api.post("/api/grants/", asked | {"role": "admin"}).status_code == 409
    address = f"/api/grants/{grant['id']}/"
    assert list(api.patch(address, {"project": "other"}).json()) == ["project"]
    assert api.patch(address, grant | {"role": "operator"}).json()["role"] == "operator"
    assert [
        len(api.get(f"/api/grants/?user=ana&project={name}").json()["results"]) for name in ("sample", "other")
    ] == [1, 0]
    assert api.delete(address).status_code == 204
    assert trail("grant") == [
        ("grant.create", "sample", "The user ana: viewer"),
        ("grant.change", "sample", "The user ana: viewer → operator"),
        ("grant.delete", "sample", "The user ana: operator"),
    ]


def test_bad_groups_and_grants_are_refused_with_their_cause(api, project):
    api.post("/api/groups/", {"name": "finance"})
    for address, body, cause in [
        ("groups", {"name": "finance"}, "already a group"),
        ("groups", {"name": "new", "members": ["nobody"]}, "no user 'nobody'"),
        ("grants", {"group": "finance", "role": "viewer"}, "required"),
        ("grants", {"group": "finance", "project": None, "role": "viewer"}, "null"),
        ("grants", {"group": "finance", "user": "admin", "project": "sample", "role": "viewer"}, "either"),
        ("grants", {"group": "sales", "project": "sample", "role": "viewer"}, "no group 'sales'"),
    ]:
        reply = api.post(f"/api/{address}/", body)
        assert reply.status_code == 400 and cause in reply.text
    assert (Group.objects.count(), Grant.objects.exclude(user__username="admin").count()) == (1, 0)


def test_a_stale_form_changes_neither_a_grant_nor_a_group(admin_client, api, make_user, project):
    grant, group = make_user("viewer", project=project).grants.get(), Group.objects.create(name="finance")
    addresses = (f"/projects/{project.pk}/access/", f"/users/groups/{group.pk}/")
    of_grant, of_group = (
        html.fromstring(admin_client.get(each).text).xpath("//*[@name='version']/@value")[0] for each in addresses
    )
    api.patch(f"/api/grants/{grant.pk}/", {"role": "operator"})
    api.patch(f"/api/groups/{group.pk}/", {"members": ["viewer"]})
    for address, sent in [
        (f"/grants/{grant.pk}/", {"role": "admin", "version": of_grant}),
        (f"/grants/{grant.pk}/delete/", {"version": of_grant}),
        (f"/users/groups/{group.pk}/", {"name": "finance", "version": of_group}),
    ]:
        assert "changed since you opened it" in admin_client.post(address, sent, headers=HTMX).json()["detail"]
    assert (Grant.objects.get(project=project).role, group.user_set.count()) == ("operator", 1)


def test_an_admin_of_a_project_gives_roles_in_it_alone(client_as, make_user, project, other):
    client, ana = client_as("admin", project), make_user("viewer", "ana", other)
    sent = {"kind": "user", "name": "ana", "role": "operator"}
    assert client.post("/grants/", sent | {"project": other.pk}, headers=HTMX).status_code == 400
    assert client.post("/api/grants/", {"user": "ana", "project": "other", "role": "admin"}, JSON).status_code == 400
    assert client.post("/grants/", sent | {"project": project.pk}, headers=HTMX).status_code == 204
    assert Rights.of(ana).by_project == {project.pk: "operator", other.pk: "viewer"}
    assert {each["project"] for each in client.get("/api/grants/").json()["results"]} == {project.pk}


def test_a_limited_token_has_the_lesser_of_its_own_role_and_its_users_at_that_moment(make_user, project, other):
    ana = make_user("developer", "ana")
    operator, viewer = with_token(ana, project=project, role="operator"), with_token(ana, role="viewer")
    assert [each["name"] for each in operator.get("/api/projects/").json()["results"]] == ["sample"]
    assert operator.post("/api/jobs/", {"file": "trivial.hpl"}, JSON).status_code == 201
    assert operator.post("/api/jobs/", {"file": "trivial.hpl", "branch": "mine"}, JSON).status_code == 403
    assert operator.patch("/api/queue/", {"max_parallel": 1}, JSON).status_code == 403
    assert len(viewer.get("/api/projects/").json()["results"]) == 2
    assert (
        "this token does not have" in viewer.post("/api/jobs/", {"file": "trivial.hpl", "project": "sample"}, JSON).text
    )
    ana.grants.update(role="viewer")
    assert operator.post("/api/jobs/", {"file": "trivial.hpl"}, JSON).status_code == 403
    ana.grants.update(project=other)
    assert operator.get(f"/api/jobs/{Job.objects.get().pk}/").status_code == 403


def test_a_limited_token_cannot_get_past_its_limits(make_user, project):
    admin = make_user("admin")
    wide, _ = issue_token(admin, "Wide")
    token, secret = issue_token(admin, "Narrow", project=project)
    client = Client(headers={"Authorization": f"Bearer {secret}"})
    change = {"current_password": PASSWORD, "password": "a new password"}
    assert client.post("/api/tokens/", {"name": "Wider"}, JSON).status_code == 403
    assert client.post("/api/users/me/password/", change, JSON).status_code == 403
    assert client.patch(f"/api/users/{admin.pk}/", {"password": "a new password"}, JSON).status_code == 403
    assert client.delete(f"/api/tokens/{wide.pk}/").status_code == 404
    assert [each["id"] for each in client.get("/api/tokens/").json()["results"]] == [token.pk]
    client.post("/login/", {"username": "admin", "password": secret})
    assert client.get("/account/").status_code == 302
    project.delete()
    assert list(ApiToken.objects.all()) == [wide]


def test_no_token_is_made_for_more_than_its_user_has(client_as, project, other):
    client = client_as("operator", project)
    for limits, field in [({"role": "developer"}, "role"), ({"project": "other"}, "project")]:
        assert list(client.post("/api/tokens/", {"name": "Script", **limits}, JSON).json()) == [field]
    made = client.post("/api/tokens/", {"name": "Script", "project": "sample", "role": "viewer"}, JSON).json()
    assert (made["project"], made["role"]) == (project.pk, "viewer")
    assert trail("token")[0][2] == "only in sample, at most viewer"
