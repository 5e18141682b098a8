"""Roles in the REST API."""

from typing import cast

from django.contrib.auth.models import User
from django.db.models import Model
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from jobs.access.credentials import from_another_site
from jobs.access.rights import admit, rights_of


class HasRole(BasePermission):
    """A view states a `read_role` for GET, and a `change_role` for the rest. Without one, nobody may."""

    def has_permission(self, request: Request, view: object) -> bool:
        reads = request.method in SAFE_METHODS
        if not reads and from_another_site(request):
            self.message = "Another site's page may not change anything here."
            return False
        role = getattr(view, "read_role" if reads else "change_role", None)
        if role is None:
            # Leaves it to the framework to say that there is no such method.
            return request.user.is_authenticated and not hasattr(view, str(request.method).lower())
        if request.user.is_authenticated:
            admit(request, role)
        return request.user.is_authenticated

    def has_object_permission(self, request: Request, view: object, row: Model) -> bool:
        rights_of(request).require_for(row)
        return True


def signed_in(request: Request) -> User:
    """The user of a request that HasRole has let in."""
    return cast(User, request.user)
