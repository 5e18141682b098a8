"""What passes between a worker and a job's process, besides the log's text."""

from dataclasses import dataclass, field
from typing import Any

# Commands, from the worker


@dataclass(frozen=True)
class Stop:
    pass


@dataclass(frozen=True)
class SetPaused:
    paused: bool


@dataclass(frozen=True)
class SniffRequest:
    transform: str
    # The number of a nested execution; 0 is the job's own.
    execution: int = 0
    # None for all copies.
    copy: int | None = None
    # The rows that it reads, in place of those that it writes.
    reading: bool = False
    rows: int = 50
    seconds: float = 2
    # The rows as the tags of Hop's XML, in place of masked text.
    unmasked: bool = False


@dataclass(frozen=True)
class StartSniff:
    id: int
    request: SniffRequest


@dataclass(frozen=True)
class PageStored:
    pass


Command = Stop | SetPaused | StartSniff | PageStored

# Events, from the job


@dataclass(frozen=True)
class Progress:
    # By the number of their execution.
    snapshots: dict[int, dict[str, Any]] = field(default_factory=dict)
    # Each definition's bytes by their digest, the first time that a snapshot refers to them.
    definitions: dict[str, bytes] = field(default_factory=dict)
    omitted: int = 0
    held: bool = False
    # The fields of each JobDataset that is new or has changed, by its number.
    datasets: dict[int, dict[str, Any]] = field(default_factory=dict)
    datasets_omitted: bool = False
    # The same for each WrittenFile.
    files: dict[int, dict[str, Any]] = field(default_factory=dict)
    # Once the job's own run has ended, if it is known.
    rows_written: int | None = None


@dataclass(frozen=True)
class Sniffed:
    id: int
    reply: dict[str, Any]


@dataclass(frozen=True)
class HandedBack:
    # Fields of the job's Handback.
    fields: dict[str, Any]


@dataclass(frozen=True)
class Checkpointed:
    """The job waits for PageStored."""

    number: int
    page: bytes
    obstacle: str
    # Those that it has learned to mask as it ran, or none if those are as before.
    secrets: list[str]


@dataclass(frozen=True)
class FailurePlace:
    # In the log.
    line: int | None = None
    execution: int | None = None
    step: str = ""


@dataclass(frozen=True)
class Ended:
    success: bool
    reason: str
    stopped: bool = False
    place: FailurePlace = FailurePlace()


Event = Progress | Sniffed | HandedBack | Checkpointed | Ended


@dataclass(frozen=True)
class Exited:
    """From the warm process, once nothing is left of the job's."""

    # Negative for a signal.
    code: int
    cpu_seconds: float
    peak_memory_bytes: int
