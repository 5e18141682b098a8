"""An admin's pages of users."""

from django import forms
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from jobs.access import users
from jobs.access.guards import SignedInRequest, requires
from jobs.access.roles import role_of
from jobs.models import Role
from jobs.pages.replies import go_to, refusal_shown_on
from jobs.pages.widgets import password_field


class NewUserForm(forms.Form):
    username = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))
    password = password_field("Password")
    role = forms.ChoiceField(choices=Role.choices)


class UserForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    password = password_field("New password", required=False, help_text="Empty keeps the present one.")
    is_active = forms.BooleanField(label="May sign in and use tokens", required=False)


@requires(Role.ADMIN)
def user_list(request: SignedInRequest) -> HttpResponse:
    form = NewUserForm(request.POST or None)
    if form.is_valid():
        with refusal_shown_on(form):
            return go_to(request, reverse("users"), f"Added {users.add_user(**form.cleaned_data, by=request.user)}")
    people = [(person, role_of(person)) for person in users.all_users()]
    return render(request, "users/list.html", {"people": people, "form": form})


@requires(Role.ADMIN)
def edit_user(request: SignedInRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(users.all_users(), pk=user_id)
    form = UserForm(request.POST or None, initial={"role": role_of(person), "is_active": person.is_active})
    if form.is_valid():
        with refusal_shown_on(form):
            users.change_user(person, **form.cleaned_data, by=request.user)
            update_session_auth_hash(request, person)
            return go_to(request, reverse("users"), f"Saved {person}")
    return render(request, "users/edit.html", {"person": person, "form": form})


@requires(Role.ADMIN)
@require_POST
def delete_user(request: SignedInRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(users.all_users(), pk=user_id)
    users.remove_user(person, by=request.user)
    return go_to(request, reverse("users"), f"Deleted {person}")
