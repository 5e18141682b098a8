"""The engine's view of the project that a specification describes."""

from engine.definitions.hop_config import HopConfig
from engine.definitions.project import Project, load_project, project_at
from jobs.homes.source import CommitSource
from jobs.process.connections import add_connection
from jobs.process.specification import Specification


def open_project(specification: Specification) -> Project:
    given = specification.variables | specification.secrets
    entry = project_at(specification.home, specification.project_name)
    parents = specification.parents
    sources = tuple(CommitSource(each.home, each.pinned) for each in parents)
    project = load_project(
        entry,
        config=HopConfig(projects=[entry, *(project_at(each.home, each.name) for each in parents)]),
        environment_files=specification.environment_files,
        system_properties=given,
        source=CommitSource(specification.home, specification.pinned, parents=sources),
    )
    project.variables.update(given)
    project.path_prefixes = specification.path_prefixes
    for name, connection in specification.connections.items():
        add_connection(project.metadata, name, connection)
    for export in specification.metadata:
        project.metadata.add_export(export)
    return project
