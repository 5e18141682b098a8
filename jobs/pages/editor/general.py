"""The palette, the clipboard, and the forms that do not depend on a step's type."""

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_safe

from engine.definitions.parsing import parse_definition
from engine.definitions.writing import write_definition
from jobs.access.guards import SignedInRequest, requires
from jobs.access.roles import InProject
from jobs.errors import Refused
from jobs.graph.icons import icon_of
from jobs.pages.editor.drafts import changed, draft_of, refusing, rewrite


@requires(InProject.DEVELOPER)
@require_safe
def palette(request: SignedInRequest, draft_id: int) -> HttpResponse:
    from engine.editing import palette

    types = palette(draft_of(request, draft_id).kind)
    return JsonResponse({"types": [each | {"icon": icon_of(each["type"])} for each in types]})


@requires(InProject.DEVELOPER)
@require_http_methods(["GET", "POST"])
def clipboard(request: SignedInRequest, draft_id: int) -> HttpResponse:
    """A POST changes nothing either, but has room for many names."""
    from jobs.drafts.clipboard import copy_text

    draft, asked = draft_of(request, draft_id), request.POST or request.GET
    try:
        notes = [int(note) for note in asked.getlist("notes")]
    except ValueError:
        raise Refused("A note goes by its number") from None
    with refusing():
        text = copy_text(bytes(draft.content), asked.getlist("steps"), notes, request.user)
    return HttpResponse(text, content_type="text/plain; charset=utf-8")


@requires(InProject.DEVELOPER)
@require_http_methods(["GET", "POST"])
def settings(request: SignedInRequest, draft_id: int, subject: str) -> HttpResponse:
    """`step` is the step's name, or the note's number."""
    from jobs.pages.editor.general_forms import FORMS

    draft = draft_of(request, draft_id)
    if subject not in FORMS:
        raise Http404

    def applied(content: bytes) -> bytes:
        definition = parse_definition(content, draft.path)
        FORMS[subject](definition, request.POST.get("about", ""), request.POST).apply()
        return write_definition(definition)

    if request.method == "POST":
        rewrite(request, draft, applied)
        return changed(draft, **{"editor:applied": {}})
    with refusing():
        form = FORMS[subject](parse_definition(bytes(draft.content), draft.path), request.GET.get("step", ""))
    template = "editor/properties.html" if subject == "properties" else "editor/general.html"
    return render(request, template, {"draft": draft, "form": form, "subject": subject})
