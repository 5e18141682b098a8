"""Holds every request to what the OpenAPI schema declares for its endpoint, so that nothing given is dropped."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any

from django.urls import path
from rest_framework.exceptions import ValidationError
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.settings import api_settings

from jobs.api.fields import unknown_name

_EMPTY_BODIES = (b"", b"{}", b"null")
# The generator loads its extensions as it goes, which breaks if two threads do so at once.
_generating = threading.Lock()


class AsDeclared(BasePermission):
    """A permission, since that is the framework's hook for every view, after sign-in and before any change."""

    def has_permission(self, request: Request, view: object) -> bool:
        assert request.resolver_match
        method = "get" if request.method == "HEAD" else str(request.method).lower()
        if operation := _operations(request.resolver_match.func).get(method):
            _check_query(request, [each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"])
            if "requestBody" not in operation and request.body.strip() not in _EMPTY_BODIES:
                raise ValidationError({"non_field_errors": ["This call takes no body."]})
        return True


@cache
def _operations(view: Callable[..., Any]) -> dict[str, Any]:
    """By method. The schema of one view takes a fraction of the time that the whole would."""
    from drf_spectacular.generators import SchemaGenerator  # which imports the views that import this module

    with _generating:
        return SchemaGenerator(patterns=[path("", view)]).get_schema(public=True)["paths"].get("/", {})


def _check_query(request: Request, known: list[str]) -> None:
    for name, values in request.query_params.lists():
        if name not in (*known, api_settings.URL_FORMAT_OVERRIDE):
            raise unknown_name(name, known)
        if len(values) > 1:
            raise ValidationError({name: ["It is given more than once."]})
