"""Everything that a job's process is told. jobs.projects.specifying fills it in."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from engine.definitions.hop_config import HopConfig
from engine.definitions.project import Project, load_project, project_at
from jobs.confinement.rules import Confinement
from jobs.homes.source import CommitSource
from jobs.process.connections import Connection, add_connection


class Parent(NamedTuple):
    name: str
    home: Path
    pinned: Path | None
    data_digest: str


@dataclass
class EarlierWork:
    """A job's checkpoint as it starts. It is empty unless the job continues another."""

    job: int
    origin: int | None
    pages: list[bytes] = field(repr=False)
    secrets: list[str] = field(repr=False)


@dataclass
class Specification:
    # ${PROJECT_HOME}, and the working folder.
    home: Path
    project_name: str = ""
    # Where definitions and metadata are read from in place of the home, such as the checkout of a commit.
    pinned: Path | None = None
    # Of that commit's other files. Programs of commits that agree in it can share the home.
    data_digest: str = ""
    # Its parent project, that one's, and so on.
    parents: list[Parent] = field(default_factory=list)
    environment_files: list[str] = field(default_factory=list)
    # Both are set over the project's own variables. The values of the second never reach a log.
    variables: dict[str, str] = field(default_factory=dict, repr=False)
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    # The worker's HOP_* variables, and the names of the secrets that are left out of them.
    hop_environment: dict[str, str] = field(default_factory=dict, repr=False)
    withheld_secrets: list[str] = field(default_factory=list)
    # By name. They win over the project's own.
    connections: dict[str, Connection] = field(default_factory=dict, repr=False)
    # Exports in Hop's format, {"rdbms": [object, ...]}. They win over the project's metadata, the last over all.
    metadata: list[dict[str, Any]] = field(default_factory=list, repr=False)
    path_prefixes: list[tuple[str, str]] = field(default_factory=list)
    confinement: Confinement = field(default_factory=Confinement)

    # What runs: the XML in `definition`, else the entry `file` of the zip in `archive`, else `file` in the home.
    file: str = ""
    definition: bytes = field(default=b"", repr=False)
    archive: bytes = field(default=b"", repr=False)

    parameters: dict[str, str] = field(default_factory=dict, repr=False)
    # The parameters and run variables that no developer has set.
    typed_parameters: list[str] = field(default_factory=list)
    # Set over the run configuration's variables.
    run_variables: dict[str, str] = field(default_factory=dict, repr=False)
    run_configuration: str = ""
    start_action: str = ""
    log_level: str = "Basic"

    # For a client of /hop. jobs.models.Submission describes them.
    previous_result: bytes = field(default=b"", repr=False)
    log_file: dict[str, Any] = field(default_factory=dict)
    answer: dict[str, str] = field(default_factory=dict)
    watched_variables: list[str] = field(default_factory=list)
    keeps_result: bool = False

    # Of a job from the editor. jobs.models.Job and Submission describe them.
    draft: str = ""
    trial: dict[str, Any] = field(default_factory=dict, repr=False)

    # Set if it is to keep a checkpoint.
    earlier_work: EarlierWork | None = None
    # Lines to start the log with.
    notes: list[str] = field(default_factory=list)
    # A folder that no other job can read, and that is removed after it.
    scratch: Path | None = None

    def with_scratch(self, folder: Path) -> "Specification":
        return replace(self, scratch=folder, confinement=self.confinement.opening(folder))

    def lack_in(self, text: str) -> str:
        """What to say if the text names a secret of the worker's that the project neither gets nor has itself."""
        lacking = (name for name in self.withheld_secrets if name not in self.variables | self.secrets)
        name = next((name for name in lacking if re.search(rf"(?<![\w.]){re.escape(name)}(?!\w)", text)), "")
        return name and (
            f"The worker has the secret {name}, which this project does not get. "
            "An admin can list it in the project's Confinement, among the worker's secrets"
        )

    def pinned_homes(self) -> list[tuple[Path, Path, str]]:
        """Each home of a git project that the job uses, with its checkout and its data digest."""
        projects: list[Specification | Parent] = [self, *self.parents]
        return [(each.home, each.pinned, each.data_digest) for each in projects if each.pinned]


def open_project(specification: Specification) -> Project:
    """The engine's view of the project that it describes."""
    given = specification.variables | specification.secrets
    entry = project_at(specification.home, specification.project_name)
    parents = specification.parents
    sources = tuple(CommitSource(each.home, each.pinned) for each in parents)
    project = load_project(
        entry,
        config=HopConfig(projects=[entry, *(project_at(each.home, each.name) for each in parents)]),
        environment_files=specification.environment_files,
        system_properties=given,
        process_environment=specification.hop_environment,
        source=CommitSource(
            specification.home, specification.pinned, parents=sources, confinement=specification.confinement
        ),
    )
    project.variables.update(given)
    project.secrets = frozenset(specification.secrets)
    project.path_prefixes = specification.path_prefixes
    for name, connection in specification.connections.items():
        add_connection(project.metadata, name, connection)
    for export in specification.metadata:
        project.metadata.add_export(export)
    return project
