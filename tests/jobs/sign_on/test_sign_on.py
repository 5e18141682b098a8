"""Single sign-on against a provider on loopback, with Django's test client as the browser."""

import base64
import html
import os
import socket
import subprocess
import sys
import time
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests
from django.contrib.auth.models import Group, User
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone
from joserfc import jws

from jobs import limits
from jobs.access import users
from jobs.access.rights import Rights
from jobs.access.tokens import issue_token
from jobs.errors import Refused
from jobs.models import AuditEntry, Role
from jobs.sign_on.admission import user_for
from jobs.sign_on.claims import Person
from tests.jobs.access.fixtures import PASSWORD
from tests.jobs.service import ROOT
from tests.servers.certificates import make_certificate
from tests.servers.openid import CLIENT_ID, CLIENT_SECRET, new_key, running_provider
from tests.servers.programs import HOST
from tests.servers.web import web_server

DISCOVERY = "/.well-known/openid-configuration"


@pytest.fixture(scope="module")
def shared_provider():
    with running_provider() as server:
        yield server


@pytest.fixture
def provider(shared_provider, settings, db):
    settings.OIDC_ISSUER = shared_provider.url
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = CLIENT_ID, CLIENT_SECRET
    shared_provider.rewrite.clear()
    shared_provider.people["s1"] = {"preferred_username": "ann", "groups": ["staff"]}
    add_group("staff", "viewer")
    return shared_provider


def add_group(name, role, project=None):
    group = Group.objects.create(name=name)
    group.grants.create(role=role, project=project)
    return group


def way_back(client, destination=""):
    """Follows the button, and answers the provider's form."""
    there = client.get("/login/sso/", {"next": destination})["Location"]
    return requests.post(there, {"sub": "s1"}, allow_redirects=False).headers["Location"]


def sign_on(client, destination=""):
    return client.get(way_back(client, destination))


def who(client):
    return client.get("/api/users/me/").json().get("username")


def text(response):
    return html.unescape(response.text)


def trail(action):
    return list(AuditEntry.objects.filter(action=action).order_by("id").values_list("username", "detail"))


def test_nothing_shows_until_it_is_set_up(client, db):
    assert "single sign-on" not in client.get("/login/").text
    assert [client.get(path).status_code for path in ("/login/sso/", "/login/sso/callback/")] == [404, 404]


def test_a_sign_in_leads_back_is_recorded_and_lasts_half_a_day(provider, client):
    assert sign_on(client, "/workers/?a=1&b=2")["Location"] == "/workers/?a=1&b=2" and who(client) == "ann"
    assert trail("login") == [("ann", "From 127.0.0.1 through single sign-on")]
    assert timedelta(hours=11) < Session.objects.get().expire_date - timezone.now() <= timedelta(hours=12)


@pytest.mark.parametrize("destination", ["https://localhost/", "//localhost/", "/\\localhost", "javascript:alert(1)"])
def test_next_leads_only_to_this_service(provider, client, destination):
    assert sign_on(client, destination)["Location"] == "/"


def test_a_way_back_works_once_and_in_its_own_browser_and_window(provider, client):
    first, second = way_back(client, "/workers/"), way_back(client, "/projects/")
    other = Client()
    assert "began in another browser" in other.get(first).text and who(other) is None
    assert [client.get(back)["Location"] for back in (first, second, first)] == ["/workers/", "/projects/", "/"]
    client.post("/logout/")
    assert "out of date" in client.get(first).text and who(client) is None
    assert User.objects.count() == 1


def test_an_error_is_shown_only_to_the_browser_that_began(provider, client):
    assert "Call me" not in client.get("/login/sso/callback/?error=x&error_description=Call+me").text
    state = dict(parse_qsl(urlsplit(way_back(client)).query))["state"]
    page = client.get("/login/sso/callback/", {"state": state, "error": "access_denied", "error_description": "<b>No"})
    assert "access_denied: &lt;b&gt;No" in page.text
    assert trail("login.failed")[-1] == ("single sign-on", "From 127.0.0.1. The provider turned the sign-in down.")


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"iss": "https://localhost"}, "'iss'"),
        ({"aud": "another"}, "'aud'"),
        ({"nonce": "another"}, "'nonce'"),
        ({"exp": 1_000_000_000}, "expired"),
        ({"sub": "s" * 256}, "'sub'"),
        ({"groups": {"staff": 1}}, "a list of names"),
    ],
)
def test_each_claim_of_the_id_token_is_checked(provider, client, claims, cause):
    provider.people["s1"] |= claims
    assert cause in text(sign_on(client)) and not User.objects.exists() and len(trail("login.failed")) == 1


