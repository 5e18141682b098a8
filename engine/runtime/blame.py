"""Tells whether an action's failure is still why its branch fails, or has been handled. It changes no result."""

from collections.abc import Callable, Iterator
from functools import cache

from engine.definitions.workflow import ActionStep, WorkflowDefinition, WorkflowHop
from engine.runtime.failure import Failure
from engine.runtime.registry import class_of


class Blame:
    def __init__(self, definition: WorkflowDefinition) -> None:
        self._definition = definition
        # Asked again in each round of a loop.
        self._is_aftermath = cache(self._find_if_aftermath)
        self._leads_back = cache(self._find_if_leads_back)

    def is_aftermath(self, action: str, earlier: Failure | None) -> bool:
        """Whether it runs because of that failure, and can make nothing good: it tells of it, or leads to an Abort."""
        return bool(earlier and self._is_aftermath(action, earlier.places[-1].name))

    def stands(self, earlier: Failure, action: str, own: Failure | None, *, came_false: bool) -> bool:
        """Whether an earlier failure still stands against the branch once an action has ended."""
        failed = earlier.places[-1].name
        if action == failed:
            return False
        if self._is_aftermath(action, failed):
            return True
        # Counting the attempts on the way back to an action that failed.
        if not (own and own.cause) and self._leads_back(action, failed):
            return True
        # A nested workflow that is there to abort, or an action that only passes the result on.
        return bool(own and came_false and (own.is_abort or not own.cause))

    def _find_if_aftermath(self, action: str, failed: str) -> bool:
        step = self._step(action)
        if step in self._on_success(self._step(failed)):
            return False
        return _only_tells(step) or any(map(_aborts, self._on_success(step, unless=self._has_way_out)))

    def _find_if_leads_back(self, action: str, failed: str) -> bool:
        return self._step(failed) in self._definition.steps_that_run(self._step(action))

    def _has_way_out(self, step: ActionStep) -> bool:
        """Whether it decides between an Abort and going on."""
        otherwise = (target for hop, target in self._definition.hops_from(step) if not _follows_success(hop))
        return not _only_tells(step) and any(not any(map(_aborts, self._on_success(each))) for each in otherwise)

    def _on_success(
        self, first: ActionStep, unless: Callable[[ActionStep], bool] = lambda _: False
    ) -> Iterator[ActionStep]:
        """It, and the actions that follow if all succeed."""
        reached = [first]
        for step in reached:
            yield step
            if not unless(step):
                targets = (target for hop, target in self._definition.hops_from(step) if _follows_success(hop))
                reached += [target for target in targets if target not in reached]

    def _step(self, name: str) -> ActionStep:
        step = self._definition.action(name)
        assert step
        return step


def _follows_success(hop: WorkflowHop) -> bool:
    return hop.unconditional or hop.on_success


def _only_tells(step: ActionStep) -> bool:
    return class_of("action", step.type).only_tells


def _aborts(step: ActionStep) -> bool:
    return class_of("action", step.type).aborts
