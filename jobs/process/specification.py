"""Everything that a job's process is told. jobs.worker.briefing fills it in."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from jobs.process.connections import Connection


class Parent(NamedTuple):
    name: str
    home: Path
    pinned: Path | None


@dataclass
class Specification:
    # ${PROJECT_HOME}, and the working folder.
    home: Path
    project_name: str = ""
    # Where definitions and metadata are read from in place of the home, such as the checkout of a commit.
    pinned: Path | None = None
    # Its parent project, that one's, and so on.
    parents: list[Parent] = field(default_factory=list)
    environment_files: list[str] = field(default_factory=list)
    # Both are set over the project's own variables. The values of the second never reach a log.
    variables: dict[str, str] = field(default_factory=dict, repr=False)
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    # By name. They win over the project's own.
    connections: dict[str, Connection] = field(default_factory=dict, repr=False)
    # Exports in Hop's format, {"rdbms": [object, ...]}. They win over the project's metadata, the last over all.
    metadata: list[dict[str, Any]] = field(default_factory=list, repr=False)
    path_prefixes: list[tuple[str, str]] = field(default_factory=list)

    # What runs: the XML in `definition`, else the entry `file` of the zip in `archive`, else `file` in the home.
    file: str = ""
    definition: bytes = field(default=b"", repr=False)
    archive: bytes = field(default=b"", repr=False)

    parameters: dict[str, str] = field(default_factory=dict, repr=False)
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

    # Lines to start the log with.
    notes: list[str] = field(default_factory=list)
    # A folder that the job may create for itself, and that is removed after it.
    scratch: Path | None = None

    def pinned_homes(self) -> list[tuple[Path, Path]]:
        """Each home of a git project that the job uses, with its checkout."""
        homes = [(self.home, self.pinned), *((parent.home, parent.pinned) for parent in self.parents)]
        return [(home, pinned) for home, pinned in homes if pinned]
