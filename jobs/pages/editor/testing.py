"""The editor's unit tests and data sets."""

import json
from typing import TYPE_CHECKING

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_POST

from jobs.access.guards import SignedInRequest, requires
from jobs.access.roles import InProject
from jobs.drafts.running import last_options, pipeline_of
from jobs.errors import WrongState
from jobs.models import Draft, DraftUse, Handback
from jobs.pages.editor.data import started
from jobs.pages.editor.drafts import changed, draft_of, refusing, version_in
from jobs.pages.replies import confirm, validated

if TYPE_CHECKING:
    from jobs.drafts.testing import UnitTests


class Named(forms.Form):
    name = forms.CharField(max_length=200)


class FromPreview(Named):
    job = forms.IntegerField()
    is_empty = forms.BooleanField(required=False)


class OnStep(forms.Form):
    test = forms.CharField(required=False, strip=False)
    step = forms.CharField(strip=False, error_messages={"required": "Select a transform first."})
    role = forms.ChoiceField(choices=[(each, each) for each in ("input", "golden", "bypass", "remove")])
    data_set = forms.CharField(required=False, strip=False)


@requires(InProject.DEVELOPER)
@require_POST
def make_data_set(request: SignedInRequest, draft_id: int) -> HttpResponse:
    draft, asked = draft_of(request, draft_id), validated(FromPreview(request.POST))
    shown = Handback.objects.filter(job=draft.job_id) if asked["job"] == draft.job_id else Handback.objects.none()
    made = (shown.values_list("preview", flat=True).first() or {}).get("data_set", {})
    if "csv" not in made:
        raise WrongState(made.get("obstacle", "These rows are no longer kept. Preview the transform again"))
    name, rows = asked["name"], made["header" if asked["is_empty"] else "csv"]
    with refusing():
        tests = _tests_of(draft)
        if name.lower() in map(str.lower, tests.data_set_names()):
            confirm(request, f"Replace the fields and rows of the data set '{name}'?")
        tests.put_data_set(version_in(request), name, made["fields"], rows)
    return changed(draft, done={"notice": f"The data set '{name}' will be saved with the pipeline"})


@requires(InProject.DEVELOPER)
@require_http_methods(["GET", "POST"])
def unit_tests(request: SignedInRequest, draft_id: int) -> HttpResponse:
    draft = draft_of(request, draft_id)
    if request.method == "GET":
        return _panel(request, draft, request.GET.get("test", ""))
    name = validated(Named(request.POST))["name"]
    with refusing():
        _tests_of(draft).add_test(version_in(request), name)
    return changed(draft, _panel(request, draft, name))


@requires(InProject.DEVELOPER)
@require_http_methods(["GET", "POST"])
def set_on_step(request: SignedInRequest, draft_id: int) -> HttpResponse:
    """GET gives the form for a data set."""
    draft = draft_of(request, draft_id)
    asked = validated(OnStep(request.POST if request.method == "POST" else request.GET))
    test, step, role = asked["test"], asked["step"], asked["role"]
    pipeline_of(draft, step)
    with refusing():
        tests = _tests_of(draft)
        if request.method == "GET":
            context = {"draft": draft, **asked, **tests.choices_for(test, step, role, asked["data_set"])}
            return render(request, "editor/testing_data_set.html", context)
        if role in ("bypass", "remove"):
            test = tests.tweak(version_in(request), test, step, role)
        else:
            columns, fields = request.POST.getlist("column"), request.POST.getlist("field")
            used = {column: field for column, field in zip(columns, fields, strict=False) if field}
            order = request.POST.getlist("order")
            test = tests.attach(version_in(request), test, step, role, asked["data_set"], used, order)
    return changed(draft, _panel(request, draft, test))


@requires(InProject.DEVELOPER)
@require_POST
def clear_on_step(request: SignedInRequest, draft_id: int) -> HttpResponse:
    draft, asked = draft_of(request, draft_id), validated(OnStep(request.POST))
    with refusing():
        test = _tests_of(draft).clear(version_in(request), asked["test"], asked["step"], asked["role"])
    return changed(draft, _panel(request, draft, test))


@requires(InProject.DEVELOPER)
@require_POST
def run_test(request: SignedInRequest, draft_id: int) -> HttpResponse:
    draft = draft_of(request, draft_id)
    with refusing():
        submission = _tests_of(draft).test_to_run(request.POST.get("test", ""))
    return started(request, draft, DraftUse.TEST, submission, last_options(draft))


def _tests_of(draft: Draft) -> "UnitTests":
    from jobs.drafts.testing import UnitTests

    pipeline_of(draft)
    return UnitTests(draft)


def _panel(request: SignedInRequest, draft: Draft, name: str) -> HttpResponse:
    with refusing():
        tests = _tests_of(draft)
        names = list(tests.tests())
        name = name if name in names else next(iter(names), "")
        entries = tests.entries(name) if name else []
    tags = {each.step: f"{each.role}: {each.attachment.data_set}" if each.attachment else each.role for each in entries}
    context = {"draft": draft, "names": names, "test": name, "entries": entries, "tags": json.dumps(tags)}
    return render(request, "editor/testing.html", context)
