"""Everything that a step can set in a run for later steps to see. It all goes through here, so that it is recorded."""

from dataclasses import replace
from enum import StrEnum
from typing import Any

from engine.runtime.checkpoints.parts import current_part
from engine.runtime.execution import Execution


class Setting(StrEnum):
    VARIABLE = "variable"
    # One that every later run of the job starts with.
    JOB_VARIABLE = "job variable"
    PARAMETER = "parameter"
    # A text in `Execution.shared`.
    SHARED = "shared"


def set_in(run: Execution, setting: Setting, name: str, value: str | None) -> None:
    """None removes a variable."""
    if value is None:
        run.variables.pop(name, None)
    elif setting is Setting.VARIABLE:
        run.variables[name] = value
    elif setting is Setting.JOB_VARIABLE:
        run.context.set_job_variable(name, value)
    elif setting is Setting.PARAMETER:
        run.call = replace(run.call, parameters={**run.call.parameters, name: value})
    else:
        run.shared[name] = value
    if innermost := current_part.get():
        for part in innermost.lineage():
            if run in part.run.lineage():
                part.settings[run.depth, setting, name] = value


def set_again(outcome: dict[str, Any], run: Execution) -> None:
    by_depth = run.lineage()[::-1]
    for depth, setting, name, value in outcome["settings"]:
        set_in(by_depth[depth], Setting(setting), name, value)
