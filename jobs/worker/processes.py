"""The worker's end of the warm process, and of the processes that it forks."""

import io
import os
import pickle
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from jobs.process import messages
from jobs.projects.job_environment import job_environment

_WARM_PROGRAM = """
import sys
sys.path[:] = sys.argv[1:]
from engine.process_tuning import tuned_for_batches
with tuned_for_batches():
    from jobs.process.warm import main
main({requests})
"""
_EVENT_CLASSES = ("Progress", "Sniffed", "HandedBack", "Checkpointed", "Ended", "FailurePlace", "Exited")


class _MessageReader(pickle.Unpickler):
    """A job runs its user's code, so nothing that it sends may run any here."""

    def find_class(self, module: str, name: str) -> Any:
        if module != messages.__name__ or name not in _EVENT_CLASSES:
            raise pickle.UnpicklingError(f"{module}.{name} is not an event")
        return getattr(messages, name)


def receive(connection: Connection) -> Any:
    """The next message, or None if the other end is closed."""
    try:
        content = connection.recv_bytes()
    except (EOFError, OSError):
        return None
    return _MessageReader(io.BytesIO(content)).load()


class JobProcess:
    """A process that waits for its specification on `channel`. `fate` gives its id, and later its exit."""

    def __init__(self, requests: socket.socket) -> None:
        ours, theirs = zip(*(socket.socketpair() for _ in range(4)), strict=True)
        try:
            # If the warm process has died, `fate` simply reads as closed.
            with suppress(ConnectionError):
                socket.send_fds(requests, [b"."], [end.fileno() for end in theirs])
        finally:
            for end in theirs:
                end.close()
        self.channel, self.log = Connection(ours[0].detach()), ours[1]
        self.borrower, self.fate = Connection(ours[2].detach()), Connection(ours[3].detach())
        self.pid = 0

    def is_ready(self) -> bool:
        """Waits for the fork. False if it failed, or the process has died since."""
        self.pid = receive(self.fate) or 0
        return isinstance(self.pid, int) and self.pid > 0 and not self.fate.poll()

    def close(self) -> None:
        for end in (self.channel, self.log, self.borrower, self.fate):
            end.close()


class WarmProcess:
    """Keeps one process forked ahead, so that a job does not wait for that."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._spare: JobProcess | None = None
        self._start()
        self.fork_ahead()

    def take(self) -> JobProcess:
        with self._lock:
            for _ in range(3):
                process, self._spare = self._spare or JobProcess(self._requests), None
                if process.is_ready():
                    return process
                process.close()
                if self._has_died():
                    self._requests.close()
                    self._start()
        raise OSError("No process could be started for it. The worker's own log says why")

    def fork_ahead(self) -> None:
        """If that fails, it is the next `take` that says so."""
        with self._lock, suppress(OSError):
            self._spare = self._spare or JobProcess(self._requests)

    def close(self) -> None:
        self._requests.close()
        self._process.wait()

    def _start(self) -> None:
        self._requests, theirs = socket.socketpair()
        # Absolute, since a job changes its working folder.
        path = [os.path.abspath(entry) for entry in sys.path]
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-u", "-c", _WARM_PROGRAM.format(requests=theirs.fileno()), *path],
                env=job_environment(),
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def _has_died(self) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.1)
        return self._process.returncode is not None
