"""What the web server and beat do on the side, since it cannot be left to a worker that may be gone."""

import logging
import threading
import time
from collections.abc import Callable

from django.utils import timezone

from jobs.database import OUTAGE, drop_connections, release_connection
from jobs.watch.looking import LOOK_SECONDS, look, send_unless_a_worker_does

logger = logging.getLogger(__name__)


def keep_watch() -> None:
    # On two threads, so that a receiver which hangs delays no look.
    repeat("watch", LOOK_SECONDS, lambda: look(timezone.now()))
    repeat("sender", LOOK_SECONDS, lambda: send_unless_a_worker_does(timezone.now()))


def repeat(name: str, seconds: float, chore: Callable[[], None]) -> None:
    """On a thread of its own, for as long as the process lives."""

    def run() -> None:
        while True:
            time.sleep(seconds)
            try:
                chore()
                release_connection()
            except OUTAGE:
                drop_connections()
            except Exception:
                logger.exception("The %s failed", name)

    threading.Thread(target=run, name=name, daemon=True).start()
