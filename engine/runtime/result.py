"""What a transform counts, and what a pipeline, action or workflow ends with."""

import time
from collections.abc import Iterator, MutableMapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from engine.locations import Location
from engine.runtime.failure import Failure
from engine.runtime.log import LogLine, as_text
from engine.runtime.shared_dict import SharedDict
from engine.values.batch import Batch


@dataclass(slots=True)
class Counters:
    """Rows. The runtime counts `read`, `written` and `rejected`; a transform counts the others itself."""

    read: int = 0
    written: int = 0
    input: int = 0
    output: int = 0
    updated: int = 0
    rejected: int = 0
    deleted: int = 0

    def as_dict(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in self.__slots__}

    def plus(self, other: "Counters") -> "Counters":
        return Counters(**{name: count + getattr(other, name) for name, count in asdict(self).items()})


@dataclass(frozen=True, slots=True)
class ResultFile:
    location: Location
    # The transform or action that added it, and the pipeline or workflow that it is part of.
    origin: str = ""
    parent_origin: str = ""
    comment: str = ""
    # GENERAL, LOG, ERRORLINE, ERROR or WARNING
    kind: str = "GENERAL"
    added: float = field(default_factory=time.time)

    def __post_init__(self) -> None:
        # A remote location remembers what its listing said, and a result file outlives that.
        object.__setattr__(self, "location", self.location.afresh())


@dataclass(slots=True)
class Result:
    """`success` and `errors` are independent: a condition can be false without any error."""

    success: bool = True
    errors: int = 0
    stopped: bool = False
    exit_status: int = 0
    # How many hops led from Start to the action that has it. Hop calls this the entry number.
    depth: int = 0
    lines: Counters = field(default_factory=Counters)
    # By the SFTP actions, in either direction.
    files_retrieved: int = 0
    rows: list[Batch] = field(default_factory=list)
    # Whether a Copy rows to result got no row. Only then does a lack of rows replace the caller's.
    rows_emptied: bool = False
    # By URI. A workflow copies its result at every action, and may gather a file in each of many rounds.
    files: MutableMapping[str, ResultFile] = field(default_factory=dict)
    failure: Failure | None = None
    # Of the actions that led here, the latest action first, back to the last one that ran a pipeline or workflow.
    log_lines: tuple[LogLine, ...] = ()

    @property
    def reason(self) -> str:
        """Why it failed, for a person. An action sets it to say why it is false."""
        return str(self.failure or "")

    @reason.setter
    def reason(self, cause: str) -> None:
        self.failure = Failure(cause)

    @property
    def log_text(self) -> str:
        return as_text(self.log_lines)

    def copy(self) -> "Result":
        return replace(self, lines=replace(self.lines), rows=list(self.rows), files=SharedDict(self.files))

    def add(self, other: "Result") -> None:
        if other.errors and other.failure:
            self.failure = self.failure.then(other.failure) if self.errors and self.failure else other.failure
        self.errors += other.errors
        self.lines = self.lines.plus(other.lines)
        self.files_retrieved += other.files_retrieved
        self.rows += other.rows
        self.files = SharedDict(self.files, other.files)

    def take_over(self, nested: "Result") -> None:
        """Takes a nested run's numbers and adds its files. Its rows replace these, if it gave any or emptied them."""
        self.errors, self.lines, self.failure = nested.errors, replace(nested.lines), nested.failure
        self.files_retrieved = nested.files_retrieved
        if nested.rows or nested.rows_emptied:
            self.rows, self.rows_emptied = list(nested.rows), not nested.rows
        self.files = SharedDict(self.files, nested.files)
        self.log_lines = ()

    def each_row(self) -> Iterator[Batch]:
        """The result rows, as batches of one."""
        return (batch.slice(position, 1) for batch in self.rows for position in range(len(batch)))

    def summary(self) -> dict[str, Any]:
        return {**self.figures(), "files": [str(file.location) for file in self.files.values()]}

    def figures(self) -> dict[str, Any]:
        """The summary without its files, which may be many."""
        return {
            "success": self.success,
            "errors": self.errors,
            "stopped": self.stopped,
            "exit_status": self.exit_status,
            "lines": self.lines.as_dict(),
            "files_retrieved": self.files_retrieved,
            "rows": sum(map(len, self.rows)),
            "reason": self.reason,
        }
