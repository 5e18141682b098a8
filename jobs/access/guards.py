"""Roles on the pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.views.decorators.cache import never_cache

from jobs.access.rights import Rights, admit
from jobs.access.roles import Need
from jobs.access.signed_out import to_sign_in

View = Callable[..., HttpResponseBase]


class SignedInRequest(HttpRequest):
    """The type of the request that a guarded view gets."""

    user: User
    rights: Rights


def requires(role: Need, *, change: Need | None = None) -> Callable[[View], View]:
    """Lets in a signed-in user with the role. `change` is a higher one for anything but GET."""

    def guard(view: View) -> View:
        @never_cache
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return to_sign_in(request)
            admit(request, role if request.method in ("GET", "HEAD") else change or role)
            return view(request, *args, **kwargs)

        return guarded

    return guard
