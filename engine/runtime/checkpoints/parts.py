"""The parts of a job's work that a checkpoint knows: visits of actions, rows of their loops, and nested runs."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from engine.runtime.checkpoints.batches import digest_of, digest_of_values
from engine.runtime.checkpoints.checkpoint import Checkpoint
from engine.runtime.checkpoints.entries import Route, State
from engine.values.batch import Batch

if TYPE_CHECKING:
    from engine.runtime.execution import Caller, Execution

# The innermost one. The engine's threads inherit it.
current_part: ContextVar["Part | None"] = ContextVar("current_part", default=None)


class Part:
    def __init__(self, checkpoint: Checkpoint, parent: "Part | None" = None, way: object = None) -> None:
        """`way` tells it from the others within its parent, in the same manner in every job."""
        self.checkpoint, self.parent = checkpoint, parent
        self.place = parent._place_for(way) if parent else ""
        self.route: Route | None = None
        # The run that it is, or whose action it is. Set before it starts.
        self.run: Execution
        # A transactional or remote run that it is, or is within. Nothing inside that is recorded.
        self.sealed_by: Part | None = parent and parent.sealed_by
        # What it has set in its run and in those above, by the run's depth, the kind of setting and its name.
        self.settings: dict[tuple[int, str, str], str | None] = {}
        # The runs within it that have not ended. One that nobody waits for may outlast it.
        self.open_runs: set[Part] = set()
        earlier = checkpoint.earlier.entries.get(self.place)
        self.attempt = earlier.attempt + (earlier.state == State.BLAMED) if earlier else 0
        self.taken_over = earlier if earlier and earlier.state == State.SETTLED else None
        # As the checkpoint has it from now on.
        self.state = State.SETTLED if self.taken_over else None
        self._ways: Counter[str] = Counter()
        self._lock = threading.Lock()

    @property
    def has_parts(self) -> bool:
        """Whether anything within it can be recorded or taken over."""
        return self.checkpoint.is_open or bool(self.checkpoint.earlier.entries)

    @property
    def is_recorded(self) -> bool:
        return self.checkpoint.is_open and self.sealed_by in (None, self)

    def lineage(self) -> Iterator["Part"]:
        """Itself, then its parent, and so on."""
        part: Part | None = self
        while part:
            yield part
            part = part.parent

    def record_beginning(self) -> None:
        """What is recorded within it can be reached only by its route."""
        if self.route and not self.state:
            self.state = State.BEGUN
            self.amend(state=self.state, attempt=self.attempt, route=self.route)

    def record_ending(self, state: State, outcome: dict[str, Any]) -> None:
        if self.is_recorded and not self.open_runs:
            self.state = state
            outcome["settings"] = [[*key, value] for key, value in self.settings.copy().items()]
            self.checkpoint.add_ending(self.place, state=state, attempt=self.attempt, route=self.route, outcome=outcome)

    def amend(self, **fields: Any) -> None:
        if self.is_recorded:
            self.checkpoint.amend(self.place, **fields)

    def _place_for(self, way: object) -> str:
        digest = digest_of(way)
        with self._lock:
            self._ways[digest] += 1
            return f"{self.place}/{digest_of([digest, self._ways[digest]])}"


def part_for(step: "Caller", rows: Batch | None) -> Part | None:
    """For what a step does for these rows. It is known by their values, as they may come in another order next time."""
    around = current_part.get()
    # A pipeline that only serves the run, such as one that logs it, is no part of its work.
    if not (around and around.has_parts and around.run in step.execution.lineage()):
        return None
    around.record_beginning()
    return Part(around.checkpoint, around, [step.name.lower(), "" if rows is None else digest_of_values(rows)])


@contextmanager
def working_on(part: Part | None) -> Iterator[None]:
    token = current_part.set(part or current_part.get())
    try:
        yield
    finally:
        current_part.reset(token)
