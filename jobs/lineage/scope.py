"""Whose lineage a user may see. Every lookup takes its rows from a Scope."""

from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from jobs.access.rights import Rights
from jobs.errors import Refused
from jobs.models import Inspection, Project, Tracing

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class State:
    project: Project
    # Whether the files or the settings have changed since the lineage was worked out, if it ever was.
    is_behind: bool
    failure: str
    gaps: list[dict[str, str]]


@dataclass(frozen=True)
class Scope:
    projects: list[Project]

    @classmethod
    def of(cls, rights: Rights) -> "Scope":
        return cls(list(rights.rows(Project)))

    def only(self, project: Project | None) -> "Scope":
        if project and project not in self.projects:
            raise Refused(f"There is no project '{project.pk}'", field="project")
        return Scope([project]) if project else self

    def rows(self, model: type[M]) -> QuerySet[M]:
        return model._default_manager.filter(project__in=self.projects)

    def states(self) -> list[State]:
        checked = dict(self.rows(Inspection).values_list("project", "fingerprint"))
        traced: dict[int, Any] = self.rows(Tracing).defer("digests").in_bulk()
        return [_state(project, traced.get(project.pk), checked.get(project.pk)) for project in self.projects]


def _state(project: Project, tracing: Tracing | None, fingerprint: str | None) -> State:
    if tracing is None:
        return State(project, bool(project.commit or project.folder), "", [])
    gaps = [{"file": file, "cause": cause} for file, cause in tracing.gaps]
    return State(project, tracing.fingerprint != fingerprint, tracing.failure, gaps)
