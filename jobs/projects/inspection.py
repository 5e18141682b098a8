"""Asks the inspector. In a process of its own it has a job's folder and environment, and can hang or crash."""

import json
import os
import pickle
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from engine.masking import Mask
from jobs import limits
from jobs.database import release_connection
from jobs.errors import Refused
from jobs.models import Inspection, Project, ProjectSettings
from jobs.process.connections import Connection
from jobs.process.specification import Specification
from jobs.projects.git import scratch_folder
from jobs.projects.job_environment import job_environment
from jobs.projects.programs import run_program
from jobs.projects.specifying import specify_project

_PROGRAM = """
import sys
sys.path[:] = sys.argv[1:]
from jobs.process.settling import settle_for_question
asked = settle_for_question()
from jobs.projects.{} import main
main(*asked)
"""


@dataclass
class Report:
    # The fields of each DefinitionFile.
    files: list[dict[str, Any]]
    environment_files: list[str] = field(default_factory=list)
    # Why no job could start at all. The run configurations and the connections are then not known.
    failure: str = ""
    # The fields of each FileCall.
    calls: list[dict[str, str]] = field(default_factory=list)
    obstacles: list[dict[str, Any]] = field(default_factory=list)
    run_configurations: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    connections: dict[str, dict[str, str]] = field(default_factory=dict)


def inspect(specification: Specification) -> Report:
    return Report(**ask(specification, "check", [], "Checking the files", limits.CHECK_SECONDS))


def trace(specification: Specification) -> dict[str, Any]:
    return ask(specification, "lineage", [], "Working out the lineage", limits.TRACING_SECONDS)


def stored_connection(project: Project, name: str) -> Connection:
    """The one that jobs use under this name: that of the settings, or else the project's own."""
    return Connection(**(Inspection.of(project).connections | ProjectSettings.of(project).connections).get(name, {}))


def try_connection(project: Project, name: str, unsaved: Connection | None = None) -> str:
    """The version of the database's server. Raises Refused with the cause."""
    specification = specify_project(project)
    if unsaved:
        specification.connections[name] = unsaved.unmasked(stored_connection(project, name))
    doing = f"Connecting to '{name}'"
    answer = ask(specification, "try_connection", [name], doing, limits.CONNECTION_TEST_SECONDS)
    if "failure" in answer:
        raise Refused(answer["failure"])
    return answer["version"]


def ask(
    specification: Specification,
    question: str,
    arguments: list[str],
    doing: str,
    seconds: float,
    program: str = "inspector",
) -> Any:
    if not specification.home.is_dir():
        raise Refused(f"The folder {specification.home} is not on this machine")
    release_connection()
    try:
        with TemporaryDirectory(dir=scratch_folder(), ignore_cleanup_errors=True) as scratch:
            done = run_program(
                [sys.executable, "-c", _PROGRAM.format(program), *map(os.path.abspath, sys.path)],
                # Not the home, from where Python might import a module before it is confined.
                folder=Path("/"),
                environment=job_environment(),
                seconds=seconds,
                given=pickle.dumps((specification.with_scratch(Path(scratch)), question, arguments)),
            )
    except subprocess.TimeoutExpired:
        raise Refused(f"{doing} took more than {seconds:g} s") from None
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Refused(f"{doing} broke down: {Mask(specification.secrets.values())(last_line) or done.returncode}")
    return json.loads(done.stdout)
