"""Roles in one project: the card that lists them, on the page of a user, a group or a project."""

from typing import Any

from django import forms
from django.contrib.auth.models import Group, User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from jobs.access import grants
from jobs.access.guards import SignedInRequest, requires
from jobs.access.intents import key_of
from jobs.access.rights import Rights
from jobs.access.roles import InProject
from jobs.errors import Refused
from jobs.models import Grant, Project, Role
from jobs.pages.replies import go_to, validated
from jobs.pages.widgets import project_field, version_field


class NewGrantForm(forms.Form):
    kind = forms.ChoiceField(label="Give to", choices=[("user", "A user"), ("group", "A group")])
    name = forms.CharField(max_length=150, widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "off"}))
    project = project_field()
    role = forms.ChoiceField(choices=Role.choices)

    def __init__(self, data: Any = None, *, rights: Rights, **given: object) -> None:
        """What is given is known from the page, and not asked for."""
        super().__init__(data, initial=given, auto_id="grant-%s")
        self.fields["project"].queryset = rights.rows(Project, Role.ADMIN)  # type: ignore[attr-defined]
        for name in given:
            self.fields[name].widget = forms.HiddenInput()


class GrantForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    version = version_field()


def grants_context(rights: Rights, subject: User | Group | Project) -> dict[str, Any]:
    kind = subject._meta.model_name or ""
    listed = grants.grants_managed_by(rights).filter(**{kind: subject})
    given = {"project": subject.pk} if isinstance(subject, Project) else {"kind": kind, "name": str(subject)}
    return {
        "grants": [(grant, grants.grant_values(grant).version) for grant in listed],
        "grant_form": NewGrantForm(rights=rights, **given),
        "roles": Role.choices,
    }


@requires(InProject.ADMIN)
@require_safe
def project_access(request: SignedInRequest, project_id: int) -> HttpResponse:
    project = request.rights.get(Project, pk=project_id)
    return render(request, "projects/access.html", {"project": project, **grants_context(request.rights, project)})


@requires(InProject.ADMIN)
@require_POST
def add_grant(request: SignedInRequest) -> HttpResponse:
    asked = validated(NewGrantForm(request.POST, rights=request.rights))
    holder = {asked["kind"]: asked["name"]}
    try:
        grant = grants.add_grant(asked["project"], asked["role"], **holder, by=request.user, key=key_of(request))
    except Refused as refusal:
        refusal.field = refusal.field and "name"
        raise
    return _back(request, grant, f"{grant.holder} has the {grant.role} role in {grant.project}")


@requires(InProject.ADMIN)
@require_POST
def change_grant(request: SignedInRequest, grant_id: int) -> HttpResponse:
    grant = grants.change_grant(_grant(request, grant_id), **validated(GrantForm(request.POST)), by=request.user)
    return _back(request, grant, f"{grant.holder} has the {grant.role} role in {grant.project}")


@requires(InProject.ADMIN)
@require_POST
def remove_grant(request: SignedInRequest, grant_id: int) -> HttpResponse:
    grant = _grant(request, grant_id)
    grants.remove_grant(grant, by=request.user, version=request.POST.get("version", ""))
    return _back(request, grant, f"Took the {grant.role} role in {grant.project} away")


def _grant(request: SignedInRequest, grant_id: int) -> Grant:
    return get_object_or_404(grants.grants_managed_by(request.rights), pk=grant_id)


def _back(request: SignedInRequest, grant: Grant, notice: str) -> HttpResponse:
    """To the page that asked."""
    if "project" in request.GET:
        address = reverse("project-access", args=[grant.project_id])
    else:
        address = reverse("user" if grant.user_id else "group", args=[grant.user_id or grant.group_id])
    return go_to(request, address, notice)
