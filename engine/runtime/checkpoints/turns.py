"""Records the visits of a workflow's actions, and decides which of them run again if the job is continued.

A success is taken over. So is a failure that the workflow went on from, and a condition that chose a branch. What made
a branch end in failure is blamed, and runs again. What its result led to, such as a mail, is then left behind.
"""

from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING

from engine.definitions.workflow import ActionStep, WorkflowHop
from engine.runtime.checkpoints.entries import Route, State
from engine.runtime.checkpoints.fit import ALWAYS, file_of, kind_of, nature_of
from engine.runtime.checkpoints.parts import Part
from engine.runtime.checkpoints.results import apply_difference, difference
from engine.runtime.checkpoints.settings import set_again
from engine.runtime.failure import Failure
from engine.runtime.log import LogLevel, LogLine
from engine.runtime.registry import class_of
from engine.runtime.result import Counters, Result

if TYPE_CHECKING:
    from engine.runtime.workflow import WorkflowRun


class Course:
    """The turns of one run of a workflow."""

    def __init__(self, workflow: "WorkflowRun", part: Part) -> None:
        self.workflow, self.part = workflow, part
        self.file = file_of(workflow.definition, workflow.context.project)
        # The latest turn of each action that failed in it, for a Join to blame.
        self.failed: dict[str, Turn] = {}

    def turn_of(self, step: ActionStep, after: "Turn | None" = None, hop: WorkflowHop | None = None) -> "Turn | None":
        """It is known by the way that led to it, which no timing of parallel branches changes."""
        if not self.part.has_parts:
            return None
        route = Route(self.file, step.name, nature_of(step))
        # Any branch may be the first to reach a Join.
        if after and hop and not class_of("action", step.type).joins_branches:
            kind = kind_of(hop)
            attempt = 0 if kind == ALWAYS else after.attempt
            route = route._replace(source=after.step.name, source_place=after.place, source_attempt=attempt, hop=kind)
        return Turn(self, step, route, after.suspects if after else {})


class Turn(Part):
    def __init__(self, course: Course, step: ActionStep, route: Route, suspects: dict[str, "Turn"]) -> None:
        way = [route.file, step.name.lower(), route.source_place, route.source_attempt, route.hop]
        super().__init__(course.part.checkpoint, course.part, way)
        self.run, self.route = course.workflow, route
        self.step, self._course = step, course
        self._action = class_of("action", step.type)
        # The turns to blame if the branch ends in failure, by their actions' names.
        self.suspects = suspects
        self._has_errors = self._is_other_work = self._was_passed = self._is_to_blame = False

    @property
    def is_at_once(self) -> bool:
        """Whether it is taken over without waiting for another branch, or starting one."""
        return bool(self.taken_over) and not (self._action.joins_branches or self.step.parallel)

    def begin(self, *, is_aftermath: bool) -> None:
        """Once other work has begun, the failures before it must stay as they were, or they could undo that work."""
        self._is_other_work = not (is_aftermath or self._action.only_tells or self._action.aborts)
        for suspect in self.suspects.values() if self._is_other_work else ():
            suspect._turn_to(State.SETTLED)
            suspect._was_passed = True
        self._secure()

    def take_over(self, result: Result, lines: deque[LogLine]) -> tuple[Failure | None, LogLine]:
        """Gives the action's own failure, and the line that tells of this. `lines` gets those that it had logged."""
        assert self.taken_over
        outcome = self.taken_over.outcome
        apply_difference(outcome, result, self.checkpoint)
        set_again(outcome, self.run)
        if not outcome["keeps_log"]:
            result.log_lines = ()
        lines += (LogLine(time, LogLevel(level), subject, message) for time, level, subject, message in outcome["log"])
        said = f"is taken over from {self.taken_over.by} (result=[{str(result.success).lower()}])"
        failure = None if outcome["cause"] is None else Failure(outcome["cause"])
        return failure, self.run.log.basic(f"Action [{self.step.name}] {said}")

    def record(self, given: Result, result: Result, failure: Failure | None, lines: Sequence[LogLine]) -> None:
        """Not an action that a stop broke off."""
        if self._action.joins_branches:
            # It has to meet its branches each time, and has the result of whichever came first.
            given = Result()
            if self.taken_over and self.taken_over.outcome["success"] == result.success:
                result.rows, result.files, result.lines, result.exit_status = [], {}, Counters(), 0
                apply_difference(self.taken_over.outcome, result, self.checkpoint)
                return
        if self.is_recorded and (result.success or not self.run.stop_requested.is_set()):
            outcome = difference(given, result, self.checkpoint) | {
                "cause": failure and failure.cause,
                "keeps_log": result.log_lines is given.log_lines,
                "log": [[line.time, line.level.value, line.subject, line.message] for line in tuple(lines)],
            }
            self.record_ending(State.BLAMED if result.errors and not result.success else State.SETTLED, outcome)

    def note_suspects(self, result: Result, *, failure_stands: bool) -> None:
        action, self._has_errors = self._action, bool(result.errors)
        passes_on = failure_stands or action.aborts or (action.only_tells and result.success)
        # On the way back to a condition, waiting and counting is polling, and anything more is a round of a loop.
        is_round = self._is_other_work and action.resets_errors and not (action.stays_inside or action.only_asks)
        kept = (each for each in self.suspects.values() if passes_on and (each._has_errors or not is_round))
        self.suspects = {each.step.name: each for each in kept}
        self._course.failed.pop(self.step.name, None)
        if not result.success:
            self._course.failed[self.step.name] = self
            if action.joins_branches:
                self.suspects |= {name: each for name, each in self._course.failed.items() if each._holds_up(self.step)}
        # A condition that is true may lead to an Abort as well.
        if not result.success or action.only_asks:
            self.suspects[self.step.name] = self

    def leave(self, *, ends_with_errors: bool) -> None:
        if ends_with_errors:
            self.blame()
        self._secure()

    def blame(self) -> None:
        """The branch has ended in failure. What a stop from outside broke off is nobody's fault."""
        if self._action.aborts or not self.run.stop_requested.is_set():
            for suspect in self.suspects.values():
                suspect._turn_to(State.BLAMED)
                suspect._is_to_blame = True
            self.checkpoint.secure()

    def _secure(self) -> None:
        """An action that changes nothing outside can wait for the next one that does."""
        if not (self._action.stays_inside or self.is_at_once):
            self.checkpoint.secure()

    def _turn_to(self, state: State) -> None:
        if self.state in (State.SETTLED, State.BLAMED) and self.state != state and not self._is_to_blame:
            self.state = state
            self.amend(state=state)

    def _holds_up(self, join: ActionStep) -> bool:
        """Whether the Join needed its success, or its branch has ended on the way there."""
        definition = self._course.workflow.definition
        if any(to is join and kind_of(hop) == "success" for hop, to in definition.hops_from(self.step)):
            return True
        return not self._was_passed and any(step is join for step in definition.steps_that_run(self.step))
