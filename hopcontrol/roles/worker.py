"""The worker. Jobs take no place in Celery's pool, which has only wake-ups and internal tasks to run."""

import logging
import signal
import threading
import time

from celery.worker.consumer import Consumer
from django.conf import settings
from kombu import Connection

from hopcontrol.celery import app
from hopcontrol.roles.signals import Signals
from jobs.schedules.file_watching import watch_for_files
from jobs.worker.dispatcher import Dispatcher

logger = logging.getLogger(__name__)

# An internal task takes one thread at most, and there are fewer tasks than this.
_THREADS = 16


class _EagerConsumer(Consumer):
    def ensure_connected(self, conn: Connection) -> Connection:
        """Celery would wait up to 30 s between attempts, and every internal task would be that late."""

        def complain(error: Exception, _: float) -> None:
            logger.warning("The broker cannot be reached: %s", error)

        return conn.ensure_connection(complain, interval_start=1, interval_step=1, interval_max=1)


def run() -> int:
    """SIGTERM drains; SIGINT stops the running jobs at once."""
    signals, dispatcher = Signals([signal.SIGINT, signal.SIGTERM]), Dispatcher()
    threading.Thread(target=_drain_on, args=(signals, dispatcher), name="signals", daemon=True).start()
    threading.Thread(target=_consume, name="celery", daemon=True).start()
    threading.Thread(target=watch_for_files, name="files", daemon=True).start()
    dispatcher.run()
    return 0


def _drain_on(signals: Signals, dispatcher: Dispatcher) -> None:
    while True:
        dispatcher.drain(settings.DRAIN_SECONDS if signals.wait() == signal.SIGTERM else 0)


def _consume() -> None:
    while True:
        app.WorkController(
            consumer_cls=_EagerConsumer,
            pool_cls="threads",
            concurrency=_THREADS,
            queues=["jobs", "internal"],
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
        logger.error("Celery's consumer has stopped, and is started again")
        time.sleep(1)
