"""Roles on the pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.views.decorators.cache import never_cache

from jobs.access.roles import has_role, lack_of
from jobs.models import Role

View = Callable[..., HttpResponseBase]


class SignedInRequest(HttpRequest):
    """The type of the request that a guarded view gets."""

    user: User


def requires(role: Role, *, change: Role | None = None) -> Callable[[View], View]:
    """Lets in a signed-in user with the role. `change` is a higher one for anything but GET."""

    def guard(view: View) -> View:
        @never_cache
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return _to_login(request)
            least = role if request.method in ("GET", "HEAD") else change or role
            if not has_role(request.user, least):
                raise PermissionDenied(lack_of(least))
            return view(request, *args, **kwargs)

        return guarded

    return guard


def _to_login(request: HttpRequest) -> HttpResponse:
    # htmx would follow a redirect, and put the login page inside the current one.
    if page := request.headers.get("HX-Current-URL"):
        return HttpResponse(status=401, headers={"HX-Redirect": redirect_to_login(urlsplit(page).path).url})
    return redirect_to_login(request.get_full_path())
