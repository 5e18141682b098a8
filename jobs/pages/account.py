"""One's own password, and API tokens."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from jobs import limits
from jobs.access import tokens
from jobs.access.credentials import address_of
from jobs.access.guards import SignedInRequest, requires
from jobs.access.rights import Rights
from jobs.access.roles import InProject
from jobs.access.users import change_own_password
from jobs.models import Project, Role
from jobs.pages.replies import go_to, validated
from jobs.pages.widgets import password_field, project_field


class PasswordForm(forms.Form):
    current_password = password_field("Current password", autocomplete="current-password")
    password = password_field("New password")
    repeated = password_field("New password again")

    def clean_repeated(self) -> None:
        if self.cleaned_data["repeated"] != self.cleaned_data.get("password"):
            raise forms.ValidationError("The two differ.")


class TokenForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="What will use it.")
    days = forms.IntegerField(
        label="Days it lasts", required=False, min_value=1, max_value=limits.TOKEN_DAYS, help_text="Empty for no end."
    )
    project = project_field(label="Only in the project", required=False, empty_label="Any of yours")
    role = forms.TypedChoiceField(label="At most the role", required=False, empty_value=None)

    def __init__(self, *args: Any, rights: Rights) -> None:
        super().__init__(*args)
        held = [(role.value, role.label) for role in Role if rights.project_ids(role) != []]
        self.fields["project"].queryset = rights.rows(Project)  # type: ignore[attr-defined]
        self.fields["role"].choices = [("", "Yours"), *held]  # type: ignore[attr-defined]


@requires(InProject.VIEWER)
@require_safe
def account(request: SignedInRequest) -> HttpResponse:
    return _page(request)


@requires(InProject.VIEWER)
@require_POST
def change_password(request: SignedInRequest) -> HttpResponse:
    given = validated(PasswordForm(request.POST))
    change_own_password(
        request.user, given["current_password"], given["password"], address_of(request), request.session
    )
    return go_to(request, reverse("account"), "Your password is changed")


@requires(InProject.VIEWER)
@require_POST
def create_token(request: SignedInRequest) -> HttpResponse:
    _, secret = tokens.issue_token(request.user, **validated(TokenForm(request.POST, rights=request.rights)))
    return _page(request, "account/tokens.html", secret)


@requires(InProject.VIEWER)
@require_POST
def revoke_token(request: SignedInRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(tokens.tokens_managed_by(request.user), pk=token_id)
    tokens.revoke_token(token, by=request.user)
    return go_to(request, reverse("account"), f"Revoked {token.name}")


def _page(request: SignedInRequest, template: str = "account/page.html", secret: str = "") -> HttpResponse:
    rights = request.rights
    projects = rights.rows(Project).filter(pk__in=rights.by_project)
    context = {
        "password_form": PasswordForm(),
        "token_form": TokenForm(rights=rights),
        "tokens": tokens.tokens_managed_by(request.user),
        "secret": secret,
        "roles": [(each, rights.role_in(each)) for each in projects if rights.role_in(each) != rights.everywhere],
    }
    return render(request, template, context)
