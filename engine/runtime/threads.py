"""The engine's threads. Each works under the settings, such as the time zone, of the run that starts it."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from engine.values import settings


def start_thread(work: Callable[..., object], *arguments: object, name: str | None = None) -> threading.Thread:
    """It does not keep the process from ending."""
    thread = threading.Thread(target=copy_context().run, args=(work, *arguments), name=name, daemon=True)
    thread.start()
    return thread


def second_thread() -> ThreadPoolExecutor:
    """For work beside a transform's own. Shut it down when that ends."""
    return ThreadPoolExecutor(1, initializer=settings.in_force().adopt)
