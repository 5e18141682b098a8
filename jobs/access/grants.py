"""Gives a user or a group a role in one project, and takes it away."""

from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import QuerySet

from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.access.intents import once
from jobs.access.rights import Rights
from jobs.errors import Refused, WrongState
from jobs.models import Grant, Project, Role


def grants_managed_by(rights: Rights) -> QuerySet[Grant]:
    """A role in all projects is not among them: it is changed with its user or group."""
    grants = rights.rows(Grant, Role.ADMIN).exclude(project=None).select_related("user", "group", "project")
    return grants.order_by("project__name", "id")


def grant_values(grant: Grant) -> Values:
    return Values.of(grant, ["role"])


def add_grant(project: Project, role: str, *, by: User, key: str = "", user: str = "", group: str = "") -> Grant:
    """Takes the name of a user or of a group. Giving the same role again changes nothing."""

    def make() -> Grant:
        grant, is_new = Grant.objects.get_or_create(project=project, **_holder(user, group), defaults={"role": role})
        if is_new:
            record(by, "grant.create", project, f"{grant.holder}: {role}")
        elif grant.role != role:
            raise WrongState(f"{grant.holder} already has the {grant.role} role in '{project}'. Change that one")
        return grant

    return once(Grant, make, by=by, key=key, asked=["grant", project, role, user, group])


@transaction.atomic
def change_grant(grant: Grant, role: str, *, by: User, version: str = "") -> Grant:
    grant = _locked(grant, version)
    if role != grant.role:
        record(by, "grant.change", grant.project, f"{grant.holder}: {grant.role} → {role}")
        grant.role = role
        grant.save(update_fields=["role"])
        _refuse_to_step_down(by, grant)
    return grant


@transaction.atomic
def remove_grant(grant: Grant, *, by: User, version: str = "") -> None:
    grant = _locked(grant, version)
    record(by, "grant.delete", grant.project, f"{grant.holder}: {grant.role}")
    grant.delete()
    _refuse_to_step_down(by, grant)


def role_in_all_projects(holder: User | Group) -> Role | None:
    """A user's own, without those of their groups."""
    if isinstance(holder, User) and holder.is_superuser:
        return Role.ADMIN
    return next((Role(grant.role) for grant in holder.grants.all() if grant.project_id is None), None)


def set_role_in_all_projects(holder: User | Group, role: str | None) -> None:
    """In the transaction that changes the user or the group, and records it."""
    if isinstance(holder, User):
        holder.is_superuser = role == Role.ADMIN
        holder.save(update_fields=["is_superuser"])
    holder.grants.filter(project=None).delete()
    if role:
        holder.grants.create(role=role)


def _refuse_to_step_down(by: User, grant: Grant) -> None:
    """A project's files go by its people. Without its own team among them, they could name another team's project."""
    projects = Project.objects.select_for_update(no_key=True).filter(pk=grant.project_id or 0)
    if not Rights.of(by).has(Role.ADMIN, projects.first()):
        raise WrongState("You cannot take away your own admin role. Ask another admin")


def _holder(user: str, group: str) -> dict[str, User | Group]:
    if bool(user) == bool(group):
        raise Refused("Name either a user or a group")
    found = User.objects.filter(username=user).first() if user else Group.objects.filter(name=group).first()
    kind = "user" if user else "group"
    if found is None:
        raise Refused(f"There is no {kind} '{user or group}'. An admin of the service can add one", field=kind)
    return {kind: found}


def _locked(grant: Grant, version: str) -> Grant:
    current = Grant.objects.select_for_update().filter(pk=grant.pk).first()
    if current is None:
        raise WrongState("That role has been taken away")
    grant_values(current).refuse_if_stale(version)
    return current
