"""How far up a variable that is set during a run is seen."""

from enum import Enum

from engine.runtime.checkpoints.settings import Setting, set_in
from engine.runtime.execution import Execution


class Scope(Enum):
    CURRENT = "CURRENT_WORKFLOW"
    PARENT = "PARENT_WORKFLOW"
    GRANDPARENT = "GP_WORKFLOW"
    ROOT = "ROOT_WORKFLOW"
    # Hop's whole process. Here it is the whole job, so that nothing leaks into the next one.
    JVM = "JVM"


_LEVELS = {Scope.CURRENT: 0, Scope.PARENT: 1, Scope.GRANDPARENT: 2}


def set_variable(execution: Execution, name: str, value: str, scope: Scope) -> bool:
    """Sets it in this run and in each above it, up to the scope. False if there is no run that far up."""
    lineage = execution.lineage()
    # A pipeline that another pipeline runs is on one level with it.
    own = 1
    while execution.kind == "pipeline" and own < len(lineage) and lineage[own].kind == "pipeline":
        own += 1
    reach = own + _LEVELS[scope] if scope in _LEVELS else len(lineage)
    for each in lineage[:reach]:
        set_in(each, Setting.VARIABLE, name, value)
    if scope is Scope.JVM:
        set_in(lineage[-1], Setting.JOB_VARIABLE, name, value)
    return reach <= len(lineage)
