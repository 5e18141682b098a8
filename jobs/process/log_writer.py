"""Sends a job's log to its worker line by line, so that even a killed job loses none of it."""

import os
import sys
import threading
import time
from collections.abc import Callable

from engine.masking import Mask
from engine.runtime.log import LogLevel, LogLine
from jobs import limits


class LogWriter:
    def __init__(self, descriptor: int, mask: Mask, afterwards: Callable[[LogLine], None] = lambda _: None) -> None:
        self.lines = 0
        self._pipe = os.fdopen(descriptor, "wb")
        self._mask, self._afterwards = mask, afterwards
        self._lock = threading.Lock()
        self._relay: threading.Thread | None = None

    def __call__(self, line: LogLine) -> None:
        text = str(LogLine(line.time, line.level, self._mask(line.subject), self._mask(line.message)))
        if len(text) > limits.LOG_LINE_CHARACTERS:
            text = "\n".join(piece for each in text.split("\n") for piece in _wrapped(each))
        content = f"{text}\n".encode(errors="replace")
        with self._lock:
            line.number = self.lines
            self.lines += content.count(b"\n")
            self._pipe.write(content)
            self._pipe.flush()
        self._afterwards(line)

    def capture_output(self) -> None:
        """Logs what libraries, scripts and programs print."""
        reading, writing = os.pipe()
        os.dup2(writing, 1)
        os.dup2(writing, 2)
        os.close(writing)
        self._relay = threading.Thread(target=self._log_output, args=(reading,), name="output", daemon=True)
        self._relay.start()

    def finish(self) -> None:
        sys.stdout.flush()
        sys.stderr.flush()
        os.close(1)
        os.close(2)
        if self._relay:
            self._relay.join(1)

    def _log_output(self, descriptor: int) -> None:
        with open(descriptor, encoding="utf-8", errors="replace") as output:
            while line := output.readline(limits.LOG_LINE_CHARACTERS):
                self(LogLine(time.time(), LogLevel.BASIC, "Output", line))


def _wrapped(line: str) -> list[str]:
    width = limits.LOG_LINE_CHARACTERS
    return [line[start : start + width] for start in range(0, len(line), width)]
