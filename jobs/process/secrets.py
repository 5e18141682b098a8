"""Finds the passwords that a run can get hold of, so that they can be masked."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from engine.definitions.passwords import reveal_password
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.runtime.context import RunContext
from jobs.process.masking import SHORTEST_GUESS, names_a_secret
from jobs.process.specification import Specification


def secrets_of(specification: Specification, context: RunContext) -> Iterator[str]:
    """Those that are known before anything runs."""
    variables = context.variables.copy()
    variables.update(specification.run_variables | specification.parameters)
    supplied = (secret for connection in specification.connections.values() for secret in connection.secrets())
    declared = [{"secret": value} for value in (*specification.secrets.values(), *supplied)]
    return secrets_in([variables, declared, specification.metadata, _connections_of(context)], variables)


def secrets_in(values: Mapping[str, Any] | list[Any], variables: Variables) -> Iterator[str]:
    """The values, at any depth, whose names say that they are secret: as they are stored, and in the clear."""
    for name, value in values.items() if isinstance(values, Mapping) else enumerate(values):
        if isinstance(value, Mapping | list):
            yield from secrets_in(value, variables)
        elif isinstance(value, str) and names_a_secret(str(name)):
            with suppress(HopError):
                clear = reveal_password(value, variables)
                if len(clear) >= SHORTEST_GUESS and not clear.startswith("${"):
                    yield from (clear, variables.resolve(value))


def _connections_of(context: RunContext) -> list[dict[str, Any]]:
    found = []
    for name in context.metadata.names("rdbms"):
        with suppress(HopError):  # It fails the job only if the job uses it.
            found.append(context.metadata.require("rdbms", name))
    return found
