"""Adds, changes and removes groups. A group's members have its roles."""

from collections.abc import Iterable

from django.contrib.auth.models import Group, User
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.access.grants import role_in_all_projects, set_role_in_all_projects
from jobs.access.intents import once
from jobs.errors import Refused, WrongState


def all_groups() -> QuerySet[Group]:
    return Group.objects.prefetch_related("grants", "user_set").order_by("name")


def members_of(group: Group) -> list[str]:
    return sorted(user.username for user in group.user_set.all())


def group_values(group: Group) -> Values:
    members = dict.fromkeys(members_of(group), True)
    return Values({"name": group.name, "role": role_in_all_projects(group), "members": members})


def add_group(name: str, role: str | None = None, members: Iterable[str] = (), *, by: User, key: str = "") -> Group:
    def make() -> Group:
        group = Group()
        _rename(group, name)
        set_role_in_all_projects(group, role)
        group.user_set.set(_users(members))
        record(by, "group.create", group, group_values(group).changes_since(Values({"name": name})))
        return group

    return once(Group, make, by=by, key=key, asked=["group", name, role, members])


@transaction.atomic
def change_group(
    group: Group,
    *,
    by: User,
    version: str = "",
    name: str = "",
    role: str | None = "",
    members: Iterable[str] | None = None,
) -> Group:
    """Changes what is given. A role of None takes away the one in all projects."""
    group = _locked(group)
    before = group_values(group)
    before.refuse_if_stale(version)
    if name:
        _rename(group, name)
    if role != "":
        set_role_in_all_projects(group, role)
    if members is not None:
        group.user_set.set(_users(members))
    if changes := group_values(group).changes_since(before):
        record(by, "group.change", group, changes)
    return group


@transaction.atomic
def remove_group(group: Group, *, by: User) -> None:
    group = _locked(group)
    record(by, "group.delete", group)
    group.delete()


def _rename(group: Group, name: str) -> None:
    if not name.isprintable():
        raise Refused("A name cannot hold a control character", field="name")
    group.name = name
    try:
        with transaction.atomic():
            group.save()
    except IntegrityError:
        raise Refused(f"There is already a group '{name}'", field="name") from None


def _users(names: Iterable[str]) -> list[User]:
    found = User.objects.in_bulk(wanted := set(names), field_name="username")
    if unknown := wanted - found.keys():
        raise Refused(f"There is no user '{min(unknown)}'", field="members")
    return list(found.values())


def _locked(group: Group) -> Group:
    if current := Group.objects.select_for_update().filter(pk=group.pk).first():
        return current
    raise WrongState(f"The group '{group}' has been deleted")
