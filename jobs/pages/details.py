"""A job's page."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_POST, require_safe

from engine.locations import locate
from engine.masking import Mask
from jobs.access.guards import SignedInRequest, requires
from jobs.access.roles import InProject
from jobs.errors import Refused
from jobs.graph.svg import draw
from jobs.models import Execution, Job, Kind, ProjectSettings, Schedule, Status
from jobs.pages.chart import chart_of
from jobs.pages.replies import validated
from jobs.pages.runs import Run
from jobs.pages.step_settings import settings_context
from jobs.pages.written_files import files_context
from jobs.process.messages import SniffRequest
from jobs.projects.catalog import find_file
from jobs.projects.file_details import settings_that_ran
from jobs.queue import continuing, sniffing
from jobs.queue.endings import room_to_wait
from jobs.queue.waiting import waits
from jobs.records.history import retries_of

# A workflow that loops has thousands, which are listed only when asked for.
_LATEST_ACTIONS = 100


class Focus(forms.Form):
    run = forms.IntegerField(required=False, min_value=0, max_value=2**31 - 1)
    step = forms.CharField(required=False, strip=False)
    all_actions = forms.BooleanField(required=False)


class SniffForm(forms.Form):
    transform = forms.CharField(strip=False)
    execution = forms.IntegerField(min_value=0)
    reading = forms.BooleanField(required=False)


@requires(InProject.VIEWER)
@require_safe
def details(request: SignedInRequest, job_id: int, template: str = "job/page.html") -> HttpResponse:
    job = request.rights.get(Job.objects.select_related("project"), pk=job_id)
    focus = validated(Focus(request.GET))
    retry, alerts = retries_of([job]).get(job.pk), list(job.alerts.order_by("id"))
    waiting = waits([job, retry] if retry else [job])
    context: dict[str, Any] = {
        "job": job,
        "acts_as": request.rights.acts_as(job.project_id),
        # It may have moved to another project.
        "schedule": job.schedule_id and request.rights.rows(Schedule).filter(pk=job.schedule_id).first(),
        "parameters": job.shown_parameters.items(),
        "wait": waiting.get(job.pk),
        "retry": retry,
        "retry_wait": retry and waiting.get(retry.pk),
        "alerts": alerts,
        "job_file": _listed(job, job.file),
        "may_change": job.is_active or (retry and retry.is_active) or any(alert.next_attempt_at for alert in alerts),
    }
    if job.kind == Kind.WORKFLOW and job.status in (Status.FAILED, Status.CANCELLED):
        onward = continuing.continuation_of(job)
        context |= {"is_unfinished": True, "continuation": onward, "obstacle": continuing.obstacle_to(job)}
        context["may_change"] = context["may_change"] or (onward and onward.is_active)
    if execution := job.executions.select_related("stored_definition").filter(number=focus["run"] or 0).first():
        context |= _run_context(Run(job, execution), focus["step"], all_actions=focus["all_actions"])
    elif focus["run"]:
        raise Refused(f"Job {job.pk} has no nested run {focus['run']}")
    return render(request, template, context | files_context(request, job))


@requires(InProject.VIEWER)
@require_safe
def step_settings(request: SignedInRequest, job_id: int) -> HttpResponse:
    """Apart from the rest of the page, which is fetched every second."""
    focus = validated(Focus(request.GET))
    execution = request.rights.get(Execution, job=job_id, number=focus["run"] or 0)
    try:
        with room_to_wait():
            context: dict[str, Any] = settings_context(settings_that_ran(execution, focus["step"]))
    except Refused as refusal:
        context = {"failure": str(refusal)}
    return render(request, "file/settings.html", context)


@requires(InProject.OPERATOR)
@require_POST
def sniff(request: SignedInRequest, job_id: int) -> HttpResponse:
    job = request.rights.get(Job, pk=job_id)
    asked = SniffRequest(**validated(SniffForm(request.POST)), rows=20, seconds=1)
    try:
        sniffed = sniffing.sniff(job, asked, by=request.user)
    except Refused as refusal:
        return JsonResponse({"note": str(refusal), "isLast": True})
    table = render_to_string("job/sniffed.html", sniffed) if sniffed["rows"] else ""
    return JsonResponse({"table": table, "note": _note_on(sniffed, asked), "isLast": sniffed["state"] == "finished"})


def _note_on(sniffed: dict[str, Any], asked: SniffRequest) -> str:
    verb = "read" if asked.reading else "written"
    if sniffed["state"] == "finished":
        return f"It has {verb} all of its rows, so no more will pass."
    if sniffed["state"] == "paused":
        return "The job is paused, so no rows pass until it is resumed."
    if sniffed["rows"]:
        return ""
    return (
        f"No rows pass just now. It has {verb} {sniffed['passed']:,} so far."
        if sniffed["passed"]
        else "Waiting for rows…"
    )


def _listed(job: Job, file: str) -> str:
    """Its path in the job's project, if it has a page there."""
    # A file's page shows what is in service.
    if not job.project or job.branch:
        return ""
    try:
        return find_file(job.project, file).path
    except Refused:
        return ""


def _run_context(run: Run, step_name: str, *, all_actions: bool) -> dict[str, Any]:
    definition = run.execution.definition
    steps = definition.steps
    number = run.execution.number
    copies = [copy for copy in run.transforms if copy["name"] == step_name]
    mask = Mask(ProjectSettings.of(run.job.project).secrets.values() if run.job.project else ())
    properties = definition.properties
    properties.extended_description = mask.written(properties.extended_description)
    for described in (properties, *steps):
        described.description = mask.written(described.description)
    graph = draw(
        definition,
        run.snapshot,
        address=lambda name: "?" + urlencode({"run": number, "step": name}),
        selected=step_name,
        mask=mask,
    )
    return {
        "run": run,
        "properties": properties,
        "run_file": number and _listed(run.job, str(locate(definition.uri))),
        "graph": mark_safe(graph),
        "actions": run.actions(None if all_actions else _LATEST_ACTIONS),
        "chart": chart_of(run.snapshot.get("samples", []), step_name),
        "step": next((step for step in steps if step.name == step_name), None),
        "step_number": next((number for number, step in enumerate(steps) if step.name == step_name), None),
        "step_copy": copies[0] if copies else None,
        "step_has_ended": all(copy["state"] in ("completed", "failed", "stopped") for copy in copies),
        "step_runs": [child for child in run.children if child.caller == step_name],
    }
