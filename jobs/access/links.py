"""What one project may use of another. A link gives nobody more than they have.

A user names only what they see. No user stands behind a project's files, so those go by all who have a role in it.
"""

from collections import defaultdict

from django.contrib.auth.models import User
from django.db.models import Q

from jobs.access.managed import Author, ConfigurationFile
from jobs.access.rights import Rights
from jobs.access.roles import rank
from jobs.models import Grant, Project, Role


def rights_of_author(by: Author | str) -> Rights:
    """A name stands for a command that is run on the server."""
    if isinstance(by, ConfigurationFile):
        return common_rights(by.project)
    return Rights.of(by) if isinstance(by, User) else Rights(Role.ADMIN)


def common_rights(project: Project) -> Rights:
    """In each project, the least role that any of this one's people has there."""
    people = _people_of(project)
    if not people:
        return Rights(Role.ADMIN)

    def least(key: int | None) -> Role | None:
        return min((each.role_in(key) for each in people), key=rank)

    named = {key for each in people for key in each.by_project}
    return Rights(least(None), {key: role for key in named if (role := least(key))})


def may_inherit(project: Project, parent: Project) -> bool:
    """Its jobs get the parent's files and passwords, so to see the parent is not enough."""
    return all(
        each.has(min(each.role_in(project) or Role.VIEWER, Role.DEVELOPER, key=rank), parent)
        for each in _people_of(project)
    )


def _people_of(project: Project) -> list[Rights]:
    """The users and groups with a role in it. A role in all projects is the same in any other, so it limits no link.

    A group counts by its own roles, as a sign-in can add a member at any time.
    """
    own = Grant.objects.filter(project=project.main).exclude(user__is_superuser=True)
    users, groups = own.values("user"), own.values("group")
    holders = {"user": Q(user__in=users), "group__user": Q(group__user__in=users), "group": Q(group__in=groups)}
    roles: dict[tuple[bool, int], list[tuple[int | None, str]]] = defaultdict(list)
    for way, held in holders.items():
        for holder, its_project, role in Grant.objects.filter(held).values_list(way, "project", "role"):
            roles[way == "group", holder].append((its_project, role))
    return [Rights.granted(each) for each in roles.values()]
