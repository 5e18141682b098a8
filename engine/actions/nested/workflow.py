from engine.actions.nested.nested_action import NestedAction, NestedOptions
from engine.definitions.options import DEFINITION, options, tag
from engine.definitions.parsing import Definition
from engine.errors import HopError
from engine.runtime.description import Given
from engine.runtime.execution import Call, Execution
from engine.runtime.parameters import workflow_call
from engine.runtime.result import Result
from engine.values.batch import Batch
from engine.values.field import Layout


@options
class RunWorkflowOptions(NestedOptions):
    filename: str = tag(default="", refers_to=DEFINITION, label="Workflow")
    copy_parameters: bool = tag("params_from_previous", default=False, label="Copy results to parameters")


class RunWorkflow(NestedAction[RunWorkflowOptions]):
    title = "Workflow"
    category = "General"
    kind = "workflow"

    @classmethod
    def rows_returned(cls, child: Definition, options: RunWorkflowOptions, given: Given) -> Layout:
        values = {
            each.name: given.text(each.value) for each in options.parameters if each.value and not each.field.strip()
        }
        call = workflow_call(child, values, pass_all=options.pass_all_parameters)
        return given.outputs_of(child, call, {"": given.input}, [""])[0]

    def call_for(self, child: Definition, row: Batch | None) -> Call:
        self._refuse_recursion(child)
        own = self.workflow.call.parameters
        pass_all = self.options.pass_all_parameters
        values = {name: value for name, value in own.items() if value and (pass_all or self.options.copy_parameters)}
        for parameter in self.options.parameters:
            from_row = bool(parameter.field.strip())
            value = parameter.value_in(row) if from_row else self.resolve(parameter.value)
            if value or not pass_all or (from_row and parameter.name not in values):
                values[parameter.name] = value
        return workflow_call(child, values, pass_all=pass_all)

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
