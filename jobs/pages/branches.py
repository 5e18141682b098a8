"""Fetches a developer's branch, to offer its files under Launch a job."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from jobs.access.guards import SignedInRequest, requires
from jobs.models import Project, Role
from jobs.pages.file_list import file_list_context
from jobs.pages.replies import validated
from jobs.projects.addresses import read_branch
from jobs.queue.branches import newest_source


class BranchForm(forms.Form):
    project = forms.ModelChoiceField(Project.objects.exclude(repository=None), empty_label=None, label="Of the project")
    branch = forms.CharField(widget=forms.TextInput({"spellcheck": "false", "autocapitalize": "off"}))


@requires(Role.DEVELOPER)
@require_POST
def branch_files(request: SignedInRequest) -> HttpResponse:
    asked = validated(BranchForm(request.POST))
    branch = newest_source(asked["project"], read_branch(asked["branch"]), by=request.user)
    context = {"branch": branch, "subject": branch.commits.values_list("subject", flat=True).get(hash=branch.commit)}
    return render(request, "launch/card.html", context | file_list_context(project=branch.pk))
