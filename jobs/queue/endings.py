"""Lets a web request wait for a job's end, holding no database connection meanwhile."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from jobs import limits
from jobs.database import OUTAGE, drop_connections, release_connection
from jobs.errors import Overloaded
from jobs.models import Job
from jobs.queue.broadcast import broadcast
from jobs.queue.shared_look import SharedLook

# An announcement can be lost, so a waiter also looks for itself this often.
_LOOK_SECONDS = 2.0

_room = threading.BoundedSemaphore(limits.WAITING_REQUESTS)
_lock = threading.Lock()
_waiters: dict[threading.Event, int] = {}
_listening = False


def announce_end(job_id: int) -> None:
    broadcast().send(job_id)


@contextmanager
def room_to_wait() -> Iterator[None]:
    """Keeps waiting requests from taking all of the web server's threads. Enter it before launching the job."""
    if not _room.acquire(blocking=False):
        raise Overloaded(f"{limits.WAITING_REQUESTS} requests are already waiting for jobs")
    try:
        yield
    finally:
        _room.release()


def _as_stored(numbers: list[int]) -> list[Job | None]:
    return list(map(Job.objects.in_bulk(numbers).get, numbers))


_stored = SharedLook(_as_stored)


def await_end(job: Job, deadline: float = math.inf) -> Job:
    """The job once it has ended, or as it is at that `time.monotonic()`. Raises Job.DoesNotExist if it is deleted."""
    with _watching(job.pk) as announced:
        while True:
            announced.clear()
            try:
                if not (stored := _stored.ask(job.pk)):
                    raise Job.DoesNotExist
                job = stored
            except OUTAGE:
                drop_connections()  # The job outlasts an outage, and so does the wait for it.
            remaining = deadline - time.monotonic()
            if not job.is_active or remaining <= 0:
                return job
            release_connection()
            announced.wait(min(remaining, _LOOK_SECONDS))


@contextmanager
def _watching(job_id: int) -> Iterator[threading.Event]:
    global _listening
    announced = threading.Event()
    with _lock:
        _waiters[announced] = job_id
        if not _listening:
            broadcast().listen(_wake_waiters)
            _listening = True
    try:
        yield announced
    finally:
        with _lock:
            del _waiters[announced]


def _wake_waiters(ended: int) -> None:
    with _lock:
        for announced, job_id in _waiters.items():
            if job_id == ended:
                announced.set()
