"""An admin's pages of users."""

from django import forms
from django.contrib.auth.models import Group, User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from jobs.access import users
from jobs.access.grants import role_in_all_projects
from jobs.access.groups import all_groups
from jobs.access.guards import SignedInRequest, requires
from jobs.models import Role
from jobs.pages.grants import grants_context
from jobs.pages.groups import NewGroupForm
from jobs.pages.replies import go_to, validated
from jobs.pages.widgets import password_field, role_field, version_field


class NewUserForm(forms.Form):
    username = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))
    password = password_field("Password")
    role = role_field()


class UserForm(forms.Form):
    role = role_field()
    password = password_field("New password", required=False, help_text="Empty keeps the present one.")
    is_active = forms.BooleanField(label="May sign in and use tokens", required=False)
    version = version_field()


@requires(Role.ADMIN)
def user_list(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        person = users.add_user(**validated(NewUserForm(request.POST)), by=request.user)
        # One with no role yet is given some on their own page.
        onward = reverse("users") if role_in_all_projects(person) else reverse("user", args=[person.pk])
        return go_to(request, onward, f"Added {person}")
    context = {
        "people": [(person, _roles_in_words(person)) for person in users.all_users()],
        "groups": [(group, _roles_in_words(group)) for group in all_groups()],
        "form": NewUserForm(initial={"role": Role.VIEWER}),
        "group_form": NewGroupForm(auto_id="group-%s"),
    }
    return render(request, "users/list.html", context)


@requires(Role.ADMIN)
def edit_user(request: SignedInRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(users.all_users(), pk=user_id)
    if request.method == "POST":
        users.change_user(person, **validated(UserForm(request.POST)), by=request.user, session=request.session)
        return go_to(request, reverse("users"), f"Saved {person}")
    initial = {
        "role": role_in_all_projects(person),
        "is_active": person.is_active,
        "version": users.user_values(person).version,
    }
    form = UserForm(initial=initial)
    if hasattr(person, "identity"):
        del form.fields["password"]
    context = {"person": person, "form": form, **grants_context(request.rights, person)}
    return render(request, "users/edit.html", context)


@requires(Role.ADMIN)
@require_POST
def delete_user(request: SignedInRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(users.all_users(), pk=user_id)
    users.remove_user(person, by=request.user)
    return go_to(request, reverse("users"), f"Deleted {person}")


def _roles_in_words(holder: User | Group) -> str:
    role, single = role_in_all_projects(holder), sum(bool(grant.project_id) for grant in holder.grants.all())
    groups = len(holder.groups.all()) if isinstance(holder, User) else 0
    counted = [f"{count} {noun}{pluralize(count)}" for noun, count in (("project", single), ("group", groups)) if count]
    return " · ".join([role.label, *counted] if role else counted) or "None"
