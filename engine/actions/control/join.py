from engine.definitions.options import NoOptions
from engine.runtime.action import Action
from engine.runtime.result import Result


class Join(Action[NoOptions]):
    title = "Join"
    resets_errors = False
    joins_branches = True

    def execute(self, result: Result) -> bool:
        definition = self.workflow.definition
        hops = {
            step.name: hop
            for step in definition.actions
            for hop, target in definition.hops_from(step)
            if target.name == self.name
        }
        outcomes = self.workflow.branches.meet(self.name, hops)
        failed = [name for name, hop in hops.items() if hop.on_success and not hop.unconditional and not outcomes[name]]
        result.errors = len(failed)
        if failed:
            result.reason = f"{', '.join(map(repr, failed))} did not succeed"
        return not failed
