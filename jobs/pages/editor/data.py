"""The editor's drawer: a step's fields, previews, and runs of the draft."""

import json
import time
from contextlib import suppress
from typing import Any, cast

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from engine.definitions.pipeline import PipelineDefinition
from jobs import limits
from jobs.access.guards import SignedInRequest, requires
from jobs.access.intents import key_of
from jobs.access.roles import InProject
from jobs.drafts.details import DraftDetails
from jobs.drafts.running import definition_of, last_job, last_options, pipeline_of, start
from jobs.errors import Missing, Overloaded, Refused
from jobs.graph.diagram import diagram_of
from jobs.models import DefinitionFile, Draft, DraftUse, Execution, Handback, Job, Status, Submission
from jobs.pages.editor.drafts import draft_of, refusing, version_in
from jobs.pages.launch_form import LaunchOptionsForm
from jobs.pages.replies import validated
from jobs.pages.runs import Run
from jobs.queue.endings import await_end, room_to_wait
from jobs.queue.waiting import waits
from jobs.records.logs import read_lines

# Most previews are over by then, and so show without waiting for the page's next update.
_AWAITED_SECONDS = 0.8
_FIRST_ROWS = 100
_LOG_LINES = 200
_LINE_CHARACTERS = 2000
_FUNCTIONS = (
    *("=", "<>", "<", "<=", ">", ">=", "IS NULL", "IS NOT NULL"),
    *("CONTAINS", "STARTS WITH", "ENDS WITH", "LIKE", "REGEXP", "IN LIST"),
)


class RunForm(LaunchOptionsForm):
    """Starts from the options of the draft's last job."""

    def __init__(self, *args: Any, draft: Draft, **kwargs: Any) -> None:
        declared = definition_of(draft).properties.parameters
        file = DefinitionFile(project=draft.project, path=draft.path, kind=draft.kind)
        file.parameters = [
            {"name": each.name, "default": each.default, "description": each.description} for each in declared
        ]
        super().__init__(*args, file=file, instance=Job(**last_options(draft)), auto_id="run-%s", **kwargs)
        for name in set(self.fields) - {"parameters", "run_configuration", "log_level"}:
            del self.fields[name]


class PreviewForm(forms.Form):
    rows = forms.IntegerField(required=False, min_value=1, max_value=limits.DRAFT_PREVIEW_ROWS, initial=_FIRST_ROWS)
    field = forms.CharField(
        required=False,
        strip=False,
        label="Run until the field",
        widget=forms.TextInput({"list": "until-fields", "placeholder": "No condition", "autofocus": True}),
    )
    function = forms.ChoiceField(required=False, label="Test", choices=[(each, each) for each in _FUNCTIONS])
    value = forms.CharField(required=False, strip=False, max_length=limits.SNIFFED_CHARACTERS)


@requires(InProject.DEVELOPER)
@require_safe
def fields(request: SignedInRequest, draft_id: int) -> HttpResponse:
    draft, name = draft_of(request, draft_id), request.GET.get("step", "")
    details = DraftDetails(draft)
    return _fields_panel(request, draft, details, name, has_asked=False)


@requires(InProject.DEVELOPER)
@require_POST
def fields_from_database(request: SignedInRequest, draft_id: int) -> HttpResponse:
    draft, name = draft_of(request, draft_id), request.POST.get("step", "")
    return _fields_panel(request, draft, DraftDetails(draft, asks_databases=True), name, has_asked=True)


@requires(InProject.DEVELOPER)
@require_http_methods(["GET", "POST"])
def run(request: SignedInRequest, draft_id: int) -> HttpResponse:
    draft = draft_of(request, draft_id)
    if request.method == "GET":
        return render(
            request, "editor/data_run.html", {"draft": draft, "form": RunForm(draft=draft, rights=request.rights)}
        )
    options = validated(RunForm(request.POST, draft=draft, rights=request.rights))
    return started(request, draft, DraftUse.RUN, Submission(), options)


