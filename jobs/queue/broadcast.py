"""Sends a number to every process that listens, at once and with no promise that it arrives."""

import errno
import os
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from django.conf import settings

Listener = Callable[[int], None]


class PipeBroadcast:
    """For one machine: each listener has a named pipe in a folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def send(self, number: int) -> None:
        for path in self._folder.glob("*.pipe"):
            try:
                with open(os.open(path, os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0) as pipe:
                    pipe.write(b"%d\n" % number)
            except OSError as error:
                if error.errno == errno.ENXIO:  # Its listener is gone.
                    path.unlink(missing_ok=True)

    def listen(self, listener: Listener) -> None:
        self._folder.mkdir(exist_ok=True)
        draft = self._folder / uuid.uuid4().hex
        os.mkfifo(draft)
        # Open for writing too, it never reads as ended. It gets its name only now, or a sender would clear it away.
        descriptor = os.open(draft, os.O_RDWR)
        draft.rename(draft.with_suffix(".pipe"))

        def relay() -> None:
            with open(descriptor, "rb") as pipe:
                for line in pipe:
                    listener(int(line))

        threading.Thread(target=relay, name="broadcast", daemon=True).start()


class RedisBroadcast:
    _CHANNEL = "hopcontrol.endings"

    def __init__(self) -> None:
        import redis

        self._redis = redis.Redis.from_url(
            settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=1, retry=None, **settings.REDIS_TLS
        )
        self._failure = redis.RedisError

    def send(self, number: int) -> None:
        with suppress(self._failure):
            self._redis.publish(self._CHANNEL, number)

    def listen(self, listener: Listener) -> None:
        threading.Thread(target=self._relay, args=(listener,), name="broadcast", daemon=True).start()

    def _relay(self, listener: Listener) -> None:
        while True:
            with suppress(self._failure), self._redis.pubsub(ignore_subscribe_messages=True) as subscription:
                subscription.subscribe(self._CHANNEL)
                while True:
                    if message := subscription.get_message(timeout=60):
                        listener(int(message["data"]))
            time.sleep(1)


@cache
def broadcast() -> PipeBroadcast | RedisBroadcast:
    return RedisBroadcast() if settings.REDIS_URL else PipeBroadcast(settings.DATA_DIR / "listeners")
