"""Records an action's own loop over the result rows, row by row."""

from collections.abc import Callable

from engine.runtime.checkpoints.entries import State
from engine.runtime.checkpoints.parts import part_for, working_on
from engine.runtime.checkpoints.results import apply_difference, difference
from engine.runtime.checkpoints.settings import set_again
from engine.runtime.execution import Caller
from engine.runtime.result import Result
from engine.values.batch import Batch


def once_for(row: Batch | None, action: Caller, result: Result, work: Callable[[], object]) -> None:
    """Does the work, unless it was done for this row in the job that is continued. It fails with errors, or raises."""
    part = None if row is None else part_for(action, row)
    if not part:
        work()
    elif part.taken_over:
        apply_difference(part.taken_over.outcome, result, part.checkpoint)
        set_again(part.taken_over.outcome, action.execution)
        action.log.basic(f"A row is taken over from {part.taken_over.by}")
    else:
        part.run, given = action.execution, result.copy()
        with working_on(part):
            work()
        if part.is_recorded and not result.errors:
            part.record_ending(State.SETTLED, difference(given, result, part.checkpoint))
            part.checkpoint.secure()
