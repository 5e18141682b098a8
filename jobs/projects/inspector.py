"""Answers questions about a project as a job would see it. jobs.projects.inspection runs it as a process."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from engine.analysis.calls import calls_of
from engine.analysis.files import Checker
from engine.analysis.shared_metadata import read_shared_metadata
from engine.connectors.databases.checks import try_connection
from engine.connectors.databases.settings import METADATA_KEY
from engine.definitions.parsing import Definition, parse_definition
from engine.definitions.run_configuration import RunConfiguration, run_configurations
from engine.engines.remote.configuration import remote_engine
from engine.errors import HopError, describe
from engine.locations import LocalLocation
from engine.masking import Mask
from engine.runtime.context import RunContext
from engine.runtime.plugin_ids import other_engine
from jobs import limits
from jobs.confinement.refusals import refusal_in
from jobs.process.connections import read_connection
from jobs.process.setup import secrets_of
from jobs.process.specification import Specification, open_project
from jobs.projects.descriptions import describe_file, launchable_files
from jobs.projects.environments import environment_files
from jobs.projects.listed_paths import listed_paths
from jobs.projects.obstacles import gather_obstacles
from jobs.projects.step_details import Teller
from jobs.projects.tracer import Tracer

_KINDS = ("pipeline", "workflow")


class Inspector:
    def __init__(self, specification: Specification) -> None:
        self._specification = specification
        self._root = specification.pinned or specification.home
        self._mask = Mask(specification.secrets.values())

    def try_connection(self, name: str) -> dict[str, Any]:
        try:
            return {"version": try_connection(name, self._load().project)}
        except HopError as error:
            refusal = refusal_in(str(error), self._specification.confinement)
            return {"failure": self._shown(f"{error}. {refusal}" if refusal else str(error))}

    def file(self, extent: str) -> dict[str, Any]:
        """Of the specification's `definition`: its "settings", "everything", or that "checked" or "with databases"."""
        specification = self._specification
        try:
            context = self._load()
        except (HopError, OSError) as error:
            return {
                "failure": f"The project's secrets are not known until this is mended: {self._shown(describe(error))}"
            }
        try:
            uri = LocalLocation(specification.home / specification.file).uri if specification.file else ""
            definition = parse_definition(specification.definition, uri)
            teller = Teller(definition, context, self._mask)
        except HopError as error:
            return {"failure": self._shown(str(error))}
        if extent == "settings":
            return teller.settings()
        verdict = self._verdict(self._checker(context), specification.file, definition) if extent == "checked" else {}
        return teller.everything(asks_databases=extent == "with databases") | verdict

    def offers(self) -> dict[str, Any]:
        """For the pickers of a step's form. Nothing but names."""
        found = {}
        with suppress(HopError, OSError):
            found = listed_paths(dict.fromkeys([self._root, self._specification.home]))
            context = self._load()
            found |= {key: context.metadata.names(key) for key in context.metadata.keys()}  # noqa: SIM118
            found["variable"] = sorted(
                context.variables, key=lambda name: (name.startswith("HOP_") or "." in name, name)
            )
        return found

    def rows(self, step: str, path: str) -> dict[str, Any]:
        """Get fields, for a step of the specification's `definition`."""
        from engine.editing.form_rows import suggested_rows

        specification = self._specification
        try:
            uri = LocalLocation(specification.home / specification.file).uri
            return suggested_rows(parse_definition(specification.definition, uri), self._load(), step, path)
        except (HopError, OSError) as error:
            refusal = refusal_in(describe(error), specification.confinement)
            return {"failure": self._shown(f"{describe(error)}. {refusal}" if refusal else describe(error))}

    def check(self) -> dict[str, Any]:
        """The fields of a Report."""
        files = [describe_file(self._root, path) for path in launchable_files(self._root)]
        report: dict[str, Any] = {"files": files, "environment_files": sorted(environment_files(self._root))}
        try:
            context = self._load()
            for kind in _KINDS:
                read_shared_metadata(context.metadata, kind)
        except (HopError, OSError) as error:
            others = [self._shown(describe(error))]
            report["failure"] = others[0]
            for file in files:
                file["problems"] = others
        else:
            others = self._check_files(context, report)
        return report | {"obstacles": [asdict(each) for each in gather_obstacles(files, others, self._root)]}

    def lineage(self) -> dict[str, Any]:
        """What jobs.lineage.storing takes."""
        # Nobody waits for it, and jobs may want the cores.
        os.nice(10)
        try:
            tracer = Tracer(self._load(), self._specification.home, self._mask, self._shown)
            return tracer.trace(launchable_files(self._root))
        except (HopError, OSError) as error:
            return {"failure": self._shown(describe(error))}

    def _check_files(self, context: RunContext, report: dict[str, Any]) -> list[str]:
        """Fills in the report, and returns what it found in no one file."""
        specification, files = self._specification, report["files"]
        checker = self._checker(context)
        for file in files:
            file |= self._verdict(checker, file["path"])
        report["calls"] = [call for file in files for call in self._calls(context, file["path"])]
        names = context.metadata.names(METADATA_KEY)
        own = (name for name in names if name not in specification.connections)
        report["connections"] = {name: asdict(read_connection(context.metadata, name)) for name in own}
        parameters = {each["name"] for file in files for each in file.get("parameters", ())}
        report["run_configurations"] = {
            kind: [
                self._describe(each, kind, context, parameters) for each in run_configurations(context.metadata, kind)
            ]
            for kind in _KINDS
        }
        others = [*context.project.warnings, *(text for name in names for text in checker.check_connection(name))]
        defaults = (each[0]["problem"] for each in report["run_configurations"].values())
        return [*map(self._shown, others), *filter(None, defaults)]

    def _describe(
        self, configuration: RunConfiguration, kind: str, context: RunContext, parameters: set[str]
    ) -> dict[str, Any]:
        """The fields of a CheckedConfiguration."""
        facts: dict[str, Any] = {"name": configuration.name, "problem": ""}
        facts["is_built_in"] = configuration.name not in context.metadata.names(f"{kind}-run-configuration")
        variables = context.variables.copy()
        try:
            configuration.apply_to(variables)
            facts["is_remote"] = bool(other_engine(configuration))
            if facts["is_remote"]:
                server = remote_engine(configuration, kind, context.metadata, variables).server
                if not variables.unset_in(server):
                    context.metadata.require("server", variables.resolve(server))
            facts["has_settings"] = bool(
                configuration.variables or facts["is_remote"] or configuration.local.transactional
            )
        except HopError as error:
            facts["problem"] = self._shown(str(error))
        return facts | {"values": {name: self._shown(variables[name]) for name in parameters if variables.get(name)}}

    def _load(self) -> RunContext:
        context = RunContext(open_project(self._specification), only_checks=True)
        self._mask.add(secrets_of(self._specification, context))
        return context

    def _checker(self, context: RunContext) -> Checker:
        supplied = self._specification.variables | self._specification.secrets
        return Checker(context.project, unfilled=[name for name, value in supplied.items() if not value.strip()])

    def _verdict(self, checker: Checker, path: str, unsaved: Definition | None = None) -> dict[str, list[str]]:
        try:
            verdict = checker.check(LocalLocation(self._specification.home / path), unsaved)
        except Exception as error:  # One odd file must not keep a commit out of service.
            return {"warnings": [self._shown(f"It could not be checked: {describe(error)}")]}
        return {kind: [self._shown(text) for text in texts] for kind, texts in asdict(verdict).items()}

    def _calls(self, context: RunContext, path: str) -> Iterator[dict[str, str]]:
        """The fields of each FileCall."""
        home = self._specification.home
        with suppress(Exception):  # The verdict says what is wrong with the file.
            for step, called in dict.fromkeys(calls_of(context.load(LocalLocation(home / path)), context)):
                name = self._shown(str(called).removeprefix(f"{home}/"))[: limits.DATASET_NAME_CHARACTERS]
                yield {"caller": path, "step": self._shown(step), "called": name}

    def _shown(self, text: str) -> str:
        for folder in (self._root, self._specification.home):
            text = text.replace(f"{folder}/", "${PROJECT_HOME}/")
        return self._mask(text).replace("\0", "").encode(errors="replace").decode()


def main(specification: Specification, question: str, arguments: list[str]) -> None:
    # A driver may print, which must not get into the answer.
    with os.fdopen(os.dup(1), "w") as answer:
        os.dup2(2, 1)
        ask: Callable[..., dict[str, Any]] = getattr(Inspector(specification), question)
        json.dump(ask(*arguments), answer)
    os._exit(0)
