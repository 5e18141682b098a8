"""What a caller may see and do in each project. Views get every row of a project from here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import BigIntegerField, Model, Q, QuerySet
from django.db.models.functions import Cast
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from rest_framework.request import Request

from jobs.access.roles import InProject, Need, lack_of, rank
from jobs.errors import Forbidden
from jobs.models import ApiToken, DefinitionFile, Grant, Job, Project, Role, WrittenHome

Row = TypeVar("Row", bound=Model)

# A row belongs to the project of the first of these fields that its model has.
_OWNERS = ("project", "job", "schedule", "backfill")


@dataclass(frozen=True)
class Rights:
    """What belongs to no project, such as a posted definition's job, goes by the role in all projects."""

    everywhere: Role | None = None
    by_project: Mapping[int, Role] = field(default_factory=dict)
    token: ApiToken | None = None
    # What the view has asked for, which `get` holds each row to.
    needed: Role = Role.VIEWER

    @classmethod
    def of(cls, user: User | AnonymousUser) -> "Rights":
        """The highest of the user's roles and their groups', within the token that they signed in with."""
        if not isinstance(user, User):
            return cls()
        grants = Grant.objects.filter(Q(user=user) | Q(group__in=user.groups.all()))
        rights = cls(Role.ADMIN) if user.is_superuser else cls.granted(grants.values_list("project", "role"))
        token = getattr(user, "token_in_use", None)
        return rights._within(token) if token else rights

    @classmethod
    def granted(cls, grants: Iterable[tuple[int | None, str]]) -> "Rights":
        """Each is a project and a role."""
        given = [(project, Role(role)) for project, role in grants]
        roles: dict[Any, Role] = dict(sorted(given, key=lambda grant: rank(grant[1])))
        return cls(roles.pop(None, None), roles)

    def _within(self, token: ApiToken) -> "Rights":
        most = Role(token.role or Role.ADMIN)
        if token.project_id:
            role = self.role_in(token.project_id)
            return Rights(None, {token.project_id: min(role, most, key=rank)} if role else {}, token)
        by_project = {project: min(role, most, key=rank) for project, role in self.by_project.items()}
        return Rights(min(self.everywhere, most, key=rank), by_project, token)

    def role_in(self, project: Project | int | None) -> Role | None:
        """With None, the role in all projects."""
        key = (project.trunk_id or project.pk) if isinstance(project, Project) else project
        return max(self.everywhere, self.by_project.get(key or 0), key=rank)

    def has(self, role: Role, project: Project | int | None = None) -> bool:
        return rank(self.role_in(project)) >= rank(role)

    def meets(self, need: Need) -> bool:
        """In at least one project, or in all, as the need is."""
        return self.project_ids(need.value) != [] if isinstance(need, InProject) else self.has(need)

    def acts_as(self, project: Project | int | None = None) -> dict[str, bool]:
        """For a template, which offers a control with `{% if acts_as.operator %}`."""
        return {role.value: self.has(role, project) for role in Role}

    def acts_somewhere_as(self) -> dict[str, bool]:
        return {need.value.value: self.meets(need) for need in InProject}

    def project_ids(self, role: Role = Role.VIEWER) -> list[int] | None:
        """Those in which the caller has the role. None stands for all projects, and for what has none."""
        return None if self.has(role) else sorted(key for key in self.by_project if self.has(role, key))

    def rows(self, source: type[Row] | QuerySet[Row], role: Role = Role.VIEWER) -> QuerySet[Row]:
        """Those of the projects in which the caller has the role."""
        rows: QuerySet[Any] = source if isinstance(source, QuerySet) else source._default_manager.all()
        ids = self.project_ids(role)
        if ids is None:
            return rows
        if rows.model is Job:
            # Cast, or SQLite would read a project's whole index to find a few. `find_jobs` pages through projects.
            return rows.alias(seen_in=Cast("project", BigIntegerField())).filter(seen_in__in=ids)
        # Only these models have rows that a view reads for a branch.
        if rows.model is Project:
            return rows.filter(Q(pk__in=ids) | Q(trunk__in=ids))
        if rows.model in (DefinitionFile, WrittenHome):
            return rows.filter(Q(project__in=ids) | Q(project__trunk__in=ids))
        return rows.filter(**{"__".join([*_way_to_project(rows.model), "in"]): ids})

    def get(self, source: type[Row] | QuerySet[Row], **lookup: Any) -> Row:
        """A row that the caller cannot see is missing. One in whose project they lack the view's role is forbidden."""
        row = get_object_or_404(self.rows(source), **lookup)
        self.require_for(row)
        return row

    def require_for(self, row: Model) -> None:
        if not self.has(self.needed):
            self.require(self.needed, _project_of(row))

    def require(self, role: Role, project: Project | int | None = None) -> None:
        if not self.has(role, project):
            raise Forbidden(self._lack_of(role, "this project" if project else "all projects"))

    def admitted(self, need: Need) -> "Rights":
        """The guards call this. Without the role in any project, there is no need to look at a row."""
        if not isinstance(need, InProject):
            self.require(need)
            return replace(self, needed=need)
        if not self.meets(need):
            raise Forbidden(self._lack_of(need.value, ""))
        return replace(self, needed=need.value)

    def _lack_of(self, role: Role, where: str) -> str:
        if self.token and self.token.is_limited:
            return f"This needs the {role} role{where and f' in {where}'}, which this token does not have."
        return lack_of(role, where if self.by_project else "")


def rights_of(request: HttpRequest | Request) -> Rights:
    """Looked up once for a request. Away from a request, use `Rights.of(user)`."""
    return getattr(request, "rights", None) or Rights.of(getattr(request, "user", None) or AnonymousUser())


def admit(request: HttpRequest | Request, need: Need) -> None:
    """Raises Forbidden, or else notes the need for the view's lookups."""
    request.rights = Rights.of(request.user).admitted(need)  # type: ignore[union-attr]


def _way_to_project(model: type[Model]) -> list[str]:
    if model is Project:
        return []
    related = {each.name: each.related_model for each in model._meta.fields}
    for name in _OWNERS:
        if isinstance(owner := related.get(name), type):
            return [name, *_way_to_project(owner)]
    raise TypeError(f"A {model.__name__} belongs to no project")


def _project_of(row: Any) -> Project | None:
    for name in _way_to_project(type(row)):
        row = row and getattr(row, name)
    return row