@requires(InProject.DEVELOPER)
@require_http_methods(["GET", "POST"])
def preview(request: SignedInRequest, draft_id: int) -> HttpResponse:
    from jobs.drafts.testing import UnitTests

    draft = draft_of(request, draft_id)
    step = (request.POST if request.method == "POST" else request.GET).get("step", "")
    pipeline_of(draft, step)
    if request.method == "GET":
        described = next((each for each in DraftDetails(draft).steps if each["name"] == step), {})
        context = {"draft": draft, "step": step, "preview": PreviewForm(auto_id="preview-%s"), "described": described}
        return render(request, "editor/data_run.html", context | {"form": RunForm(draft=draft, rights=request.rights)})
    asked = validated(PreviewForm(request.POST))
    until = {"field": asked["field"], "function": asked["function"] or "=", "value": asked["value"]}
    rows = limits.DRAFT_PREVIEW_ROWS if "for_data_set" in request.POST else asked["rows"] or _FIRST_ROWS
    has_options = "log_level" in request.POST
    options = (
        validated(RunForm(request.POST, draft=draft, rights=request.rights)) if has_options else last_options(draft)
    )
    with refusing():
        submission = UnitTests(draft).submission(step=step, rows=rows, until=until if asked["field"] else None)
    return started(request, draft, DraftUse.PREVIEW, submission, options)


@requires(InProject.DEVELOPER)
@require_safe
def job(request: SignedInRequest, draft_id: int) -> HttpResponse:
    draft = draft_of(request, draft_id)
    if not (found := last_job(draft)):
        raise Missing("This draft has not run yet, or its job has been deleted")
    return _job_panel(request, draft, found)


def started(
    request: SignedInRequest, draft: Draft, use: DraftUse, submission: Submission, options: dict[str, Any]
) -> HttpResponse:
    queued = start(draft, version_in(request), use, submission, options, key=key_of(request))
    with suppress(Overloaded), room_to_wait():
        queued = await_end(queued, time.monotonic() + _AWAITED_SECONDS)
    return _job_panel(request, draft, queued)


def _fields_panel(
    request: SignedInRequest, draft: Draft, details: DraftDetails, name: str, *, has_asked: bool
) -> HttpResponse:
    step = next((each for each in details.steps if each["name"] == name), None)
    if step is None:
        raise Refused(details.failure or f"The draft has no step named '{name}'")
    is_open = not all(stream["is_whole"] for stream in (*step["inputs"], *step["outputs"]))
    context = {
        "draft": draft,
        "step": step,
        "sides": [("Fields entering", "from", step["inputs"]), ("Fields leaving", "to", step["outputs"])],
        "failed": [
            each
            for each in details.steps
            if each["failure"] and (each is step or (has_asked and each["uses_database"]))
        ],
        "database_may_tell": not has_asked and is_open and any(each["uses_database"] for each in details.steps),
    }
    return render(request, "editor/data_fields.html", context)


def _job_panel(request: SignedInRequest, draft: Draft, job: Job) -> HttpResponse:
    execution = job.executions.filter(number=0).select_related("stored_definition").first()
    run = Run(job, execution) if execution else None
    nodes = diagram_of(execution.definition, execution.shown_snapshot).nodes if execution else []
    counters = {node.step.name: {"state": node.state, "caption": node.caption} for node in nodes}
    if execution and job.draft == DraftUse.PREVIEW:
        counters = _of_preview(counters, job, execution)
    assert job.submission
    context = {
        "draft": draft,
        "job": job,
        "trial": job.submission.trial,
        "is_behind": bytes(job.submission.definition) != bytes(draft.content),
        "wait": waits([job]).get(job.pk),
        "run": run,
        "copies": [each for each in run.transforms if each["name"] in counters] if run else [],
        "actions": run.actions(_LOG_LINES) if run else [],
        "counters": json.dumps(counters),
        "preview": Handback.objects.filter(job=job).values_list("preview", flat=True).first(),
        "log": [line[:_LINE_CHARACTERS] for line in read_lines(job, max(job.log_lines - _LOG_LINES, 0), _LOG_LINES)],
    }
    return render(request, "editor/data_job.html", context)


def _of_preview(counters: dict[str, Any], job: Job, execution: Execution) -> dict[str, Any]:
    """Without the later transforms, in whose place a Dummy took the rows. To stop at enough rows is to complete."""
    from engine.api.preview import leading_to

    assert job.submission and job.submission.trial
    step = job.submission.trial["step"]
    ran = {step, *(hop.source for hop in leading_to(cast(PipelineDefinition, execution.definition), step).hops)}
    ended = {"state": "completed"} if job.status == Status.COMPLETED else {}
    return {name: each | ended for name, each in counters.items() if name in ran}
