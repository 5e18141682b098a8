"""Finds a project's parent, and that one's, among the service's projects."""

from collections.abc import Iterator
from itertools import takewhile

from engine.definitions.project import parent_named_in
from engine.definitions.source import DefinitionSource
from engine.errors import HopError
from engine.locations import LocalLocation
from jobs.access.links import may_inherit
from jobs.models import Commit, Project, ProjectSettings
from jobs.projects.commits import check_out, find_commit
from jobs.projects.job_environment import supplied_variables


def parents_of(
    project: Project, commit: Commit | None, settings: ProjectSettings
) -> Iterator[tuple[Project, Commit | None]]:
    """Each with its commit in service. The chain ends at one that is missing, closed to it, or not on this machine."""
    return takewhile(lambda each: each[1] or each[0].home.is_dir(), named_parents(project, commit, settings))


def named_parents(
    project: Project, commit: Commit | None, settings: ProjectSettings
) -> Iterator[tuple[Project, Commit | None]]:
    """The same, with a served folder that this machine lacks."""
    variables = supplied_variables(settings)
    heir, seen = project, {project.main.pk}
    while name := variables.resolve(_parent_name(project, commit)).lower():
        parent = next((each for each in Project.objects.all() if each.name.lower() == name), None)
        if not parent or parent.pk in seen or not (parent.commit or parent.folder) or not may_inherit(heir, parent):
            return
        seen.add(parent.pk)
        project, commit = parent, find_commit(parent, parent.commit) if parent.commit else None
        yield project, commit


def _parent_name(project: Project, commit: Commit | None) -> str:
    try:
        return parent_named_in(LocalLocation(check_out(commit) if commit else project.home), DefinitionSource())
    except HopError:
        return ""  # Whoever loads the project reports it.
