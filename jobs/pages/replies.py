"""How a page's request is answered when there is no new page to show: with a notice, a move, or an error."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.forms import BaseForm
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin

from jobs.errors import Refused


def from_htmx(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def done(notice: str, response: HttpResponse | None = None) -> HttpResponse:
    """Shows the notice, and has the page's live parts update at once."""
    response = response or HttpResponse(status=204)
    response["HX-Trigger"] = json.dumps({"done": {"notice": notice}})
    return response


def go_to(request: HttpRequest, address: str, notice: str) -> HttpResponse:
    messages.success(request, notice)
    return HttpResponse(status=204, headers={"HX-Redirect": address}) if from_htmx(request) else redirect(address)


def validated(form: BaseForm) -> dict[str, Any]:
    """For a request that shows no form again: the first error refuses it."""
    for name, errors in form.errors.items():
        raise Refused(f"{form[name].label}: {errors[0]}" if name in form.fields else str(errors[0]))
    return form.cleaned_data


@contextmanager
def refusal_shown_on(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        form.add_error(refusal.field if refusal.field in form.fields else None, str(refusal))


def problem(request: HttpRequest, status: int, text: str) -> HttpResponse:
    if from_htmx(request) or request.path.startswith("/api/"):
        return JsonResponse({"detail": text}, status=status)
    return render(request, "problem.html", {"status": status, "text": text}, status=status)


def forbidden(request: HttpRequest, exception: PermissionDenied) -> HttpResponse:
    return problem(request, 403, str(exception))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return problem(request, 403, f"This page is out of date, or is not this service's. Reload it. ({reason})")


def not_found(request: HttpRequest, exception: Http404) -> HttpResponse:
    return problem(request, 404, "There is nothing at this address. It may have been deleted.")


class RefusalMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return problem(request, error.status, str(error)) if isinstance(error, Refused) else None
