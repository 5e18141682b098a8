"""Turns a specification into a run that is ready to start. Unlike the specification, this loads Polars."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

from engine.definitions.node import parse_xml
from engine.definitions.parsing import Definition, parse_definition
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.secrets import secrets_in
from engine.engines.remote.results import read_result
from engine.errors import DefinitionError, HopError
from engine.locations import LocalLocation
from engine.runtime.context import RunContext
from engine.runtime.execution import Execution
from engine.runtime.launch import create_execution, user_call
from engine.runtime.log import LogLevel
from engine.runtime.log_file import logging_to
from jobs import limits
from jobs.process.specification import Specification, open_project
from jobs.process.typed import admitted_values


def make_context(specification: Specification) -> RunContext:
    return RunContext(open_project(specification), LogLevel(specification.log_level))


def make_execution(specification: Specification, context: RunContext) -> Execution:
    definition = _definition(specification, context)
    admitted = admitted_values(specification, definition, context)
    parameters, variables = (
        {name: admitted.get(name, text) for name, text in given.items()}
        for given in (specification.parameters, specification.run_variables)
    )
    call = user_call(definition, context, parameters, specification.run_configuration)
    call.variables = {**variables, **call.variables}
    call.start_action = specification.start_action
    if specification.previous_result:
        call.previous = read_result(parse_xml(specification.previous_result, "The previous result"), context.project)
    if specification.trial and isinstance(definition, PipelineDefinition):
        from jobs.process.drafts import preview_run, test_run  # which other jobs have no need to load

        return (preview_run if specification.draft == "preview" else test_run)(specification, definition, context, call)
    return create_execution(definition, context, call)


def open_log_file(specification: Specification, execution: Execution) -> None:
    """The file that a client has asked the log to be copied to, if any."""
    if wanted := specification.log_file:
        file = execution.context.project.locate(execution.variables.resolve(wanted["name"]))
        stack = ExitStack()
        stack.enter_context(
            logging_to(file, execution.log, append=wanted["append"], create_folder=wanted["create_folder"])
        )
        execution.finishers.append(lambda _: stack.close())


def _definition(specification: Specification, context: RunContext) -> Definition:
    if specification.definition:
        # A draft stands where its file will, and finds its neighbours from there.
        uri = LocalLocation(specification.home / specification.file).uri if specification.draft else ""
        return parse_definition(specification.definition, uri)
    if not specification.archive:
        return context.load(LocalLocation(specification.home / specification.file))
    assert specification.scratch
    try:
        with zipfile.ZipFile(io.BytesIO(specification.archive)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > limits.UNPACKED_BYTES:
                raise DefinitionError(f"The export unpacks to more than {limits.UNPACKED_BYTES // 2**20} MB")
            if specification.file not in archive.namelist():
                raise DefinitionError(f"The export has no entry '{specification.file}'")
            archive.extractall(specification.scratch)
            return context.load(LocalLocation(archive.extract(specification.file, specification.scratch)))
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise DefinitionError(f"The export cannot be read: {error}") from None


def secrets_of(specification: Specification, context: RunContext) -> Iterator[str]:
    """The passwords to mask that are known before anything runs."""
    variables = context.variables.copy()
    variables.update(specification.run_variables | specification.parameters)
    supplied = (secret for connection in specification.connections.values() for secret in connection.secrets())
    declared = [{"secret": value} for value in (*specification.secrets.values(), *supplied)]
    return secrets_in(
        [variables, declared, specification.hop_environment, specification.metadata, _connections_of(context)],
        variables,
    )


def _connections_of(context: RunContext) -> list[dict[str, Any]]:
    found = []
    for name in context.metadata.names("rdbms"):
        with suppress(HopError):  # It fails the job only if the job uses it.
            found.append(context.metadata.require("rdbms", name))
    return found
