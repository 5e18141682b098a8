"""Records the runs that an action or an executor starts, and stands in for those that had succeeded."""

from functools import partial

from engine.definitions.parsing import Definition
from engine.definitions.run_configuration import RunConfiguration
from engine.runtime.checkpoints.checkpoint import Checkpoint
from engine.runtime.checkpoints.entries import Entry, Route, State
from engine.runtime.checkpoints.fit import file_of
from engine.runtime.checkpoints.parts import Part, part_for
from engine.runtime.checkpoints.results import apply_difference, difference
from engine.runtime.checkpoints.settings import set_again
from engine.runtime.context import RunContext
from engine.runtime.execution import Call, Caller, Execution
from engine.runtime.launch import create_execution
from engine.runtime.pipeline import PipelineRun
from engine.runtime.plugin_ids import other_engine
from engine.runtime.result import Result
from engine.values.batch import Batch


def record_run(workflow: Execution, checkpoint: Checkpoint) -> None:
    """For the job's own workflow, before it starts."""
    _attach(Part(checkpoint), workflow)
    workflow.when_finished.append(lambda _: checkpoint.secure())


def recorded_execution(
    definition: Definition, context: RunContext, call: Call, caller: Caller, rows: Batch | None
) -> Execution:
    part = part_for(caller, rows)
    if not part:
        return create_execution(definition, context, call, caller)
    if part.taken_over:
        return TakenOverRun(definition, context, call, caller, part.taken_over, part.checkpoint)
    run = create_execution(definition, context, call, caller)
    if isinstance(pipeline := caller.execution, PipelineRun):
        part.route = Route(file_of(pipeline.definition, context.project), caller.name)
        part.record_beginning()
    _attach(part, run)
    for each in part.lineage():
        each.open_runs.add(part)
    run.when_finished.append(partial(_record_end, part, _given_to(run)))
    return run


class TakenOverRun(Execution):
    """Ends at once, as the run did in an earlier job."""

    def __init__(
        self,
        definition: Definition,
        context: RunContext,
        call: Call,
        caller: Caller,
        entry: Entry,
        checkpoint: Checkpoint,
    ) -> None:
        super().__init__(definition, context, call, RunConfiguration(), caller)
        self.definition, self._entry, self._checkpoint = definition, entry, checkpoint

    def _announce(self) -> None:
        """Nothing runs, so there is nothing to observe."""

    def _prepare(self) -> None:
        self.log.basic(f"This run of the {self.kind} is taken over from {self._entry.by}")

    def _execute(self) -> Result:
        result = _given_to(self)
        apply_difference(self._entry.outcome, result, self._checkpoint)
        set_again(self._entry.outcome, self)
        return result


def _given_to(run: Execution) -> Result:
    return run.call.previous.copy() if run.kind == "workflow" else Result()


def _attach(part: Part, run: Execution) -> None:
    part.run, run.part = run, part
    if not part.sealed_by and (other_engine(run.configuration) or run.configuration.local.transactional):
        part.sealed_by = part
    # A pipeline has no actions that could have succeeded, so it simply runs again.
    if (sealed := part.sealed_by) and run.kind == "workflow":
        if sealed.parent:
            sealed.amend(obstacle=_obstacle_of(sealed.run))
            part.checkpoint.secure()
        else:
            part.checkpoint.give_up(_obstacle_of(run))


def _obstacle_of(run: Execution) -> str:
    subject = f"The {run.kind} '{run.name}' ran under the run configuration '{run.configuration.name}'"
    if other_engine(run.configuration):
        return f"{subject}, which is remote, so it is not known here which of its actions had succeeded"
    return f"{subject}, which is transactional, so what its actions had written to databases was rolled back"


def _record_end(part: Part, given: Result, run: Execution) -> None:
    for each in part.lineage():
        each.open_runs.discard(part)
    result = run.result
    assert result
    if part.is_recorded and result.success and not result.errors and (not result.stopped or run.ended_early):
        part.record_ending(State.SETTLED, difference(given, result, part.checkpoint))
    part.checkpoint.secure()
