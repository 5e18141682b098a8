"""The worker. Jobs take no place in Celery's pool, which has only wake-ups and internal tasks to run."""

import logging
import signal
import threading
import time

from django.conf import settings

from hopcontrol.celery import app
from jobs.worker.dispatcher import Dispatcher

logger = logging.getLogger(__name__)

# An internal task takes one thread at most, and there are fewer tasks than this.
_THREADS = 16


def run() -> int:
    """SIGTERM drains; SIGINT stops the running jobs at once."""
    dispatcher = Dispatcher()
    signal.signal(signal.SIGTERM, lambda *_: dispatcher.drain(settings.DRAIN_SECONDS))
    signal.signal(signal.SIGINT, lambda *_: dispatcher.drain(0))
    threading.Thread(target=_consume, name="celery", daemon=True).start()
    dispatcher.run()
    return 0


def _consume() -> None:
    while True:
        app.WorkController(
            pool_cls="threads",
            concurrency=_THREADS,
            queues=["jobs", "internal"],
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
        logger.error("Celery's consumer has stopped, and is started again")
        time.sleep(1)
