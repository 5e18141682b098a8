"""Hop's log levels and log lines."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum


class LogLevel(Enum):
    NOTHING = "Nothing"
    ERROR = "Error"
    MINIMAL = "Minimal"
    BASIC = "Basic"
    DETAILED = "Detailed"
    DEBUG = "Debug"
    ROWLEVEL = "Rowlevel"

    @classmethod
    def _missing_(cls, value: object) -> "LogLevel":
        # Hop reads a code in any case, older files' `log_level_basic` too, and anything else as Basic.
        return cls.__members__.get(str(value).upper().removeprefix("LOG_LEVEL_"), cls.BASIC)


# How much of a log a transform or action gets to see as text, as in Hop.
MAX_KEPT_LINES = 5000

_RANKS = {level: rank for rank, level in enumerate(LogLevel)}


@dataclass(slots=True)
class LogLine:
    time: float
    level: LogLevel
    subject: str
    message: str
    # Where it stands in a job's log, once that has taken it.
    number: int | None = field(default=None, compare=False)

    def __str__(self) -> str:
        """In Hop's layout, where each line of the message has the prefix. It does not end in a line break."""
        prefix = f"{time.strftime('%Y/%m/%d %H:%M:%S', time.localtime(self.time))} - {self.subject} - "
        message = f"ERROR: {self.message}" if self.level is LogLevel.ERROR else self.message
        return "\n".join(prefix + line for line in message.splitlines() or [""])


def as_text(lines: Iterable[LogLine]) -> str:
    return "".join(f"{line}\n" for line in tuple(lines))


Listener = Callable[[LogLine], None]


class Log:
    """One subject's log. Its lines are also part of its parent's."""

    def __init__(self, subject: str, level: LogLevel = LogLevel.BASIC, parent: "Log | None" = None) -> None:
        self.subject = subject
        self.level = level
        # Called from whichever thread logs.
        self.listeners: list[Listener] = []
        # The first error logged on this very log, which is what a failure is reported as.
        self.first_error: LogLine | None = None
        self._parent = parent

    def child(self, subject: str, level: LogLevel | None = None) -> "Log":
        return Log(subject, level or self.level, self)

    def keep(self) -> deque[LogLine]:
        """Holds the latest lines from now on, those of its children too."""
        lines: deque[LogLine] = deque(maxlen=MAX_KEPT_LINES)
        self.listeners.append(lines.append)
        return lines

    def shows(self, level: LogLevel) -> bool:
        return 0 < _RANKS[level] <= _RANKS[self.level]

    def write(self, level: LogLevel, message: str) -> LogLine:
        """Gives the line even if the level hides it."""
        line = LogLine(time.time(), level, self.subject, message)
        if level is LogLevel.ERROR and not self.first_error:
            self.first_error = line
        log = self if self.shows(level) else None
        while log:
            for listener in tuple(log.listeners):
                listener(line)
            log = log._parent
        return line

    def error(self, message: str) -> LogLine:
        return self.write(LogLevel.ERROR, message)

    def minimal(self, message: str) -> None:
        self.write(LogLevel.MINIMAL, message)

    def basic(self, message: str) -> LogLine:
        return self.write(LogLevel.BASIC, message)

    def detailed(self, message: str) -> None:
        self.write(LogLevel.DETAILED, message)

    def debug(self, message: str) -> None:
        self.write(LogLevel.DEBUG, message)
