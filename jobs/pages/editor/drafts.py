"""What all of the editor's views share: finding the draft, changing it, and telling the page."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.http import HttpResponse

from engine.errors import HopError
from jobs.access.guards import SignedInRequest
from jobs.drafts.editing import change, refuse_if_stale
from jobs.drafts.opening import unsaved_drafts
from jobs.drafts.renaming import follow_rename
from jobs.errors import Refused
from jobs.models import Draft
from jobs.pages.replies import validated


class Versioned(forms.Form):
    version = forms.IntegerField()


def draft_of(request: SignedInRequest, draft_id: int) -> Draft:
    """The caller's own, while they have the view's role in its project."""
    drafts = Draft.objects.filter(user=request.user, saved_with=None).select_related("project")
    return request.rights.get(drafts, pk=draft_id)


def version_in(request: SignedInRequest) -> int:
    return validated(Versioned(request.POST))["version"]


@contextmanager
def refusing() -> Iterator[None]:
    """Shows the engine's complaint to the user."""
    try:
        yield
    except HopError as error:
        raise Refused(str(error)) from None


def rewrite(request: SignedInRequest, draft: Draft, edited: Callable[[bytes], bytes]) -> None:
    """Changes the draft at the posted `version`."""
    version = version_in(request)
    refuse_if_stale(draft, version)
    with refusing():
        content = edited(before := bytes(draft.content))
    change(draft, version, content)
    follow_rename(draft, before)


def state_of(draft: Draft) -> dict[str, Any]:
    """The detail of the page's event `editor:changed`."""
    sorts = set(draft.states.values_list("is_undone", flat=True))
    return {
        "version": draft.version,
        "can_undo": False in sorts,
        "can_redo": True in sorts,
        "branch": draft.branch,
        "is_unsaved": unsaved_drafts(draft.user).filter(pk=draft.pk).exists(),
    }


def changed(draft: Draft, response: HttpResponse | None = None, /, **events: object) -> HttpResponse:
    """Has htmx fire `editor:changed`, and any further events."""
    response = response or HttpResponse(status=204)
    response["HX-Trigger"] = json.dumps({"editor:changed": state_of(draft), **events})
    return response
