from functools import reduce

from engine.definitions.options import NoOptions
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.failure import Failure
from engine.runtime.result import Result


class Join(Action[NoOptions]):
    title = "Join"
    category = "General"
    resets_errors = False
    joins_branches = True

    @classmethod
    def describe(cls, options: NoOptions, given: Given) -> Description:
        return Description()

    def execute(self, result: Result) -> bool:
        definition = self.workflow.definition
        hops = {
            step.name: hop
            for step in definition.actions
            for hop, target in definition.hops_from(step)
            if target.name == self.name
        }
        outcomes = self.workflow.branches.meet(self.name, hops)
        needed = [outcomes[name] for name, hop in hops.items() if hop.on_success and not hop.unconditional]
        failed = [failure for failure in needed if failure]
        result.errors = len(failed)
        if failed:
            result.failure = reduce(Failure.then, failed)
        return not failed
