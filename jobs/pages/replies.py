"""How a page's request is answered when there is no new page to show: with a notice, a move, a question or an error.

A form is never drawn again. Its errors go back alone, and static/js/forms.js puts them beside their fields.
So nothing that was typed is lost, and no secret is sent back.
"""

import hashlib
import json
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.forms import BaseForm
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin

from jobs.errors import Refused, WrongState


class Invalid(Refused):
    """Has the error of each field, by its name."""

    def __init__(self, message: str, errors: dict[str, str]) -> None:
        super().__init__(message)
        self.errors = errors


class Question(WrongState):
    @property
    def answer(self) -> str:
        """What the page sends for yes. It holds only while the question is the same."""
        return hashlib.sha256(str(self).encode()).hexdigest()


def from_htmx(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def done(notice: str) -> HttpResponse:
    """Shows the notice, and has the page's live parts update at once."""
    return HttpResponse(status=204, headers={"HX-Trigger": json.dumps({"done": {"notice": notice}})})


def go_to(request: HttpRequest, address: str, notice: str = "") -> HttpResponse:
    messages.success(request, notice)
    return HttpResponse(status=204, headers={"HX-Redirect": address}) if from_htmx(request) else redirect(address)


def confirm(request: HttpRequest, text: str) -> None:
    """Returns once the user has said yes. For a question that depends on how things stand at the click."""
    question = Question(text)
    if request.headers.get("Confirmed") != question.answer:
        raise question


def validated(*forms: BaseForm) -> dict[str, Any]:
    """The values of all their fields."""
    wrong = [(form, name, " ".join(map(str, errors))) for form in forms for name, errors in form.errors.items()]
    if wrong:
        form, name, text = wrong[0]
        first = f"{form[name].label}: {text}" if name in form.fields else text
        raise Invalid(first, {name: text for _, name, text in wrong})
    return {name: value for form in forms for name, value in form.cleaned_data.items()}


def problem(request: HttpRequest, status: int, text: str, **more: object) -> HttpResponse:
    if from_htmx(request) or request.path.startswith("/api/"):
        return JsonResponse({"detail": text, **more}, status=status)
    return render(request, "problem.html", {"status": status, "text": text}, status=status)


def forbidden(request: HttpRequest, exception: PermissionDenied) -> HttpResponse:
    return problem(request, 403, str(exception))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return problem(request, 403, f"This page is out of date, or is not this service's. Reload it. ({reason})")


def not_found(request: HttpRequest, exception: Http404) -> HttpResponse:
    return problem(request, 404, "There is nothing at this address. It may have been deleted.")


class RefusalMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Question):
            return problem(request, error.status, str(error), answer=error.answer)
        if isinstance(error, Refused):
            errors = error.errors if isinstance(error, Invalid) else {error.field: str(error)}
            return problem(request, error.status, str(error), errors=errors)
        return None
