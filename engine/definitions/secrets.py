"""Finds the passwords among variables and metadata, so that they can be masked."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from engine.definitions.passwords import reveal_password
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.masking import SHORTEST_GUESS, names_a_secret, secrets_within

# A longer value is a document, such as a request's body. Its secrets are masked only where they stand.
_LONGEST_SETTING = 4000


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
        elif isinstance(value, str) and len(value) <= _LONGEST_SETTING:
            yield from (secret for secret in secrets_within(value) if len(secret) >= SHORTEST_GUESS)
