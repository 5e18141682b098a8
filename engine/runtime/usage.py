"""Lets an observer of a run learn what its steps really read and write. It puts a listener in `shared[Usage]`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol

from engine.locations.access import accesses_told_to
from engine.runtime.participant import Participant


class Usage(Protocol):
    """It is called on the step's own thread, perhaps for every row."""

    def opened(self, step: Participant[Any], name: str, writes: bool) -> None:
        """A file or a URL, by its real name."""

    def rested(self, step: Participant[Any]) -> None:
        """It has done a part of its work, such as opening or closing, or all of it."""

    def ran(self, step: Participant[Any], dialect: Any, sql: str) -> None:
        """A statement that the database did not refuse."""

    def scripted(self, step: Participant[Any], sql: str, changed: int | None) -> None:
        """A statement of a user's script, with the rows that it changed if that can be told."""


def usage_of(step: Participant[Any]) -> Usage | None:
    return step.execution.shared.get(Usage)


@contextmanager
def at_work(step: Participant[Any]) -> Iterator[None]:
    """The files that are opened meanwhile count as this step's."""
    usage = usage_of(step)
    try:
        with accesses_told_to(partial(usage.opened, step) if usage else None):
            yield
    finally:
        if usage:
            usage.rested(step)
