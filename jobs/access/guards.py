"""Roles on the pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.views.decorators.cache import never_cache

from jobs.access.roles import has_role, lack_of
from jobs.access.signed_out import to_sign_in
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
                return to_sign_in(request)
            least = role if request.method in ("GET", "HEAD") else change or role
            if not has_role(request.user, least):
                raise PermissionDenied(lack_of(least))
            return view(request, *args, **kwargs)

        return guarded

    return guard
