"""Finds the passwords among variables and metadata, so that they can be masked."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from engine.definitions.passwords import reveal_password
from engine.definitions.project import Project
from engine.definitions.variables import Variables, names_in
from engine.errors import HopError
from engine.masking import SHORTEST_GUESS, names_a_credential, names_a_secret, secrets_within

# A longer value is a document, such as a request's body. Its secrets are masked only where they stand.
_LONGEST_SETTING = 4000
_ENCODED = ("Encrypted ", "AES2 ", "AES ")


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


def secret_names(project: Project, variables: Mapping[str, str], answers: Iterable[str] = ()) -> set[str]:
    """The variables that hold a secret, or a copy of one. `answers` are those that variable resolvers have given."""
    as_passwords = (name for _, _, document in project.metadata.readable() for name in _used_as_passwords(document))
    named = {*project.secrets, *as_passwords, *filter(names_a_credential, variables)} & variables.keys()
    known = [text for text in (*map(variables.__getitem__, named), *answers) if len(text) >= SHORTEST_GUESS]
    # A folder may well be called as a weak password is.
    others = (name for name in variables if not name.startswith(("PROJECT_HOME", "Internal.")))
    return named | {name for name in others if _holds_a_secret(variables[name], known)}


def _holds_a_secret(text: str, known: list[str]) -> bool:
    is_marked = text.startswith(_ENCODED) or (len(text) <= _LONGEST_SETTING and secrets_within(text))
    return bool(is_marked) or any(secret in text for secret in known)


def _used_as_passwords(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, Mapping):
        for name, member in value.items():
            yield from _used_as_passwords(member, name)
    elif isinstance(value, str) and names_a_credential(key):
        yield from names_in(value)
