"""Keeps track of the pipelines and workflows that a job runs, and tells what has changed in them."""

import hashlib
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, cast
from weakref import WeakKeyDictionary

from engine.errors import HopError
from engine.masking import Mask
from engine.runtime.execution import Execution
from engine.runtime.failure import Failure
from engine.runtime.pipeline import PipelineRun
from jobs import limits
from jobs.process.datasets import DatasetLog
from jobs.process.messages import FailurePlace, Progress
from jobs.process.sampling import start_sampling
from jobs.process.storable import storable

_QUICKEST_SAMPLING_SECONDS = 0.1
_LISTED_FILES = 1000


@dataclass
class _Entry:
    number: int
    execution: Execution
    digest: str
    first_line: int
    end_line: int | None = None
    samples: list[dict[str, Any]] = field(default_factory=list)
    sampling_seconds: float = 0
    reported: dict[str, Any] | None = None


class Recorder:
    """A workflow may run 100,000 children. The first ones are kept, and after those only some that fail."""

    def __init__(self, mask: Mask, lines_so_far: Callable[[], int]) -> None:
        self._mask, self._lines_so_far = mask, lines_so_far
        self._lock = threading.RLock()
        # Of those that are kept, by their ids.
        self._numbers: dict[str, int] = {}
        self._first_lines: WeakKeyDictionary[Execution, int] = WeakKeyDictionary()
        # Those whose last snapshot is still to be reported, by number.
        self._open: dict[int, _Entry] = {}
        self._digests: set[str] = set()
        self._new_definitions: dict[str, bytes] = {}
        self._kept_by_caller: Counter[tuple[str, str]] = Counter()
        self._datasets = DatasetLog(mask)
        self._own: Execution | None = None
        self._seen = self._kept = self._kept_for_failing = 0

    def observe(self, execution: Execution) -> None:
        self._datasets.observe(execution)
        with self._lock:
            self._seen += 1
            self._own = execution.lineage()[-1]
            self._first_lines[execution] = self._lines_so_far()
            execution.when_finished.append(self._finished)
            if self._has_room_for(execution):
                self._keep(execution)
                # Sampling takes longer than a small pipeline does, so a loop is spared most of it.
                is_early = self._kept_by_caller[_caller_of(execution)] <= limits.SAMPLED_RUNS_PER_CALLER
                if is_early and execution.configuration.history and isinstance(execution, PipelineRun):
                    start_sampling(execution, self._mask)

    def running(self, number: int) -> Execution:
        entry = self._open.get(number)
        if entry and entry.end_line is None:
            return entry.execution
        if number < self._kept:
            raise HopError("That run has ended, so no more rows will pass")
        raise HopError(f"The job has no run {number} so far")

    def place_of(self, failure: Failure | None) -> FailurePlace:
        """In the innermost run that is kept."""
        if failure is None:
            return FailurePlace()
        line = failure.line.number if failure.line else None
        kept = next((place for place in failure.places if place.execution_id in self._numbers), None)
        return FailurePlace(line, self._numbers[kept.execution_id], kept.name) if kept else FailurePlace(line)

    def sample(self) -> None:
        """Notes the counters of the pipelines with performance monitoring that are due for it."""
        with self._lock:
            for entry in self._open.values():
                due = not entry.samples or time.time() >= entry.samples[-1]["time"] + entry.sampling_seconds
                if entry.sampling_seconds and entry.end_line is None and due:
                    _sample(entry)

    def progress(self) -> Progress:
        # Asked first, so that the news is of every step.
        has_ended = bool(self._own and self._own.result)
        datasets = self._datasets.news()
        with self._lock:
            changed = {}
            for entry in list(self._open.values()):
                snapshot = self._snapshot(entry)
                if snapshot != entry.reported:
                    entry.reported, changed[entry.number] = snapshot, storable(snapshot)
                if entry.end_line is not None:
                    del self._open[entry.number]
            definitions, self._new_definitions = self._new_definitions, {}
            own = self._open.get(0)
            return Progress(
                changed,
                definitions,
                omitted=self._seen - self._kept,
                held=bool(own and own.execution.is_held),
                datasets=datasets,
                datasets_omitted=self._datasets.has_left_out,
                files=self._datasets.files.news(),
                rows_written=self._datasets.written.total if has_ended else None,
            )

    def _has_room_for(self, execution: Execution) -> bool:
        if execution.caller is None:
            return True
        caller = _caller_of(execution)
        if execution.caller.execution.id not in self._numbers or self._kept >= limits.EXECUTIONS:
            return False
        self._kept_by_caller[caller] += 1
        return self._kept_by_caller[caller] <= limits.EXECUTIONS_PER_CALLER

    def _keep(self, execution: Execution) -> None:
        definition = cast(PipelineRun, execution).definition
        content = definition.masked_content or definition.content
        digest = hashlib.sha256(content).hexdigest()
        if digest not in self._digests:
            self._digests.add(digest)
            self._new_definitions[digest] = content
        entry = _Entry(self._kept, execution, digest, self._first_lines[execution])
        if execution.result:
            entry.end_line = self._lines_so_far()
        elif isinstance(execution, PipelineRun) and execution.properties.capture_performance:
            entry.sampling_seconds = max(execution.properties.capture_every_ms / 1000, _QUICKEST_SAMPLING_SECONDS)
            _sample(entry)
        self._numbers[execution.id], self._open[entry.number] = entry.number, entry
        self._kept += 1

    def _finished(self, execution: Execution) -> None:
        with self._lock:
            if execution.id in self._numbers:
                entry = self._open[self._numbers[execution.id]]
                entry.end_line = self._lines_so_far()
                if entry.sampling_seconds:
                    _sample(entry)
            elif (
                execution.result
                and execution.result.errors
                and self._kept_for_failing < limits.FURTHER_FAILED_EXECUTIONS
            ):
                # With its ancestors, or nobody could step into it.
                for each in reversed(execution.lineage()):
                    if each.id not in self._numbers:
                        self._kept_for_failing += 1
                        self._keep(each)

    def _snapshot(self, entry: _Entry) -> dict[str, Any]:
        snapshot = entry.execution.snapshot()
        for holder in (snapshot, *snapshot.get("actions", ())):
            if result := holder["result"]:
                files = [self._mask(file) for file in result["files"][:_LISTED_FILES]]
                holder["result"] = {**result, "reason": self._mask(result["reason"]), "files": files}
        snapshot.update(definition=entry.digest, first_line=entry.first_line, end_line=entry.end_line)
        if entry.sampling_seconds:
            snapshot["samples"] = list(entry.samples)
        return snapshot


def _caller_of(execution: Execution) -> tuple[str, str]:
    caller = execution.caller
    return (caller.execution.uri, caller.name) if caller else ("", "")


def _sample(entry: _Entry) -> None:
    assert isinstance(entry.execution, PipelineRun)
    rows: Counter[str] = Counter()
    for copy in entry.execution.copies:
        counters = copy.counters
        rows[copy.step.name] += counters.written if copy.routes else max(counters.read, counters.written)
    # A long run keeps its whole span, ever more coarsely.
    if len(entry.samples) >= limits.SAMPLES:
        entry.samples, entry.sampling_seconds = entry.samples[::2], entry.sampling_seconds * 2
    entry.samples.append({"time": time.time(), "rows": dict(rows)})
