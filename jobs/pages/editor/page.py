"""The editor's page, and the requests of its canvas and toolbar."""

from collections.abc import Callable
from functools import reduce

from django import forms
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST, require_safe

from engine.definitions.document import Step
from engine.definitions.parsing import parse_definition
from jobs.access.guards import SignedInRequest, requires
from jobs.access.roles import InProject
from jobs.drafts.details import DraftDetails
from jobs.drafts.opening import open_draft
from jobs.drafts.renaming import follow_rename
from jobs.drafts.saving import rivals_in_service
from jobs.errors import Refused
from jobs.graph.icons import icon_of
from jobs.graph.labels import wrap_names
from jobs.models import Draft, Project
from jobs.pages.editor.drafts import draft_of, refusing, rewrite, state_of, version_in
from jobs.pages.replies import validated
from jobs.queue.endings import room_to_wait


class Edits(forms.Form):
    edit = forms.JSONField(help_text="One edit, or a list of them that is undone as one.")


@requires(InProject.DEVELOPER)
@require_safe
def editor(request: SignedInRequest, project_id: int, path: str) -> HttpResponse:
    project = request.rights.get(Project, pk=project_id)
    draft = open_draft(project, path, request.user)
    with refusing():
        parse_definition(bytes(draft.content), draft.path)
    context = {"project": project, "draft": draft, "state": state_of(draft), "is_overtaken": rivals_in_service(draft)}
    return render(request, "editor/page.html", context)


@requires(InProject.DEVELOPER)
@require_safe
def outline(request: SignedInRequest, draft_id: int) -> HttpResponse:
    return _outlined(draft_of(request, draft_id))


@requires(InProject.DEVELOPER)
@require_POST
def edit(request: SignedInRequest, draft_id: int) -> HttpResponse:
    from engine.editing import apply_edit
    from jobs.drafts.clipboard import unsealed

    draft, given = draft_of(request, draft_id), validated(Edits(request.POST))["edit"]
    edits = given if isinstance(given, list) else [given]
    if not all(isinstance(each, dict) for each in edits):
        raise Refused("An edit is a JSON object", field="edit")
    for pasting in (each for each in edits if each.get("do") == "paste"):
        pasting["text"] = unsealed(str(pasting.get("text", "")), request.user)
    rewrite(request, draft, lambda content: reduce(apply_edit, edits, content))
    return _outlined(draft)


@requires(InProject.DEVELOPER)
@require_POST
def travel(request: SignedInRequest, draft_id: int, step: Callable[[Draft, int], None]) -> HttpResponse:
    """`step` is undo or redo."""
    draft = draft_of(request, draft_id)
    before = bytes(draft.content)
    step(draft, version_in(request))
    follow_rename(draft, before)
    return _outlined(draft)


@requires(InProject.DEVELOPER)
@require_safe
def findings(request: SignedInRequest, draft_id: int) -> HttpResponse:
    draft = draft_of(request, draft_id)
    with room_to_wait():
        details = DraftDetails(draft)
    marks = {step["name"]: {sort: step[sort] for sort in ("problems", "warnings")} for step in details.steps}
    listed = {
        sort: [("", text) for text in general] + [(name, text) for name in marks for text in marks[name][sort]]
        for sort, general in (("problems", details.problems), ("warnings", details.warnings))
    }
    summary = render_to_string("editor/findings.html", {"details": details, **listed})
    return JsonResponse({"steps": marks, "summary": summary})


def _outlined(draft: Draft) -> HttpResponse:
    from engine.editing import outline

    with refusing():
        drawn = outline(bytes(draft.content))
    lines = wrap_names([Step(name=step["name"], x=step["x"], y=step["y"]) for step in drawn["steps"]])
    for step in drawn["steps"]:
        step |= {"icon": icon_of(step["type"]), "lines": lines[step["name"]]}
    return JsonResponse(state_of(draft) | {"outline": drawn})