def test_a_wrong_client_secret_is_named_and_a_new_key_is_taken_at_once(provider, client, settings):
    sign_on(Client())
    settings.OIDC_CLIENT_SECRET = "mistyped"
    page = sign_on(client)
    assert "invalid_client" in page.text and "mistyped" not in page.text
    settings.OIDC_CLIENT_SECRET, provider.key = CLIENT_SECRET, new_key()
    sign_on(client)
    assert who(client) == "ann"


def test_a_token_that_the_provider_did_not_sign_is_refused(provider, client):
    def by_another_key(token):
        parts = jws.extract_compact(token.encode())
        return jws.serialize_compact(parts.protected, parts.payload, new_key())

    def unsigned(token):
        return ".".join([base64.urlsafe_b64encode(b'{"alg": "none"}').decode(), token.split(".")[1], ""])

    for change in (by_another_key, unsigned):
        provider.rewrite["/token"] = lambda answer, f=change: answer | {"id_token": f(answer["id_token"])}
        assert "ID token is not valid" in sign_on(client).text
    provider.rewrite["/token"] = lambda answer: {"access_token": "a", "userinfo": {"sub": "s1"}}
    assert "no ID token" in sign_on(client).text and not User.objects.exists()


def test_groups_give_and_take_roles_and_what_an_admin_gave_stays(provider, client, project):
    add_group("/etl/leads", "admin")
    add_group("sales", "developer", project)
    provider.people["s1"] = {"preferred_username": "ann", "groups": ["/etl/leads", "sales", "STAFF", "unknown"]}
    sign_on(client)
    ann = User.objects.get()
    token = {"Authorization": f"Bearer {issue_token(ann, 'Script')[1]}"}
    assert client.get("/users/").status_code == Client().get("/api/users/", headers=token).status_code == 200
    ann.grants.create(role="operator", project=project)
    ann.groups.add(Group.objects.get(name="staff"))
    for groups in (["staff"], []):
        provider.people["s1"] = {"preferred_username": "renamed", "groups": groups}
        sign_on(Client())
    assert Rights.of(User.objects.get()) == Rights(Role.VIEWER, {project.pk: Role.OPERATOR})
    assert client.get("/users/").status_code == Client().get("/api/users/", headers=token).status_code == 403
    assert [detail for _, detail in trail("user.change")] == ["Joined /etl/leads, sales", "Left /etl/leads, sales"]


def test_the_claim_may_have_another_name_be_one_text_or_come_from_userinfo(provider, client, settings):
    settings.OIDC_GROUPS_CLAIM = "roles"
    provider.rewrite["/userinfo"] = lambda answer: answer | {"roles": "staff"}
    provider.people["s1"] = {"email": "ann@example.org"}
    sign_on(client)
    assert who(client) == "ann@example.org"
    provider.people["s1"] = {"_claim_names": {"roles": "src1"}}
    provider.rewrite.clear()
    assert "too many groups" in sign_on(Client()).text


def test_someone_without_a_role_is_told_and_their_tokens_lose_theirs(provider, client):
    sign_on(Client())
    token = {"Authorization": f"Bearer {issue_token(User.objects.get(), 'Script')[1]}"}
    provider.people["s1"] = {"groups": ["<guests>"]}
    page = sign_on(client)
    assert page.status_code == 403 and "ann has no role yet" in page.text and "&lt;guests&gt;" in page.text
    assert who(client) is None and client.get("/api/jobs/", headers=token).status_code == 403
    assert [name for name, _ in trail("login.failed")] == ["ann"]


