"""The searchable lists of pipelines and workflows: to launch, and on a project's page."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.access.rights import Rights
from jobs.access.roles import InProject
from jobs.models import DefinitionFile, Inspection, Project
from jobs.pages.replies import validated

_LISTED = 60
_ON_A_PAGE = 20


class FileSearch(forms.Form):
    search = forms.CharField(required=False, max_length=200)
    project = forms.IntegerField(required=False, min_value=1, max_value=2**62)


@requires(InProject.VIEWER)
@require_safe
def file_list(request: SignedInRequest) -> HttpResponse:
    return render(request, "launch/files.html", file_list_context(request.rights, **validated(FileSearch(request.GET))))


@requires(InProject.VIEWER)
@require_safe
def project_files(request: SignedInRequest, project_id: int) -> HttpResponse:
    project = request.rights.get(Project, pk=project_id)
    return render(request, "projects/files.html", project_files_context(project, request.GET))


def project_files_context(project: Project, query: QueryDict) -> dict[str, Any]:
    asked = validated(FileSearch(query))
    files = _matching(project.files.all(), asked["search"])
    return {
        "project": project,
        "checked": bool(Inspection.of(project).fingerprint),
        "file_page": Paginator(files.exclude(problems=[]) if "blocked" in query else files, _ON_A_PAGE).get_page(
            query.get("page")
        ),
    }


def _matching(files: QuerySet[DefinitionFile], search: str) -> QuerySet[DefinitionFile]:
    for word in search.split():
        files = files.filter(Q(path__icontains=word) | Q(name__icontains=word) | Q(description__icontains=word))
    return files.defer("parameters")


def file_list_context(rights: Rights, search: str = "", project: int | None = None) -> dict[str, Any]:
    files = _matching(rights.rows(DefinitionFile).select_related("project"), search)
    files = files.filter(project=project) if project else files.filter(project__trunk=None)
    found = list(files[: _LISTED + 1])
    return {
        "files": found[:_LISTED],
        "more_files": len(found) > _LISTED,
        "search": search,
    }
