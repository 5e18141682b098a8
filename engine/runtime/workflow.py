"""Runs a workflow: depth first from Start, along the hops that each result selects."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from engine.definitions.run_configuration import RunConfiguration
from engine.definitions.workflow import ActionStep, WorkflowDefinition
from engine.errors import DefinitionError, HopError, UnsupportedError, describe
from engine.runtime.action import Action
from engine.runtime.blame import Blame
from engine.runtime.branches import Branches
from engine.runtime.checkpoints.parts import working_on
from engine.runtime.checkpoints.turns import Course, Turn
from engine.runtime.context import RunContext
from engine.runtime.custom_logging import log_changed_variables, log_outcome, own_level
from engine.runtime.execution import FAILURES, Call, Caller, Execution, Stopped, log_failure
from engine.runtime.failure import Failed, Failure, Place
from engine.runtime.log import MAX_KEPT_LINES, LogLine
from engine.runtime.refusals import label_of, log_doubts, refuse, refuse_nested
from engine.runtime.registry import class_of, options_of
from engine.runtime.result import Result, ResultFile
from engine.runtime.shared_dict import SharedDict
from engine.runtime.usage import at_work

# A workflow may loop for ever, so it remembers only its latest actions.
MAX_TRAIL = 5000
# Each action's result may hold the files of all before it, so a snapshot names only so many, the latest actions' first.
MAX_TRAIL_FILES = 10_000


@dataclass
class Visit:
    """One time that an action ran."""

    id: str
    number: int
    name: str
    reason: str
    # How many hops led from Start to here.
    depth: int
    started_at: float = field(default_factory=time.time)
    ended_at: float | None = None
    comment: str = "Start of action"
    # The figures of its result.
    result: dict[str, Any] | None = None
    files: Mapping[str, ResultFile] = field(default_factory=dict)

    def snapshot(self, most_files: int) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "files"}
        if self.result:
            files = islice(self.files.values(), most_files) if most_files else ()
            state["result"] = {**self.result, "files": [str(file.location) for file in files]}
        return state


@dataclass(frozen=True)
class Arrival:
    step: ActionStep
    previous: Result
    reason: str
    depth: int = 0
    # Only where a checkpoint is kept.
    turn: Turn | None = None


@dataclass
class Walk:
    """Along one branch. A stack replaces recursion, since loops have no limit."""

    pending: list[Arrival]
    # Of its latest action.
    result: Result = field(default_factory=lambda: Result(success=False))
    turn: Turn | None = None

    @property
    def next_taken_over(self) -> int:
        """The order in which its next action ended in an earlier job, if it can be taken over at once. Else 0."""
        turn = self.pending[-1].turn if self.pending else None
        return turn.taken_over.order if turn and turn.taken_over and turn.is_at_once else 0


class WorkflowRun(Execution):
    def __init__(
        self,
        definition: WorkflowDefinition,
        context: RunContext,
        call: Call,
        configuration: RunConfiguration,
        caller: Caller | None = None,
    ) -> None:
        super().__init__(definition, context, call, configuration, caller)
        first = definition.action(call.start_action) if call.start_action else definition.start()
        if first is None:
            missing = f"no action named '{call.start_action}'" if call.start_action else "no Start action"
            raise DefinitionError(f"{label_of(definition)} cannot run: it has {missing}")
        refuse(definition, definition.steps_that_run(first))
        if not caller:
            refuse_nested(definition, configuration, context, self.variables)
        self.definition: WorkflowDefinition = definition
        self.trail: deque[Visit] = deque(maxlen=MAX_TRAIL)
        # Told of each action that has ended, with the lines that it logged.
        self.visit_listeners: list[Callable[[Visit, Sequence[LogLine]], None]] = []
        self.branches = Branches(self)
        # How many times Start has set the workflow off before, and whether it wants to do so again.
        self.rounds = 0
        self.repeats = False
        self._first = first
        self._blame = Blame(definition)
        self._course: Course | None = None
        self._variables_at_start = self.variables.copy()
        self._lock = self.branches.lock
        self.on_stop(lambda: self.log.basic("Stop workflow execution"))

    def snapshot(self) -> dict[str, Any]:
        visits, room = [], MAX_TRAIL_FILES
        with self._lock:
            for visit in reversed(self.trail):
                visits.append(visit.snapshot(room))
                room = room and max(room - len(visit.files), 0)
            return {**super().snapshot(), "actions": visits[::-1]}

    def _prepare(self) -> None:
        self.log.basic("Start of workflow execution")
        log_doubts(self.definition, self)

    def _execute(self) -> Result:
        self._course = Course(self, self.part) if self.part else None
        while True:
            turn = self._course.turn_of(self._first) if self._course else None
            walk = Walk([Arrival(self._first, replace(self.call.previous.copy(), failure=None), "Start", turn=turn)])
            result = self._walk(walk)
            self.rounds += 1
            if not self.repeats or self.stop_requested.is_set():
                break
        self.hold()
        result.stopped = self.stop_requested.is_set()
        if result.success:
            result.failure = None
        elif walk.turn:
            walk.turn.blame()
        self.log.basic("Workflow execution finished")
        return result

    def _walk(self, walk: Walk) -> Result:
        """Returns the result of the last branch followed."""
        while walk.pending and self.hold() and not self.stop_requested.is_set():
            self._advance(walk)
        # A stop that left actions undone is no success, whatever the last one that ran said.
        if walk.result.errors or walk.pending:
            walk.result.success = False
        return walk.result

    def _advance(self, walk: Walk) -> None:
        arrival = walk.pending.pop()
        self._forget_errors(arrival)
        (walk.result, onward), walk.turn = self._visit(arrival), arrival.turn
        if arrival.step.parallel:
            self._walk_in_parallel(walk.result, onward)
            # Each branch answers for its own end.
            walk.turn = None if onward else walk.turn
        else:
            walk.pending += reversed(onward)

    def _forget_errors(self, arrival: Arrival) -> None:
        # On the result that sibling hops share, so that they see it too, as they do in Hop.
        if class_of("action", arrival.step.type).resets_errors:
            arrival.previous.errors = 0

    def _walk_in_parallel(self, result: Result, branches: list[Arrival]) -> None:
        walks = []
        for branch in branches:
            self._forget_errors(branch)
            without_rows = result.copy()
            without_rows.rows = []
            walks.append(Walk([replace(branch, previous=without_rows)]))
        # In the order of the earlier job and before anything runs, so that variables are set as they were then.
        while behind := [each for each in walks if each.next_taken_over]:
            self._advance(min(behind, key=lambda each: each.next_taken_over))
        outcomes: list[Result] = []
        end_branch = self.branches.fork(len(branches))

        def walk(branch: Walk) -> None:
            try:
                outcomes.append(self._walk(branch))
            except FAILURES as error:
                outcomes.append(self._failure(error))
                self.stop()
            finally:
                end_branch()

        def launches() -> Iterator[tuple[str, Walk]]:
            for branch, its_walk in zip(branches, walks, strict=True):
                yield branch.step.name, its_walk
                self.log.basic(f"Launched action [{branch.step.name}] in parallel.")

        self._side_by_side(walk, launches())
        for outcome in outcomes:
            result.add(outcome)

    def _visit(self, arrival: Arrival) -> tuple[Result, list[Arrival]]:
        step, result, turn = arrival.step, arrival.previous.copy(), arrival.turn
        result.depth, result.failure, errors_before = arrival.depth, None, result.errors
        log = self.log.child(step.name, own_level(self.definition, step.name, self.variables))
        lines = log.keep()
        action: Action[Any] = class_of("action", step.type)(step.name, options_of("action", step), self, log)
        with self._lock:
            visit = Visit(
                action.id, self.trail[-1].number + 1 if self.trail else 0, step.name, arrival.reason, arrival.depth
            )
            self.trail.append(visit)
        comment = "End of action"
        try:
            if turn:
                turn.begin(is_aftermath=self._blame.is_aftermath(step.name, arrival.previous.failure))
            if turn and turn.taken_over and not action.joins_branches:
                own, line = turn.take_over(result, lines)
                comment = f"Taken over from {turn.taken_over.by}"
            else:
                own, line = self._run_action(action, result, turn, lines)
            result.failure = own and own.told_by(line).at(Place(self.id, "action", step.name))
        finally:
            result.log_lines = (*lines, *result.log_lines)[:MAX_KEPT_LINES]
            with self._lock:
                visit.ended_at, visit.comment, visit.result = time.time(), comment, result.figures()
                visit.files = SharedDict(result.files)
                self._settle_failure(arrival, result, errors_before)
                self.branches.record(step.name, None if result.success else result.failure or Failure())
                onward = self._onward(arrival, result, evaluates=action.evaluates)
        if turn:
            turn.leave(ends_with_errors=bool(result.errors) and (action.aborts or not onward))
        for listener in self.visit_listeners:
            listener(visit, lines)
        return result, onward

    def _run_action(
        self, action: Action[Any], result: Result, turn: Turn | None, lines: Sequence[LogLine]
    ) -> tuple[Failure | None, LogLine]:
        """Gives the action's own failure, and the line that tells of its end."""
        name, given = action.name, turn and result.copy()
        self.log.basic(f"Starting action [{name}]")
        with working_on(turn):
            own = self._perform(action, result)
        log_outcome(self.definition, name, result, action.log)
        log_changed_variables(self.definition, name, action.variables, self._variables_at_start, action.log)
        if turn and given:
            turn.record(given, result, own, lines)
        return own, self.log.basic(f"Finished action [{name}] (result=[{str(result.success).lower()}])")

    def _perform(self, action: Action[Any], result: Result) -> Failure | None:
        """Gives the action's own failure. One that a stop broke off has none."""
        errors_before = result.errors
        try:
            with at_work(action):
                result.success = action.execute(result)
        except Stopped:
            result.success = False
            return None
        except FAILURES as error:
            result.success, result.errors = False, result.errors + 1
            # What we cannot do, or did wrong ourselves, must not pass for a failure that the workflow may handle.
            if isinstance(error, UnsupportedError) or not isinstance(error, HopError | OSError):
                result.failure = Failure(describe(error)).at(Place(self.id, "action", action.name))
                raise Failed(result.reason, result.failure) from error
            failure = log_failure(action.log, error)
            return None if self.stop_requested.is_set() else failure
        if result.success and result.errors <= errors_before:
            return None
        logged = action.log.first_error
        return result.failure or (Failure(logged.message, logged) if logged else Failure())

    def _settle_failure(self, arrival: Arrival, result: Result, errors_before: int) -> None:
        """Leaves in the result what stands against the branch: the action's own failure, an earlier one, or none."""
        earlier, own = arrival.previous.failure, result.failure
        # An error that nothing has reset fails the branch wherever it leads.
        stands = earlier is not None and (
            bool(errors_before and result.errors)
            or self._blame.stands(earlier, arrival.step.name, own, came_false=not arrival.previous.success)
        )
        if earlier and stands:
            result.failure = earlier.then(own) if own else earlier
        if arrival.turn:
            arrival.turn.note_suspects(result, failure_stands=stands)

    def _onward(self, arrival: Arrival, result: Result, *, evaluates: bool) -> list[Arrival]:
        arrivals = []
        for hop, target in self.definition.hops_from(arrival.step):
            if not hop.unconditional and not (evaluates and hop.on_success == result.success):
                continue
            if class_of("action", target.type).joins_branches and not self.branches.enter(target.name):
                continue
            outcome = "success" if result.success else "failure"
            reason = "Followed unconditional link" if hop.unconditional else f"Followed link after {outcome}"
            turn = self._course.turn_of(target, arrival.turn, hop) if self._course else None
            arrivals.append(Arrival(target, result, reason, arrival.depth + 1, turn))
        return arrivals
