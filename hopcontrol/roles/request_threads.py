"""The threads that answer requests, in place of Waitress's own pool, which starts all of its threads at once."""

import itertools
import logging
import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connection
from waitress.channel import HTTPChannel

logger = logging.getLogger(__name__)

# Opening SQLite costs more than most requests, so the first threads keep it open. Those of a rush do not.
_KEEPING_CONNECTIONS = 12


class RequestThreads:
    def __init__(self, most: int) -> None:
        self._numbers = itertools.count()
        self._own = threading.local()
        self._pool = ThreadPoolExecutor(most, "request", initializer=self._number_thread)

    def add_task(self, channel: HTTPChannel) -> None:
        self._pool.submit(self._serve, channel)

    def _number_thread(self) -> None:
        self._own.number = next(self._numbers)

    def _serve(self, channel: HTTPChannel) -> None:
        try:
            channel.service()
        except Exception:
            logger.exception("A request could not be answered")
        if self._own.number >= _KEEPING_CONNECTIONS:
            connection.close()
