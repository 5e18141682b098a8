from typing import cast

from engine.actions.nested.nested_action import NestedAction, NestedOptions
from engine.definitions.options import DEFINITION, options, tag
from engine.definitions.parsing import Definition
from engine.definitions.pipeline import PipelineDefinition
from engine.kernels.layouts import one_after_another
from engine.runtime.description import Given
from engine.runtime.execution import Call, Execution
from engine.runtime.parameters import pipeline_call
from engine.runtime.pipeline import PipelineRun
from engine.runtime.result import Result
from engine.values.batch import Batch
from engine.values.field import Layout


@options
class RunPipelineOptions(NestedOptions):
    filename: str = tag(default="", refers_to=DEFINITION, label="Pipeline")
    clear_rows: bool = tag(default=False, label="Clear results rows before execution")
    clear_files: bool = tag(default=False, label="Clear results files before execution")


class RunPipeline(NestedAction[RunPipelineOptions]):
    title = "Pipeline"
    category = "General"
    kind = "pipeline"

    @classmethod
    def rows_returned(cls, child: Definition, options: RunPipelineOptions, given: Given) -> Layout:
        assert isinstance(child, PipelineDefinition)
        listed = (
            (each.name, each.value)
            for each in options.parameters
            if each.name and (each.value.strip() or not each.field.strip())
        )
        call = pipeline_call(child, given.variables, listed, pass_all=options.pass_all_parameters)
        gets_rows = options.per_row or not options.clear_rows
        fed = dict.fromkeys(child.names_of_type("RowsFromResult") if gets_rows else (), given.input)
        return one_after_another(given.outputs_of(child, call, fed, child.names_of_type("RowsToResult")))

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
    return bool(cast(PipelineRun, run).definition.names_of_type("RowsToResult"))
