from engine.actions.nested.nested_action import NestedAction, NestedOptions
from engine.definitions.options import options, tag
from engine.definitions.parsing import Definition
from engine.errors import HopError
from engine.runtime.execution import Call, Execution
from engine.runtime.result import Result
from engine.values.batch import Batch


@options
class RunWorkflowOptions(NestedOptions):
    copy_parameters: bool = tag("params_from_previous", default=False)


class RunWorkflow(NestedAction[RunWorkflowOptions]):
    title = "Workflow"
    kind = "workflow"

    def call_for(self, child: Definition, row: Batch | None) -> Call:
        self._refuse_recursion(child)
        own = self.workflow.call.parameters
        values = dict(own) if self.options.copy_parameters else {}
        for parameter in self.options.parameters:
            values[parameter.name] = (
                parameter.value_in(row) if parameter.field.strip() else self.resolve(parameter.value)
            )
        passed_on = own if self.options.pass_all_parameters else {}
        names = (parameter.name for parameter in child.properties.parameters)
        return Call(parameters={name: values.get(name) or passed_on.get(name, "") for name in names})

    def run_child(self, child: Execution, result: Result) -> None:
        if not self.options.waits and child.prepare():
            child.start()
            return
        outcome = self.run_within(child, self.options.timeout)
        result.take_over(outcome)
        if not outcome.success:
            result.errors += 1

    def _refuse_recursion(self, child: Definition) -> None:
        # A Workflow executor in between makes recursion legal, as it does in Hop.
        for each in self.workflow.lineage():
            if each.kind != "workflow":
                return
            if each.uri == child.uri:
                raise HopError(f"Workflow '{child.name}' calls itself, which would never end")
