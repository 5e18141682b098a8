"""The searchable list of pipelines and workflows to launch."""

from typing import Any

from django import forms
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.models import DefinitionFile, Role
from jobs.pages.replies import validated

_LISTED = 60


class FileSearch(forms.Form):
    search = forms.CharField(required=False, max_length=200)
    project = forms.IntegerField(required=False, min_value=1, max_value=2**62)


@requires(Role.VIEWER)
@require_safe
def file_list(request: SignedInRequest) -> HttpResponse:
    return render(request, "launch/files.html", file_list_context(**validated(FileSearch(request.GET))))


def file_list_context(search: str = "", project: int | None = None) -> dict[str, Any]:
    files = DefinitionFile.objects.select_related("project").defer("parameters")
    if project:
        files = files.filter(project=project)
    for word in search.split():
        files = files.filter(Q(path__icontains=word) | Q(name__icontains=word) | Q(description__icontains=word))
    found = list(files[: _LISTED + 1])
    return {
        "files": found[:_LISTED],
        "more_files": len(found) > _LISTED,
        "search": search,
    }
