"""Calls that nothing can break off, such as looking a host up, made so that a stop need not wait for them."""

import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from engine.kernels.threads import start_thread
from engine.runtime.execution import Stopped
from engine.runtime.participant import Participant

T = TypeVar("T")


def until_stopped(owner: Participant[Any], call: Callable[[], T], abandon: Callable[[], None] = lambda: None) -> T:
    """Makes the call on another thread. On a stop, `abandon` cuts its connection, and Stopped is raised at once."""
    outcome: Future[T] = Future()
    over = threading.Event()

    def work() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)
        over.set()

    owner.raise_if_stopped()
    forget = owner.execution.on_stop(over.set)
    try:
        start_thread(work, name=owner.name)
        over.wait()
    finally:
        forget()
    if not outcome.done():
        abandon()
        raise Stopped
    return outcome.result()


def cut(connection: socket.socket | None) -> None:
    """Wakes whichever thread waits on it, as closing it would not."""
    if connection:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)
