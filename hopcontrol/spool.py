"""A Celery transport that needs no server: a folder of messages for each queue, on one machine.

kombu's own filesystem transport polls, and can hand a reader a file that is not written yet.
"""

import os
import select
import time
import uuid
from collections import defaultdict, deque
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils import json

# Of several workers, one may swallow the ring that was meant for another.
_POLL_SECONDS = 1.0


class Channel(virtual.Channel):
    @cached_property
    def _listed(self) -> dict[str, deque[Path]]:
        """What each queue held at the last look, so that a backlog is not listed again for every message."""
        return defaultdict(deque)

    def _folder(self, queue: str) -> Path:
        return self.connection.folder / queue

    def _new_queue(self, queue: str, **_: Any) -> None:
        self._folder(queue).mkdir(parents=True, exist_ok=True)

    def _put(self, queue: str, message: dict[str, Any], **_: Any) -> None:
        self._new_queue(queue)
        draft = self._folder(queue) / f"{time.time_ns()}-{uuid.uuid4().hex}"
        try:
            draft.write_text(json.dumps(message))
            draft.rename(draft.with_suffix(".json"))
        except OSError:
            draft.unlink(missing_ok=True)
            raise
        self.connection.ring()

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        listed = self._listed[queue]
        if not listed:
            listed.extend(self._messages(queue))
        while listed:
            path = listed.popleft()
            # Of two readers, only one can delete it. A power cut may have left it empty.
            with suppress(FileNotFoundError, ValueError):
                content = path.read_bytes()
                path.unlink()
                return json.loads(content)
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._messages(queue))

    def _purge(self, queue: str) -> int:
        messages = self._messages(queue)
        for path in messages:
            path.unlink(missing_ok=True)
        return len(messages)

    def _messages(self, queue: str) -> list[Path]:
        return sorted(self._folder(queue).glob("*.json"))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "spool"
    client: Any
    cycle: Any

    @property
    def folder(self) -> Path:
        return Path(self.client.transport_options["folder"])

    @cached_property
    def _bell(self) -> int:
        """A named pipe, opened both ways so that it neither blocks nor reads as ended."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            os.mkfifo(self.folder / "bell")
        return os.open(self.folder / "bell", os.O_RDWR | os.O_NONBLOCK)

    def ring(self) -> None:
        with suppress(BlockingIOError):
            os.write(self._bell, b".")

    def drain_events(self, connection: Any, timeout: float | None = None, **_: Any) -> None:
        """kombu would sleep between looks; this waits for the bell."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while True:
            with suppress(BlockingIOError):
                os.read(self._bell, 2**16)
            with suppress(Empty):
                self.cycle.get(self._deliver)
                return
            remaining = deadline - time.monotonic()
            if remaining <= 0:
                raise TimeoutError
            select.select([self._bell], [], [], min(remaining, _POLL_SECONDS))

    def close_connection(self, connection: Any) -> None:
        super().close_connection(connection)
        if "_bell" in vars(self):
            os.close(vars(self).pop("_bell"))
