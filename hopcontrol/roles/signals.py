"""Signals as something to wait for.

They come through a pipe. A handler would not do: Polars adds its own, which keeps a blocked main thread from waking.
"""

import os
import select
import signal
from collections.abc import Iterable


class Signals:
    def __init__(self, numbers: Iterable[int]) -> None:
        self._pipe, writing = os.pipe()
        os.set_blocking(writing, False)
        signal.set_wakeup_fd(writing)
        for number in numbers:
            signal.signal(number, lambda *_: None)

    def wait(self, seconds: float | None = None) -> int | None:
        """The next signal's number, or None when the time is up."""
        return os.read(self._pipe, 1)[0] if select.select([self._pipe], [], [], seconds)[0] else None
