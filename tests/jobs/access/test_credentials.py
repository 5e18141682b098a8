from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.auth.hashers import MD5PasswordHasher, make_password
from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client
from django.utils import timezone

from jobs.access.tokens import issue_token
from jobs.access.users import change_user
from jobs.models import ApiToken, AuditEntry, LoginFailure
from tests.jobs.access.fixtures import PASSWORD


def basic(name, password):
    return "Basic " + b64encode(f"{name}:{password}".encode()).decode()


def ask(authorization, address="127.0.0.1"):
    return Client().get("/api/users/me/", HTTP_AUTHORIZATION=authorization, REMOTE_ADDR=address)


class CountingHasher(MD5PasswordHasher):
    checks = 0

    def verify(self, password, encoded):
        CountingHasher.checks += 1
        return super().verify(password, encoded)


def test_polling_with_basic_credentials_hashes_the_password_once(make_user, settings):
    settings.PASSWORD_HASHERS = [f"{__name__}.CountingHasher"]
    make_user("viewer")
    assert [ask(basic("viewer", PASSWORD)).json()["role"] for _ in range(3)] == ["viewer"] * 3
    assert CountingHasher.checks == 1
    assert ask(basic("viewer", PASSWORD + "!")).status_code == 401


@pytest.mark.parametrize("change", [lambda: {"password": make_password("another one")}, lambda: {"is_active": False}])
def test_a_change_made_by_another_process_takes_effect_at_once(make_user, change):
    make_user("viewer")
    assert ask(basic("viewer", PASSWORD)).status_code == 200
    User.objects.update(**change())
    assert ask(basic("viewer", PASSWORD)).status_code == 401


@pytest.mark.parametrize("header", ["", "Basic", "Basic !!!", "Bearer", "Bearer é", basic("a\0b", "x"), "Digest x"])
def test_a_malformed_header_is_challenged(db, header):
    reply = ask(header)
    assert (reply.status_code, reply["WWW-Authenticate"]) == (401, 'Basic realm="Hop"')


def test_five_wrong_passwords_lock_that_name_at_that_address_for_five_minutes(make_user):
    make_user("viewer")
    make_user("operator")
    assert [ask(basic("viewer", "guess")).status_code for _ in range(6)] == [401] * 5 + [429]
    assert ask(basic("viewer", PASSWORD)).status_code == 429
    assert ask(basic("viewer", PASSWORD), "192.0.2.7").status_code == 200
    assert ask(basic("operator", PASSWORD)).status_code == 200
    assert AuditEntry.objects.filter(action="login.failed", username="viewer").count() == 5
    LoginFailure.objects.update(created_at=F("created_at") - timedelta(minutes=5))
    assert ask(basic("viewer", PASSWORD)).status_code == 200


def test_a_burst_of_guesses_gets_no_more_tries(service):
    def guess(number):
        return service.request("GET", "/api/queue/", headers={"Authorization": basic("nobody", number)}).status

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(guess, range(8))) == [401] * 5 + [429] * 3


def test_guesses_spread_over_names_or_addresses_are_throttled_too(make_user):
    user = make_user("viewer")
    for number in range(50):
        ask(basic(f"name{number}", "guess"), "192.0.2.200")
        ask(basic("viewer", "guess"), f"192.0.2.{number}")
    assert ask(basic("someone", "guess"), "192.0.2.200").status_code == 429
    assert ask(basic("viewer", PASSWORD), "192.0.2.201").status_code == 429
    change_user(user, by=user, password="a new password")
    assert ask(basic("viewer", "a new password"), "192.0.2.201").status_code == 200


def test_a_token_works_as_bearer_and_as_its_own_users_password(make_user):
    _, secret = issue_token(make_user("operator"), "CI")
    make_user("admin")
    for header in (f"Bearer {secret}", f"Token {secret}", basic("operator", secret)):
        assert ask(header).json()["username"] == "operator"
    assert ask(basic("admin", secret)).status_code == 401
    assert ApiToken.objects.get().last_used_at
    assert secret not in str([*ApiToken.objects.values(), *AuditEntry.objects.values()])


@pytest.mark.parametrize(
    "end",
    [
        lambda: ApiToken.objects.update(expires_at=timezone.now()),
        lambda: ApiToken.objects.all().delete(),
        lambda: User.objects.update(is_active=False),
    ],
)
def test_a_token_ends_when_it_expires_is_revoked_or_its_user_is_disabled(make_user, end):
    _, secret = issue_token(make_user("operator"), "CI", days=1)
    assert ask(f"Bearer {secret}").status_code == 200
    end()
    assert ask(f"Bearer {secret}").status_code == 401


@pytest.mark.parametrize("headers", [{"Sec-Fetch-Site": "cross-site"}, {"Origin": "http://elsewhere.test"}])
def test_another_sites_page_cannot_use_the_basic_credentials_that_a_browser_remembers(make_user, client, headers):
    make_user("admin")
    headers = {"Authorization": basic("admin", PASSWORD), **headers}
    assert client.post("/api/tokens/", {"name": "x"}, "application/json", headers=headers).status_code == 403
    assert not ApiToken.objects.exists()


def test_a_poller_with_a_dead_token_as_its_password_locks_nobody_out(make_user):
    user = make_user("operator")
    (revoked, first), (_, second) = issue_token(user, "Old"), issue_token(user, "Older", days=1)
    revoked.delete()
    ApiToken.objects.update(expires_at=timezone.now())
    replies = [ask(basic("operator", secret)) for secret in (first, second, f"{first}\n") * 3]
    assert all(reply.status_code == 401 and "revoked or expired" in reply.text for reply in replies)
    assert ask(basic("operator", PASSWORD)).status_code == 200
    assert not AuditEntry.objects.filter(action="login.failed").exists()


def test_a_password_that_only_starts_like_a_token_is_a_password(make_user):
    user = make_user("operator")
    change_user(user, by=user, password="hct_is how mine starts")
    assert ask(basic("operator", "hct_is how mine starts")).status_code == 200
    assert [ask(basic("operator", "hct_guess")).status_code for _ in range(6)][-1] == 429
