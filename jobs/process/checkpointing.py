"""Has a job's workflow recorded in its checkpoint, which the worker stores."""

import threading
from collections.abc import Callable

from engine.errors import HopError
from engine.masking import Mask
from engine.runtime.checkpoints.checkpoint import Checkpoint
from engine.runtime.checkpoints.entries import read_pages
from engine.runtime.checkpoints.fit import misfit
from engine.runtime.checkpoints.runs import record_run
from engine.runtime.execution import Execution
from jobs import limits
from jobs.process.messages import Checkpointed
from jobs.process.specification import EarlierWork


class PageSender:
    def __init__(self, mask: Mask, send: Callable[[Checkpointed], object]) -> None:
        # Released when the worker says that it has stored a page.
        self.stored = threading.Semaphore(0)
        self._mask, self._send = mask, send
        self._pages = 0
        self._known_at_start: set[str] = set()
        self._resolved: set[str] = set()
        self._learned: list[str] = []

    def follow(self, workflow: Execution, earlier: EarlierWork) -> None:
        """Before the workflow starts."""
        self._pages = len(earlier.pages)
        self._known_at_start, self._resolved = set(self._mask.spellings), workflow.context.resolved_values
        self._mask.add(earlier.secrets)
        contents = read_pages(earlier.pages)
        if change := misfit(contents, workflow.context.project):
            raise HopError(f"Job {earlier.origin} cannot be continued. {change}")
        if earlier.origin:
            workflow.context.log.minimal(f"This continues job {earlier.origin}, and repeats nothing that had succeeded")
        checkpoint = Checkpoint(
            contents,
            self._store,
            by=f"job {earlier.job}",
            most_entries=limits.CHECKPOINT_ENTRIES,
            most_bytes=limits.CHECKPOINT_BYTES,
        )
        record_run(workflow, checkpoint)

    def _store(self, page: bytes, obstacle: str) -> None:
        # A variable that is taken over may hold a secret that only this job has learned, such as a resolver's answer.
        learned = sorted(self._resolved.union(self._mask.spellings) - self._known_at_start)
        self._send(Checkpointed(self._pages, page, self._mask(obstacle), [] if learned == self._learned else learned))
        self._pages, self._learned = self._pages + 1, learned
        self.stored.acquire()
