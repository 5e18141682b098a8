"""Tells whoever listens on this thread, and on those that it starts, of each file or URL that is read or written."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Takes the name, and whether it is written.
Listener = Callable[[str, bool], None]

_listener: ContextVar[Listener | None] = ContextVar("access", default=None)


def note_access(name: str, *, writes: bool) -> None:
    if listener := _listener.get():
        listener(name, writes)


@contextmanager
def accesses_told_to(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
