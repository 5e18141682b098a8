"""Turns a specification into a run that is ready to start."""

import io
import zipfile

from engine.definitions.parsing import Definition, parse_definition
from engine.definitions.project import load_project, project_at
from engine.errors import DefinitionError
from engine.locations import LocalLocation
from engine.runtime.context import RunContext
from engine.runtime.execution import Execution
from engine.runtime.launch import create_execution, user_call
from engine.runtime.log import LogLevel
from jobs import limits
from jobs.process.specification import Specification
from jobs.projects.connections import add_connection
from jobs.projects.source import CommitSource


def make_context(specification: Specification) -> RunContext:
    given = specification.variables | specification.secrets
    project = load_project(
        project_at(specification.home, specification.project_name),
        environment_files=specification.environment_files,
        system_properties=given,
        source=CommitSource(specification.home, specification.pinned),
    )
    project.variables.update(given)
    project.path_prefixes = specification.path_prefixes
    for name, connection in specification.connections.items():
        add_connection(project.metadata, name, connection)
    for export in specification.metadata:
        project.metadata.add_export(export)
    return RunContext(project, LogLevel(specification.log_level))


def make_execution(specification: Specification, context: RunContext) -> Execution:
    definition = _definition(specification, context)
    call = user_call(definition, context, specification.parameters, specification.run_configuration)
    call.variables = {**specification.run_variables, **call.variables}
    call.start_action = specification.start_action
    return create_execution(definition, context, call)


def _definition(specification: Specification, context: RunContext) -> Definition:
    if specification.definition:
        return parse_definition(specification.definition)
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
    except zipfile.BadZipFile as error:
        raise DefinitionError(f"The export cannot be read: {error}") from None
