"""An admin's pages of groups."""

from django import forms
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from jobs.access import groups
from jobs.access.grants import role_in_all_projects
from jobs.access.guards import SignedInRequest, requires
from jobs.access.intents import key_of
from jobs.models import Role
from jobs.pages.grants import grants_context
from jobs.pages.replies import go_to, validated
from jobs.pages.widgets import role_field, version_field


def _usernames() -> list[tuple[str, str]]:
    return list(User.objects.order_by("username").values_list("username", "username"))


class NewGroupForm(forms.Form):
    name = forms.CharField(label="Group's name", max_length=150, widget=forms.TextInput({"autocomplete": "off"}))


class GroupForm(NewGroupForm):
    role = role_field()
    members = forms.MultipleChoiceField(choices=_usernames, required=False, widget=forms.CheckboxSelectMultiple)
    version = version_field()


@requires(Role.ADMIN)
@require_POST
def add_group(request: SignedInRequest) -> HttpResponse:
    group = groups.add_group(**validated(NewGroupForm(request.POST)), by=request.user, key=key_of(request))
    return go_to(request, reverse("group", args=[group.pk]), f"Added {group}")


@requires(Role.ADMIN)
def edit_group(request: SignedInRequest, group_id: int) -> HttpResponse:
    group = get_object_or_404(groups.all_groups(), pk=group_id)
    if request.method == "POST":
        group = groups.change_group(group, **validated(GroupForm(request.POST)), by=request.user)
        return go_to(request, reverse("users"), f"Saved {group}")
    shown = {"name": group.name, "role": role_in_all_projects(group), "members": groups.members_of(group)}
    context = {"group": group, "form": GroupForm(initial=shown | {"version": groups.group_values(group).version})}
    return render(request, "users/group.html", context | grants_context(request.rights, group))


@requires(Role.ADMIN)
@require_POST
def delete_group(request: SignedInRequest, group_id: int) -> HttpResponse:
    group = get_object_or_404(groups.all_groups(), pk=group_id)
    groups.remove_group(group, by=request.user)
    return go_to(request, reverse("users"), f"Deleted {group}")
