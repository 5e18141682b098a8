"""Tells a worker to look at the queue now. Workers also look each second, so a lost message only costs time."""

import logging
import threading
import time

from celery import current_app
from kombu.exceptions import OperationalError

logger = logging.getLogger(__name__)

# In a worker, this is what the message sets.
queue_changed = threading.Event()

# After a failure, launches do not wait for the broker again for this long.
_REST_SECONDS = 5
_failed_at = -float("inf")


def wake_a_worker() -> None:
    global _failed_at
    if time.monotonic() - _failed_at < _REST_SECONDS:
        return
    try:
        current_app.send_task("jobs.tasks.look_at_queue", expires=10)
    except (OperationalError, OSError) as error:
        _failed_at = time.monotonic()
        logger.warning("The broker cannot be reached, so jobs may start a second late: %s", error)
