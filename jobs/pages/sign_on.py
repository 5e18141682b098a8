"""The way to the provider of single sign-on, and back."""

from typing import TYPE_CHECKING

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from jobs.errors import Refused
from jobs.pages.login import LoginForm
from jobs.sign_on.admission import admit, failures_recorded

if TYPE_CHECKING:
    from jobs.sign_on.provider import Provider


@never_cache
@require_GET
def begin(request: HttpRequest) -> HttpResponse:
    """Reached by a link: the content security policy lets no form lead to another host."""
    destination = request.GET.get("next", "")
    if not url_has_allowed_host_and_scheme(destination, {request.get_host()}, request.is_secure()):
        destination = settings.LOGIN_REDIRECT_URL
    try:
        with failures_recorded(request):
            return HttpResponseRedirect(_provider(request).begin(destination))
    except Refused as refusal:
        return _sign_in_page(request, refusal, destination)


@never_cache
@require_GET
def finish(request: HttpRequest) -> HttpResponse:
    provider = _provider(request)
    destination = provider.destination()
    # The browser's Back button leads here again.
    if destination is None and request.user.is_authenticated:
        return HttpResponseRedirect(settings.LOGIN_REDIRECT_URL)
    try:
        with failures_recorded(request):
            if destination is None:
                raise Refused("This sign-in is out of date, or began in another browser. Sign in again.")
            person = provider.finish()
        admit(request, person)
    except Refused as refusal:
        return _sign_in_page(request, refusal, destination or "")
    return HttpResponseRedirect(destination)


def _provider(request: HttpRequest) -> "Provider":
    if not settings.OIDC_ISSUER:
        raise Http404
    # Only now, so that Authlib costs nothing at the start.
    from jobs.sign_on.provider import Provider

    return Provider(request)


def _sign_in_page(request: HttpRequest, refusal: Refused, destination: str) -> HttpResponse:
    context = {"form": LoginForm(request), "next": destination, "offers_sign_on": True, "refusal": refusal}
    return render(request, "login.html", context, status=refusal.status)
