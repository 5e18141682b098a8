"""Finds the passwords that a run can get hold of, so that they can be masked."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from engine.definitions.secrets import secrets_in
from engine.errors import HopError
from engine.runtime.context import RunContext
from jobs.process.specification import Specification


def secrets_of(specification: Specification, context: RunContext) -> Iterator[str]:
    """Those that are known before anything runs."""
    variables = context.variables.copy()
    variables.update(specification.run_variables | specification.parameters)
    supplied = (secret for connection in specification.connections.values() for secret in connection.secrets())
    declared = [{"secret": value} for value in (*specification.secrets.values(), *supplied)]
    return secrets_in([variables, declared, specification.metadata, _connections_of(context)], variables)


def _connections_of(context: RunContext) -> list[dict[str, Any]]:
    found = []
    for name in context.metadata.names("rdbms"):
        with suppress(HopError):  # It fails the job only if the job uses it.
            found.append(context.metadata.require("rdbms", name))
    return found
