"""Requests that the service turns down. Their text is shown to the user as it is."""

from typing import TYPE_CHECKING

# A job's process imports this module, and has no Django.
if TYPE_CHECKING:
    from django.core.exceptions import ValidationError


class Refused(Exception):
    """Bad input. `field` names the part of the request that is wrong, where one is."""

    status = 400

    def __init__(self, message: str, *, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class Forbidden(Refused):
    """The user's role does not allow it."""

    status = 403


class Missing(Refused):
    """What the address names is not there."""

    status = 404


class WrongState(Refused):
    """The state of the job or the project does not allow it."""

    status = 409


class Overloaded(Refused):
    """A limit is reached; the same request may work later."""

    status = 429


def refusal_of(error: "ValidationError") -> Refused:
    """For the first field of a model that is wrong."""
    field, messages = next(iter(error.message_dict.items()))
    return Refused(messages[0], field=field)
