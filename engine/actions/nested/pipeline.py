from typing import cast

from engine.actions.nested.nested_action import NestedAction, NestedOptions
from engine.definitions.options import options
from engine.definitions.parsing import Definition
from engine.runtime.execution import Call, Execution
from engine.runtime.parameters import pipeline_call
from engine.runtime.pipeline import PipelineRun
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
        # Unlike in the Workflow action, a value beats a field.
        from_row = {each.name: each.value_in(row) for each in named if each.field.strip() and not each.value.strip()}
        listed = ((parameter.name, parameter.value) for parameter in named)
        pass_all = self.options.pass_all_parameters
        return pipeline_call(child, self.variables, listed, pass_all=pass_all, from_row=from_row)

    def run_child(self, child: Execution, result: Result) -> None:
        self.log.basic(f"Using run configuration [{child.configuration.name}]")
        if not self.options.waits and child.prepare():
            child.start()
        else:
            outcome = self.run_within(child, self.options.timeout)
            outcome.rows_emptied = outcome.success and not outcome.rows and _copies_rows_to_result(child)
            result.take_over(outcome)


def _copies_rows_to_result(run: Execution) -> bool:
    """Told from the file, since a Hop Server's result cannot say it."""
    steps = cast(PipelineRun, run).definition.steps_that_run()
    return any(step.type.lower() == "rowstoresult" for step in steps)
