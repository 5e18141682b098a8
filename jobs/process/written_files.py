"""Notes each file that a job writes as its step leaves it, so that it can later be told from another's."""

import os
import socket
import stat
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from engine.runtime.participant import Participant
from jobs import limits


class FileLog:
    def __init__(self, shown: Callable[[str], str]) -> None:
        self._shown = shown
        self._lock = threading.Lock()
        self._numbers: dict[str, int] = {}
        self._names: WeakKeyDictionary[Participant[Any], set[str]] = WeakKeyDictionary()
        self._news: dict[int, dict[str, Any]] = {}

    def opened(self, step: Participant[Any], name: str) -> None:
        if name.lower().startswith(("http://", "https://")):
            return
        with self._lock:
            if name in self._numbers or len(self._numbers) < limits.JOB_FILES:
                self._numbers.setdefault(name, len(self._numbers))
                self._names.setdefault(step, set()).add(name)

    def measure(self, step: Participant[Any]) -> None:
        """Under the lock, so that of two steps that write one file, the later has the last word."""
        project = step.context.project
        with self._lock:
            for name in self._names.get(step, ()):
                facts = _facts_of(name, project.variables["PROJECT_HOME"]) if name.startswith("/") else {}
                if facts is not None:
                    shown = self._shown(str(project.dataset_named(name)))
                    self._news[self._numbers[name]] = {"name": shown, "host": socket.gethostname(), **facts}

    def news(self) -> dict[int, dict[str, Any]]:
        """The fields of each WrittenFile that is new or has changed, by its number."""
        with self._lock:
            news, self._news = self._news, {}
        return news


def _facts_of(name: str, home: str) -> dict[str, Any] | None:
    """None for a device or a pipe, and for what has gone already."""
    try:
        real, real_home = Path(os.path.realpath(name)), os.path.realpath(home)
        found = real.stat()
    except OSError:
        return None
    if not stat.S_ISREG(found.st_mode):
        return None
    # From the home, which a restore moves.
    path = real.relative_to(real_home) if real.is_relative_to(real_home) else real
    return {"path": str(path), "is_link": os.path.islink(name), "size": found.st_size, "modified_ns": found.st_mtime_ns}
