"""What Ctrl-C does to a run in this process."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from engine.runtime.execution import Execution


@contextmanager
def stopping_on_signals(execution: Execution) -> Iterator[threading.Event]:
    """The first Ctrl-C stops the run in good order; a second one ends the process."""
    interrupted = threading.Event()

    def stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        interrupted.set()
        threading.Thread(target=execution.stop).start()

    earlier = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield interrupted
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
