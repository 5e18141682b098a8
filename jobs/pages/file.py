"""The page of one pipeline or workflow, as it is in service."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_POST, require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.access.roles import InProject
from jobs.errors import Missing, Refused
from jobs.graph.svg import draw
from jobs.lineage.addresses import address_of
from jobs.models import Project
from jobs.pages.replies import validated
from jobs.pages.step_settings import settings_context
from jobs.projects.file_details import Facts, FileDetails, place_of
from jobs.queue.endings import room_to_wait


class Focus(forms.Form):
    step = forms.CharField(required=False, strip=False)


@requires(InProject.VIEWER)
@require_safe
def file_page(request: SignedInRequest, project_id: int, path: str, template: str = "file/page.html") -> HttpResponse:
    name = validated(Focus(request.GET))["step"]
    details = _details(request.rights.get(Project, pk=project_id), path)
    context = {
        "acts_as": request.rights.acts_as(project_id),
        "problems": _findings(details, details.file.problems),
        "warnings": _findings(details, details.file.warnings),
        "graph": not details.failure and _graph(details, name),
    }
    return render(request, template, context | _step_context(details, name))


@requires(InProject.DEVELOPER)
@require_POST
def ask_databases(request: SignedInRequest, project_id: int, path: str) -> HttpResponse:
    """A step's panel, with the fields that the databases tell."""
    name = validated(Focus(request.GET))["step"]
    details = _details(request.rights.get(Project, pk=project_id), path, asks_databases=True)
    if details.failure:
        raise Refused(details.failure)
    context = _step_context(details, name)
    if "step" not in context:
        raise Missing(f"'{details.file}' no longer has a step '{name}'. Reload the page")
    failed = [step for step in details.steps if step["failure"] and step["has_options"]]
    context |= {"has_asked": True, "failed": failed, "acts_as": request.rights.acts_as(project_id)}
    return render(request, "file/step.html", context)


def _details(project: Project, path: str, *, asks_databases: bool = False) -> FileDetails:
    with room_to_wait():
        return FileDetails(project, path, asks_databases=asks_databases)


def _findings(details: FileDetails, texts: list[str]) -> list[dict[str, str]]:
    """Each with the step that it is about, if any."""
    places = {place_of(details.file.kind, step["name"]): step["name"] for step in details.steps}
    found = []
    for text in texts:
        place = next((place for place in places if text.startswith(place)), "")
        found.append({"step": places.get(place, ""), "text": text.removeprefix(place)})
    return found


def _graph(details: FileDetails, selected: str) -> str:
    marks = {step["name"]: "warning" for step in details.steps if step["warnings"]}
    marks |= {step["name"]: "problem" for step in details.steps if step["problems"]}
    return mark_safe(
        draw(details.definition, address=lambda name: "?" + urlencode({"step": name}), selected=selected, marks=marks)
    )


def _step_context(details: FileDetails, name: str) -> dict[str, Any]:
    project = details.project
    context = {"details": details, "project": project, "file": details.file, "step_name": name}
    step = next((step for step in details.steps if name and step["name"] == name), None)
    if step is None:
        return context
    listed = set(project.files.filter(path__in=step["calls"]).values_list("path", flat=True))
    return {
        **context,
        **settings_context(step["settings"]),
        "step": step,
        "calls": [(path, path in listed) for path in step["calls"]],
        "datasets": [
            (verb, each["name"], address_of(project.pk, each["name"]))
            for verb in ("reads", "writes")
            for each in step[verb]
        ],
        "sides": list(_sides(step, details.file.kind)),
        "database_may_tell": _has_unknown_fields(step) and _has_queries(details),
    }


def _sides(step: Facts, kind: str) -> Iterator[tuple[str, str, list[Facts]]]:
    for title, direction, streams in (
        ("Fields that enter", "from", step["inputs"]),
        ("Fields that leave", "for", step["outputs"]),
    ):
        # Few actions have to do with the rows of the result.
        if shown := [each for each in streams if each["fields"] or kind == "pipeline"]:
            yield title, direction, shown


def _has_unknown_fields(step: Facts) -> bool:
    streams = (*step["inputs"], *step["outputs"])
    return not all(each["is_whole"] and all(field["type"] for field in each["fields"]) for each in streams)


def _has_queries(details: FileDetails) -> bool:
    return details.file.kind == "pipeline" and any(step["uses_database"] for step in details.steps)
