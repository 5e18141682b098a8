"""Answers questions about a project as a job would see it. jobs.projects.inspection runs it as a process."""

import json
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

from engine.checking.files import Checker
from engine.databases.checks import obstacle, try_connection
from engine.databases.settings import METADATA_KEY
from engine.definitions.project import Project
from engine.definitions.run_configuration import run_configurations
from engine.errors import HopError, describe
from engine.locations import LocalLocation
from engine.masking import Mask
from engine.runtime.context import RunContext
from jobs.process.secrets import secrets_of
from jobs.process.setup import make_context
from jobs.process.specification import Specification
from jobs.projects.connections import read_connection, unset_variables
from jobs.projects.descriptions import describe_file, launchable_files
from jobs.projects.environments import environment_files


class Inspector:
    def __init__(self, specification: Specification) -> None:
        self._specification = specification
        self._root = specification.pinned or specification.home
        self._mask = Mask(specification.secrets.values())

    def try_connection(self, name: str) -> dict[str, Any]:
        try:
            return {"version": try_connection(name, self._load().project)}
        except HopError as error:
            return {"failure": self._shown(str(error))}

    def check(self) -> dict[str, Any]:
        """A `failure` says why no job could start at all."""
        files = [describe_file(self._root, path) for path in launchable_files(self._root)]
        report: dict[str, Any] = {"files": files, "environment_files": sorted(environment_files(self._root))}
        try:
            context = self._load()
        except HopError as error:
            failure = self._shown(str(error))
            for file in files:
                file["problems"] = [failure]
            return report | {"failure": failure, "problems": [failure]}
        checker = Checker(context.project)
        for file in files:
            file |= self._verdict(checker, file["path"])
        return report | self._check_metadata(context)

    def _load(self) -> RunContext:
        context = make_context(self._specification)
        self._mask.add(secrets_of(self._specification, context))
        return context

    def _verdict(self, checker: Checker, path: str) -> dict[str, list[str]]:
        try:
            verdict = checker.check(LocalLocation(self._specification.home / path))
        except Exception as error:  # One odd file must not keep a commit out of service.
            return {"warnings": [self._shown(f"It could not be checked: {describe(error)}")]}
        return {kind: [self._shown(text) for text in texts] for kind, texts in asdict(verdict).items()}

    def _check_metadata(self, context: RunContext) -> dict[str, Any]:
        project, names = context.project, context.metadata.names(METADATA_KEY)
        problems = [*project.warnings, *(text for name in names for text in _connection_problems(project, name))]
        configurations = {}
        for kind in ("pipeline", "workflow"):
            try:
                configurations[kind] = [each.name for each in run_configurations(context.metadata, kind)]
            except HopError as error:
                problems.append(str(error))
        own = (name for name in names if name not in self._specification.connections)
        return {
            "problems": [self._shown(problem) for problem in problems],
            "run_configurations": configurations,
            "connections": {name: asdict(read_connection(context.metadata, name)) for name in own},
        }

    def _shown(self, text: str) -> str:
        for folder in (self._root, self._specification.home):
            text = text.replace(f"{folder}/", "${PROJECT_HOME}/")
        return self._mask(text).replace("\0", "").encode(errors="replace").decode()


def _connection_problems(project: Project, name: str) -> Iterator[str]:
    if found := obstacle(name, project, project.variables):
        yield found
    # All of them at once, and those of the login too.
    for variable in unset_variables(project.metadata, name, project.variables):
        yield f"Database connection '{name}' names {variable}, which is not set"


def main() -> None:
    specification, question, arguments = pickle.load(sys.stdin.buffer)
    # A driver may print, which must not get into the answer.
    with os.fdopen(os.dup(1), "w") as answer:
        os.dup2(2, 1)
        ask: Callable[..., dict[str, Any]] = getattr(Inspector(specification), question)
        json.dump(ask(*arguments), answer)
    os._exit(0)
