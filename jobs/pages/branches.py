"""Fetches a developer's branch, to offer its files under Launch a job."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from jobs.access.guards import SignedInRequest, requires
from jobs.access.rights import Rights
from jobs.access.roles import InProject
from jobs.models import Project, Role
from jobs.pages.file_list import file_list_context
from jobs.pages.replies import validated
from jobs.pages.widgets import project_field
from jobs.projects.addresses import read_branch
from jobs.queue.branches import newest_source


class BranchForm(forms.Form):
    project = project_field(label="Of the project")
    branch = forms.CharField(widget=forms.TextInput({"spellcheck": "false", "autocapitalize": "off"}))

    def __init__(self, *args: Any, rights: Rights, **options: Any) -> None:
        super().__init__(*args, **options)
        projects = rights.rows(Project, Role.DEVELOPER).exclude(repository=None)
        self.fields["project"].queryset = projects  # type: ignore[attr-defined]


@requires(InProject.DEVELOPER)
@require_POST
def branch_files(request: SignedInRequest) -> HttpResponse:
    asked = validated(BranchForm(request.POST, rights=request.rights))
    branch = newest_source(asked["project"], read_branch(asked["branch"]), by=request.user)
    context = {"branch": branch, "subject": branch.commits.values_list("subject", flat=True).get(hash=branch.commit)}
    return render(request, "launch/card.html", context | file_list_context(request.rights, project=branch.pk))
