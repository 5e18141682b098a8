import pytest
from django.contrib.auth.models import User

from jobs.access.tokens import issue_token
from tests.jobs.access.fixtures import PASSWORD

JSON = "application/json"


def test_an_admin_adds_changes_and_deletes_a_user_and_the_trail_says_so(api):
    added = api.post("/api/users/", {"username": "ana", "password": " spaces count ", "role": "viewer"}).json()
    assert added == {"id": added["id"], "username": "ana", "role": "viewer", "is_active": True, "last_login": None}
    assert User.objects.get(username="ana").check_password(" spaces count ")
    assert api.patch(f"/api/users/{added['id']}/", {"role": "admin"}).json()["role"] == "admin"
    assert api.patch(f"/api/users/{added['id']}/", {"role": "operator"}).json()["role"] == "operator"
    assert api.delete(f"/api/users/{added['id']}/").status_code == 204
    trail = api.get("/api/audit/?username=admin").json()["results"]
    assert [(entry["action"], entry["subject"], entry["detail"]) for entry in trail] == [
        ("user.delete", "ana", ""),
        ("user.change", "ana", "role: admin → operator"),
        ("user.change", "ana", "role: viewer → admin"),
        ("user.create", "ana", "Role: viewer"),
    ]


@pytest.mark.parametrize(
    ("field", "value"), [("username", "admin"), ("username", "a:b"), ("password", "short"), ("role", "king")]
)
def test_a_bad_user_is_refused_by_field(api, field, value):
    reply = api.post("/api/users/", {"username": "ana", "password": PASSWORD, "role": "viewer", field: value})
    assert (reply.status_code, list(reply.json())) == (400, [field])
    assert User.objects.count() == 1


def test_the_last_admin_cannot_be_demoted_disabled_or_deleted(api, admin_user):
    address = f"/api/users/{admin_user.pk}/"
    for reply in (
        api.patch(address, {"role": "viewer"}),
        api.patch(address, {"is_active": False}),
        api.delete(address),
    ):
        assert reply.json() == {"detail": "admin is the only admin with a password. Make another such admin first."}


def test_changing_ones_own_password_takes_the_current_one(client_as):
    client = client_as("viewer")
    change = {"current_password": "a guess", "password": "a new password"}
    assert list(client.post("/api/users/me/password/", change, JSON).json()) == ["current_password"]
    assert client.post("/api/users/me/password/", {**change, "current_password": PASSWORD}, JSON).status_code == 204
    assert User.objects.get().check_password("a new password")


def test_a_token_is_shown_once_and_only_its_user_or_an_admin_manages_it(client_as, make_user, api):
    others, _ = issue_token(make_user("operator"), "Theirs")
    client = client_as("viewer")
    secret = client.post("/api/tokens/", {"name": "Mine", "days": 30}, JSON).json()["token"]
    listed = client.get("/api/tokens/")
    assert [(token["name"], token["hint"]) for token in listed.json()["results"]] == [("Mine", secret[:8])]
    assert secret not in listed.text
    assert client.delete(f"/api/tokens/{others.pk}/").status_code == 404
    assert api.delete(f"/api/tokens/{others.pk}/").status_code == 204
