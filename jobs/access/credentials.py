"""Reads the Authorization header: Basic credentials, or an API token."""

from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from jobs.access.passwords import user_with_password
from jobs.access.tokens import is_a_token, user_with_token


class BasicAuthentication(authentication.BasicAuthentication):
    """A token may stand in for the password, for clients that know only Basic."""

    www_authenticate_realm = "Hop"

    def authenticate_credentials(self, userid: str, password: str, request: Any = None) -> tuple[User, None]:
        # A token cannot be guessed, so a dead one counts towards no lock-out: its poller would lock its owner out.
        if is_a_token(password):
            owner = user_with_token(password)
            if owner is None or owner.username != userid:
                raise AuthenticationFailed("The token is unknown, revoked or expired, or is not this user's.")
            return owner, None
        if user := user_with_password(userid, password, address_of(request)):
            return user, None
        raise AuthenticationFailed("The username or password is wrong.")


class TokenAuthentication(authentication.BaseAuthentication):
    keyword = "Bearer"

    def authenticate(self, request: Any) -> tuple[User, None] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            return None
        if user := user_with_token(secret):
            return user, None
        raise AuthenticationFailed("The token is unknown, revoked or expired.")


def user_of(request: HttpRequest) -> User | None:
    """For views outside the REST API. None without right credentials; raises Overloaded during a lock-out."""
    try:
        found = BasicAuthentication().authenticate(request) or TokenAuthentication().authenticate(request)  # type: ignore[arg-type]
    except AuthenticationFailed:
        return None
    return found[0] if found else None


def address_of(request: HttpRequest) -> str:
    return request.META.get("REMOTE_ADDR", "")[:64]


def from_another_site(request: HttpRequest) -> bool:
    """A browser adds the Basic credentials that it remembers even to a request that another site's page makes."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    # Over plain HTTP to another machine, a browser says only this much.
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.get_host()
