from engine.actions.nested.nested_action import NestedAction, NestedOptions
from engine.definitions.options import options
from engine.definitions.parsing import Definition
from engine.runtime.execution import Call, Execution
from engine.runtime.parameters import pipeline_call
from engine.runtime.result import Result
from engine.values.batch import Batch


@options
class RunPipelineOptions(NestedOptions):
    clear_rows: bool = False
    clear_files: bool = False


class RunPipeline(NestedAction[RunPipelineOptions]):
    title = "Pipeline"
    kind = "pipeline"

    def execute(self, result: Result) -> bool:
        if self.options.clear_files:
            result.files.clear()
        if self.options.clear_rows and not self.options.per_row:
            result.rows.clear()
        return super().execute(result)

    def call_for(self, child: Definition, row: Batch | None) -> Call:
        named = [parameter for parameter in self.options.parameters if parameter.name]
        inherited = self.variables.copy()
        for parameter in named:
            # Unlike in the Workflow action, a value beats a field.
            if parameter.field.strip() and not parameter.value.strip():
                inherited[parameter.name] = parameter.value_in(row)
        listed = ((parameter.name, parameter.value) for parameter in named)
        return pipeline_call(child, inherited, listed, pass_all=self.options.pass_all_parameters)

    def run_child(self, child: Execution, result: Result) -> None:
        self.log.basic(f"Using run configuration [{child.configuration.name}]")
        if not self.options.waits and child.prepare():
            child.start()
        else:
            result.take_over(self.run_within(child, self.options.timeout))
