"""An admin's pages of users."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from jobs.access import users
from jobs.access.guards import SignedInRequest, requires
from jobs.models import Role
from jobs.pages.replies import go_to, validated
from jobs.pages.widgets import password_field, version_field


class NewUserForm(forms.Form):
    username = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))
    password = password_field("Password")
    role = forms.ChoiceField(choices=Role.choices)


class UserForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    password = password_field("New password", required=False, help_text="Empty keeps the present one.")
    is_active = forms.BooleanField(label="May sign in and use tokens", required=False)
    version = version_field()


@requires(Role.ADMIN)
def user_list(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        person = users.add_user(**validated(NewUserForm(request.POST)), by=request.user)
        return go_to(request, reverse("users"), f"Added {person}")
    people = [(person, users.role_of(person)) for person in users.all_users()]
    return render(request, "users/list.html", {"people": people, "form": NewUserForm()})


@requires(Role.ADMIN)
def edit_user(request: SignedInRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(users.all_users(), pk=user_id)
    if request.method == "POST":
        users.change_user(person, **validated(UserForm(request.POST)), by=request.user, session=request.session)
        return go_to(request, reverse("users"), f"Saved {person}")
    initial = {
        "role": users.role_of(person),
        "is_active": person.is_active,
        "version": users.user_values(person).version,
    }
    return render(request, "users/edit.html", {"person": person, "form": UserForm(initial=initial)})


@requires(Role.ADMIN)
@require_POST
def delete_user(request: SignedInRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(users.all_users(), pk=user_id)
    users.remove_user(person, by=request.user)
    return go_to(request, reverse("users"), f"Deleted {person}")