def test_a_disabled_user_stays_out(provider, client, make_user):
    sign_on(client)
    users.change_user(User.objects.get(), by=make_user("admin"), is_active=False)
    assert "ann is disabled" in sign_on(client).text and who(client) is None
    assert [name for name, _ in trail("login.failed")] == ["ann"]


def test_a_name_or_an_address_takes_over_no_user(provider, client, make_user):
    local = make_user("admin", "Ann")
    User.objects.update(email="ann@example.org")
    provider.people["s1"] = {"preferred_username": "ann", "email": "ann@example.org", "groups": ["staff"]}
    sign_on(client)
    assert who(client) == "ann-2" and client.get("/users/").status_code == 403
    assert User.objects.get(pk=local.pk).check_password(PASSWORD)
    others = [("another issuer", "s1", "ann"), (provider.url, "S1", "ａｎｎ"), (provider.url, "s2", "Zoë: O'Neil\0")]
    assert [user_for(Person(*other, [])).username for other in others] == ["ann-3", "ann-4", "Zoë__O_Neil_"]


def test_such_a_user_has_tokens_but_no_password_and_is_never_the_last_admin(provider, client, make_user):
    sign_on(client)
    ann, local = User.objects.get(), make_user("admin")
    assert "Change password" not in client.get("/account/").text
    assert client.post("/api/tokens/", {"name": "Script"}, "application/json").status_code == 201
    with pytest.raises(Refused, match="ann uses single sign-on"):
        users.reset_password("ann", by="test")
    users.change_user(ann, by=local, role="admin")
    assert "New password" not in client.get(f"/users/{ann.pk}/").text
    assert "New password" in client.get(f"/users/{local.pk}/").text
    with pytest.raises(Refused, match="only admin"):
        users.remove_user(local, by=ann)
    users.remove_user(ann, by=local)


def test_a_provider_that_hangs_or_is_down_keeps_no_admin_out(provider, client, settings, make_user, monkeypatch):
    monkeypatch.setattr(limits, "PROVIDER_SECONDS", 0.2)
    make_user("admin")
    with socket.socket() as silent:
        silent.bind((HOST, 0))
        settings.OIDC_ISSUER = f"http://{HOST}:{silent.getsockname()[1]}"
        down = client.get("/login/sso/?next=/workers/")
        silent.listen()
        started = time.monotonic()
        assert "Use single sign-on" in client.get("/login/").text
        hanging = client.get("/login/sso/?next=/workers/")
        assert time.monotonic() - started < 3
    for page in (down, hanging):
        assert page.status_code == 503 and "not answering" in page.text and 'value="/workers/"' in page.text
    client.post("/login/", {"username": "admin", "password": PASSWORD})
    assert who(client) == "admin" and len(trail("login.failed")) == 1


@pytest.mark.parametrize(
    ("rewrite", "message"),
    [
        (lambda known: known | {"issuer": "https://localhost"}, "HOPCONTROL_OIDC_ISSUER is not"),
        (lambda known: {"issuer": known["issuer"]}, "cannot be used"),
        (lambda known: [], "cannot be used"),
    ],
)
def test_a_wrong_discovery_document_is_explained(provider, client, rewrite, message):
    provider.rewrite[DISCOVERY] = rewrite
    assert message in client.get("/login/sso/").text


def test_an_unknown_certificate_is_not_trusted(provider, client, settings, tmp_path):
    with web_server(make_certificate(tmp_path)) as server:
        settings.OIDC_ISSUER = server.url
        assert "no trusted connection" in client.get("/login/sso/").text and not server.seen


@pytest.mark.parametrize(
    ("issuer", "secret", "message"),
    [("https://localhost", "", "needs both"), ("http://id.invalid", "hush", "should start with https://")],
)
def test_wrong_settings_are_named_at_the_start(issuer, secret, message):
    given = {"ISSUER": issuer, "CLIENT_ID": "hop", "CLIENT_SECRET": secret}
    environment = os.environ | {f"HOPCONTROL_OIDC_{name}": value for name, value in given.items()}
    command = [sys.executable, "-c", "import hopcontrol.settings"]
    assert message in subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True).stderr
