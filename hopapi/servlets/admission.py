"""Who may call a servlet. These URLs change things on GET, so a browser's ambient credentials need care."""

from django.contrib.auth.models import AnonymousUser, User
from django.http import HttpRequest
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import PermissionDenied

from jobs.access import rights
from jobs.access.credentials import from_another_site, user_of
from jobs.access.roles import Need
from jobs.errors import Forbidden, Refused


class Anonymous(Refused):
    status = 401


def admit(request: HttpRequest, role: Need, *, changes: bool) -> User:
    """Credentials count before a session. Even a refusal's page names the user whom they stand for."""
    if "Authorization" in request.headers:
        request.user = AnonymousUser()
        request.user = user_of(request) or request.user
    user = request.user
    if not isinstance(user, User):
        raise Anonymous("Give a user name and password")
    if changes:
        refuse_forgery(request)
    rights.admit(request, role)
    return user


def refuse_forgery(request: HttpRequest) -> None:
    """A session changes things only through a form of ours."""
    by_session = "Authorization" not in request.headers
    if _may_be_forged(request) or (by_session and (request.method != "POST" or _lacks_csrf_token(request))):
        raise Forbidden(
            "This would change something, and the browser does not show that you asked for it. "
            "Use the buttons under /hop/status, or a client such as curl"
        )


def _may_be_forged(request: HttpRequest) -> bool:
    if from_another_site(request):
        return True
    if referrer := request.headers.get("Referer"):
        # Not even our other pages: the login page goes on to any address that a link gave it.
        return not referrer.partition("://")[2].startswith(f"{request.get_host()}/hop/")
    # Over plain HTTP, another site's image comes with no hint at all. Every browser calls itself (like) Gecko.
    return "Sec-Fetch-Site" not in request.headers and "Gecko" in request.headers.get("User-Agent", "")


def _lacks_csrf_token(request: HttpRequest) -> bool:
    try:
        SessionAuthentication().enforce_csrf(request)  # type: ignore[arg-type]
    except PermissionDenied:
        return True
    return False
