"""Keeps track of a workflow's parallel branches, so that they can meet again at a Join action."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection

from engine.errors import HopError
from engine.kernels.threads import resting
from engine.runtime.execution import Execution, Stopped
from engine.runtime.failure import Failure


class Branches:
    def __init__(self, workflow: Execution) -> None:
        # Held while an action's end is recorded and its hops are chosen, or a Join could end in between.
        self.lock = threading.Condition()
        self._stop_requested = workflow.stop_requested
        self._outcomes: dict[str, Failure | None] = {}
        # For each Join, the actions that have not run again since it last ended, so that a loop waits afresh.
        self._used: defaultdict[str, set[str]] = defaultdict(set)
        self._entered: set[str] = set()
        self._waiting: dict[str, Collection[str]] = {}
        self._working = 1
        workflow.on_stop(self._wake)

    def fork(self, count: int) -> Callable[[], None]:
        """One branch becomes several. Each calls what this returns when it ends, and the last hands back the work."""
        remaining = count

        def end() -> None:
            nonlocal remaining
            with self.lock:
                remaining -= 1
                if remaining:
                    self._working -= 1
                    self.lock.notify_all()

        with self.lock:
            self._working += max(count - 1, 0)
        return end

    def record(self, action: str, failure: Failure | None) -> None:
        with self.lock:
            self._outcomes[action] = failure
            self._entered.discard(action)
            for used in self._used.values():
                used.discard(action)
            self.lock.notify_all()

    def enter(self, join: str) -> bool:
        """True for the first branch to arrive. The others end there."""
        with self.lock:
            first = join not in self._entered
            self._entered.add(join)
            return first

    def meet(self, join: str, actions: Collection[str]) -> dict[str, Failure | None]:
        """Waits until these actions have ended, and gives the failure of each that did not succeed."""
        with self.lock:
            self._waiting[join] = actions
            self._working -= 1
            self.lock.notify_all()
            with resting():
                self.lock.wait_for(lambda: self._stop_requested.is_set() or self._is_ready(join) or self._is_stalled())
            self._working += 1
            del self._waiting[join]
            if self._stop_requested.is_set():
                raise Stopped
            if missing := [action for action in actions if action not in self._outcomes]:
                raise HopError(f"It waits for '{missing[0]}', which no parallel branch is going to run")
            self._used[join] = set(actions)
            return {action: self._outcomes[action] for action in actions}

    def _is_ready(self, join: str) -> bool:
        return all(action in self._outcomes and action not in self._used[join] for action in self._waiting[join])

    def _is_stalled(self) -> bool:
        return not self._working and not any(map(self._is_ready, self._waiting))

    def _wake(self) -> None:
        with self.lock:
            self.lock.notify_all()
