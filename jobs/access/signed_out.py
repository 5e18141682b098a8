"""Leads a browser without a session to the sign-in page, and from there back to the page that it was on."""

import re
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse

# htmx and static/js/ask.js name their page in this header, and go where HX-Redirect says.
_PAGE_HEADER = "HX-Current-URL"
_ORIGIN = re.compile(r"^\w+://[^/]*")


def to_sign_in(request: HttpRequest) -> HttpResponse:
    if page := request.headers.get(_PAGE_HEADER):
        # A script would follow a redirect itself, and take the sign-in page for its answer.
        return HttpResponse(status=401, headers={"HX-Redirect": redirect_to_login(_ORIGIN.sub("", page)).url})
    if request.method in ("GET", "HEAD"):
        return redirect_to_login(request.get_full_path())
    return redirect_to_login(_ORIGIN.sub("", request.headers.get("Referer", "/")))


def spare_browsers_the_challenge(
    respond: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """The APIs ask for Basic credentials, for which a browser would show a prompt of its own."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        if response.status_code == 401 and "Authorization" not in request.headers and _goes_by_session(request):
            return to_sign_in(request)
        if _PAGE_HEADER in request.headers:
            del response["WWW-Authenticate"]
        return response

    return middleware


def _goes_by_session(request: HttpRequest) -> bool:
    # Accept would not tell: Java's client asks for HTML too. Sec-Fetch-Mode is not sent over plain HTTP.
    opens_a_page = "Upgrade-Insecure-Requests" in request.headers
    # Hop Server's own users know its prompt.
    expects_a_prompt = request.path.startswith("/hop/") and settings.SESSION_COOKIE_NAME not in request.COOKIES
    return _PAGE_HEADER in request.headers or (opens_a_page and not expects_a_prompt)
