"""The engine's threads. Each works under the settings, such as the time zone, of the run that starts it."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context

from engine.values import settings

# For annotations.
Thread = threading.Thread

_resting: set[Thread] = set()


def start_thread(work: Callable[..., object], *arguments: object, name: str | None = None) -> threading.Thread:
    """It does not keep the process from ending."""
    thread = threading.Thread(target=copy_context().run, args=(work, *arguments), name=name, daemon=True)
    thread.start()
    return thread


@contextmanager
def resting() -> Iterator[None]:
    """Around a wait in which this thread has nothing done, so that a pause can tell when it has taken hold."""
    _resting.add(thread := threading.current_thread())
    try:
        yield
    finally:
        _resting.discard(thread)


def is_at_work(thread: threading.Thread) -> bool:
    return thread.is_alive() and thread not in _resting


def second_thread() -> ThreadPoolExecutor:
    """For work beside a transform's own. Shut it down when that ends."""
    return ThreadPoolExecutor(1, initializer=settings.in_force().adopt)
