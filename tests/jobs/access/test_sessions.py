from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db.models import F
from django.test import Client

from tests.jobs.access.fixtures import PASSWORD

BROWSER = {"Upgrade-Insecure-Requests": "1"}
SCRIPT = {"HX-Current-URL": "https://hop.test/jobs/3/?step=a%26b"}


def test_the_sessions_of_a_disabled_user_stay_ended_and_no_other_ends(client_as, api):
    viewer, operator = client_as("viewer"), client_as("operator")
    address = f"/api/users/{User.objects.get(username='viewer').pk}/"
    api.patch(address, {"is_active": True})
    assert viewer.get("/").status_code == 200
    for is_active in (False, True):
        api.patch(address, {"is_active": is_active})
    assert (viewer.get("/").status_code, operator.get("/").status_code) == (302, 200)


def test_a_session_that_was_stored_while_its_user_was_disabled_does_not_revive(client_as, api):
    viewer = client_as("viewer")
    User.objects.filter(username="viewer").update(is_active=False)
    api.patch(f"/api/users/{User.objects.get(username='viewer').pk}/", {"is_active": True})
    assert viewer.get("/").status_code == 302


def test_saving_another_user_leaves_the_admins_session_as_it_is(admin_client, make_user):
    values = {"role": "operator", "is_active": "on", "password": "a new password"}
    reply = admin_client.post(f"/users/{make_user('viewer').pk}/", values)
    assert reply.url == "/users/" and "sessionid" not in reply.cookies


def test_a_copy_of_the_cookie_outlasts_a_new_password_by_seconds_only(client_as):
    here, copy = client_as("viewer"), Client()
    copy.cookies["sessionid"] = here.cookies["sessionid"].value
    change = {"current_password": PASSWORD, "password": "a new password"}
    assert here.post("/api/users/me/password/", change, "application/json").status_code == 204
    Session.objects.update(expire_date=F("expire_date") - timedelta(seconds=10))
    assert (here.get("/").status_code, copy.get("/").status_code) == (200, 302)


@pytest.mark.parametrize("address", ["/api/docs/", "/api/jobs/3/log/", "/hop/status/"])
def test_a_client_is_challenged_and_a_browser_is_led_to_the_sign_in_page(db, address):
    def ask(headers):
        return Client().get(address, headers={"Cookie": "sessionid=one-that-has-ended", **headers})

    java = ask({"Accept": "text/html, image/gif, image/jpeg, */*"})
    assert (java.status_code, java["WWW-Authenticate"]) == (401, 'Basic realm="Hop"')
    assert ask(BROWSER).url == f"/login/?next={address}"
    assert ask(SCRIPT)["HX-Redirect"] == "/login/?next=/jobs/3/%3Fstep%3Da%2526b"
    with_a_dead_token = ask(SCRIPT | {"Authorization": "Bearer dead"})
    assert with_a_dead_token.status_code == 401
    assert not {"WWW-Authenticate", "HX-Redirect"} & set(with_a_dead_token.headers)


def test_a_browser_that_never_signed_in_gets_hop_servers_prompt(db):
    assert "WWW-Authenticate" in Client().get("/hop/status/", headers=BROWSER).headers
