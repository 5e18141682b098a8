"""The page of lineage: a search, and the graph of what was found."""

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_safe

from jobs.access.guards import SignedInRequest, requires
from jobs.access.rights import Rights
from jobs.access.roles import InProject
from jobs.errors import Refused
from jobs.lineage.datasets import lineage_of_dataset
from jobs.lineage.drawing import draw
from jobs.lineage.scope import Scope
from jobs.lineage.search import search
from jobs.models import Project
from jobs.pages.replies import validated


class LineageQuery(forms.Form):
    text = forms.CharField(required=False, max_length=1000)
    project = forms.ModelChoiceField(Project.objects.none(), required=False)
    dataset = forms.CharField(required=False, strip=False)
    column = forms.CharField(required=False, strip=False)

    def __init__(self, data: QueryDict, rights: Rights) -> None:
        super().__init__(data)
        self.fields["project"].queryset = rights.rows(Project)  # type: ignore[attr-defined]


@requires(InProject.VIEWER)
@require_safe
def lineage(request: SignedInRequest) -> HttpResponse:
    asked = validated(LineageQuery(request.GET, request.rights))
    everything = Scope.of(request.rights)
    scope = everything.only(asked["project"])
    shown = asked | {"projects": {each.pk: each for each in everything.projects}, "states": scope.states()}
    if not asked["dataset"]:
        return render(request, "lineage/search.html", shown | {"matches": search(scope, asked["text"])})
    if not asked["project"]:
        raise Refused("The address names a dataset, but not its project")
    found = lineage_of_dataset(scope, asked["project"], asked["dataset"], asked["column"])
    return render(request, "lineage/dataset.html", shown | {"found": found, "drawing": draw(found)})
