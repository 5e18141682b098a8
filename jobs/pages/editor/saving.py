"""Starting a new file, looking a draft's change over, saving it and discarding it."""

from functools import partial
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from jobs import limits
from jobs.access.guards import SignedInRequest, requires
from jobs.access.roles import InProject
from jobs.drafts import opening, saving
from jobs.drafts.comparing import compare
from jobs.models import Draft, Project
from jobs.pages.editor.drafts import Versioned, changed, draft_of, version_in
from jobs.pages.replies import confirm, go_to, validated
from jobs.projects.addresses import read_branch
from jobs.queue.endings import room_to_wait

_PLAIN = {"autocomplete": "off", "spellcheck": "false"}


class NewFile(forms.Form):
    path = forms.CharField(
        label="File name",
        help_text="From the project's folder, such as sales/load. The project gets the file when you save it.",
        widget=forms.TextInput({"autofocus": True, **_PLAIN}),
    )


class Save(Versioned):
    message = forms.CharField(
        required=False, max_length=limits.REASON_CHARACTERS, widget=forms.TextInput({"autofocus": True})
    )
    branch = forms.CharField(
        required=False,
        max_length=limits.BRANCH_CHARACTERS,
        help_text="Another name saves it for review, out of service.",
        widget=forms.TextInput({"placeholder": "The project's", **_PLAIN}),
    )
    path = forms.CharField(
        label="File", required=False, help_text="Another name makes a new file.", widget=forms.TextInput(_PLAIN)
    )

    def clean_branch(self) -> str:
        if (branch := read_branch(self.cleaned_data["branch"])) == "HEAD":
            raise forms.ValidationError("HEAD cannot be the name of a branch")
        return branch


@requires(InProject.DEVELOPER)
def new_file(request: SignedInRequest, project_id: int, kind: str) -> HttpResponse:
    project = request.rights.get(Project, pk=project_id)
    if request.method != "POST":
        return render(request, "editor/new.html", {"project": project, "kind": kind, "form": NewFile()})
    draft = opening.new_draft(project, validated(NewFile(request.POST))["path"], kind, request.user)
    return go_to(request, _address_of(draft))


@requires(InProject.DEVELOPER)
def save(request: SignedInRequest, draft_id: int) -> HttpResponse:
    draft = draft_of(request, draft_id)
    if request.method != "POST":
        review = _review(draft, saving.rivals_in_service(draft))
        return render(request, "editor/saving.html", review | {"form": _form_for(draft)})
    asked, path = validated(Save(request.POST)), draft.path
    if asked["version"] != draft.version:
        note = "Your draft has changed since it was shown, perhaps in another tab."
        return render(request, "editor/saving_review.html", _review(draft, [], note))
    try:
        with room_to_wait():
            notice = saving.save(draft, by=request.user, **asked)
    except saving.Conflict as conflict:
        return render(request, "editor/saving_review.html", _review(draft, conflict.rivals))
    if draft.path != path:
        return go_to(request, _address_of(draft), notice)
    return changed(draft, **{"editor:saved": {}, "done": {"notice": notice}})


@requires(InProject.DEVELOPER)
@require_POST
def take_in(request: SignedInRequest, draft_id: int) -> HttpResponse:
    draft, asked = draft_of(request, draft_id), validated(Save(request.POST))
    with room_to_wait():
        saving.take_in(draft, asked["version"], branch=asked["branch"], ask=partial(confirm, request))
    review = _review(draft, [], "Your draft now has their change too.")
    return changed(draft, render(request, "editor/saving_review.html", review))


@requires(InProject.DEVELOPER)
@require_POST
def discard(request: SignedInRequest, draft_id: int) -> HttpResponse:
    draft, version = draft_of(request, draft_id), version_in(request)
    if opening.unsaved_drafts(request.user).filter(pk=draft.pk).exists():
        confirm(request, f"Discard your unsaved changes of {draft}? This cannot be undone.")
    opening.discard(draft, version)
    return go_to(request, reverse("project", args=[draft.project_id]), f"Discarded your draft of {draft}")


def _address_of(draft: Draft) -> str:
    return reverse("editor", args=[draft.project_id, draft.path])


def _form_for(draft: Draft) -> Save:
    project = draft.project
    trunk = project.commits.filter(hash=project.commit).values_list("branch", flat=True).first()
    form = Save(initial={"path": draft.path, "branch": draft.branch or trunk}, auto_id="save-%s")
    form.fields["message"].widget.attrs["placeholder"] = saving.usual_message(draft)
    return form


def _review(draft: Draft, rivals: list[saving.Rival], note: str = "") -> dict[str, Any]:
    files = reversed(saving.changed_files(draft, draft.branch))
    return {
        "draft": draft,
        "note": note,
        "comparisons": [compare(each, each.base_on(draft.branch), bytes(each.content)) for each in files],
        "rivals": [(each, compare(each.draft, each.ancestor, each.content)) for each in rivals],
    }
