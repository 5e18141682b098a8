"""A step's form. It is applied as an edit, like any other."""

from django.http import HttpResponse, JsonResponse
from django.views.decorators.http import require_POST, require_safe

from engine.definitions.options import SOURCE, STEP, TARGET
from engine.definitions.parsing import parse_definition
from jobs.access.guards import SignedInRequest, requires
from jobs.access.roles import InProject
from jobs.drafts.details import DraftDetails
from jobs.drafts.suggestions import offers_for, rows_for
from jobs.pages.editor.drafts import draft_of, refusing
from jobs.queue.endings import room_to_wait


@requires(InProject.DEVELOPER)
@require_safe
def form(request: SignedInRequest, draft_id: int) -> HttpResponse:
    """It needs no other process, so that it opens at once."""
    from engine.editing.forms import form_of

    draft = draft_of(request, draft_id)
    with refusing():
        definition = parse_definition(bytes(draft.content))
        told = form_of(definition, request.GET.get("step", ""))
    own = told["name"].lower()
    steps = {
        SOURCE: [hop.source for hop in definition.hops if hop.target.lower() == own],
        TARGET: [hop.target for hop in definition.hops if hop.source.lower() == own],
        STEP: [each.name for each in definition.steps if each.name.lower() != own],
    }
    return JsonResponse(told | {"steps": steps})


@requires(InProject.DEVELOPER)
@require_safe
def offers(request: SignedInRequest, draft_id: int) -> HttpResponse:
    """For the pickers."""
    draft, name = draft_of(request, draft_id), request.GET.get("step", "")
    with room_to_wait():
        streams = [stream for each in DraftDetails(draft).steps if each["name"] == name for stream in each["inputs"]]
        return JsonResponse({"streams": streams, "offers": offers_for(draft)})


@requires(InProject.DEVELOPER)
@require_POST
def rows(request: SignedInRequest, draft_id: int) -> HttpResponse:
    """Get fields."""
    draft = draft_of(request, draft_id)
    with room_to_wait():
        return JsonResponse(rows_for(draft, request.GET.get("step", ""), request.GET.get("path", "")))
