from engine.definitions.parsing import Definition
from engine.errors import HopError
from engine.kernels.layouts import present
from engine.runtime.description import Given
from engine.runtime.execution import Call
from engine.runtime.parameters import workflow_call
from engine.transforms.nested.executor import Executor
from engine.transforms.nested.executor_options import ExecutorOptions
from engine.values.batch import Batch
from engine.values.field import Field, Layout, OpenLayout


class WorkflowExecutor(Executor):
    title = "Workflow executor"
    category = "Flow"
    side_effect = "runs a workflow"
    kind = "workflow"
    default_group_size = 1
    outcome_has_input = True

    @classmethod
    def passed_fields(cls, options: ExecutorOptions, given: Given) -> list[Field]:
        return [given.input[given.resolve(each.field)] for each in options.variables if each.field]

    @classmethod
    def rows_returned(cls, child: Definition, options: ExecutorOptions, given: Given) -> Layout:
        values = {each.name: given.text(each.value) for each in options.variables if each.value and not each.field}
        call = workflow_call(child, values, pass_all=options.inherit_variables)
        return given.outputs_of(child, call, {"": given.input}, [""])[0]

    @classmethod
    def result_layout(cls, returned: Layout, options: ExecutorOptions, given: Given) -> Layout:
        # Positions are unknown in an open layout, and then the names are the best guide.
        is_open = isinstance(returned, OpenLayout)
        return Layout(
            field.made_from(*(present(returned, [field.name]) if is_open else returned.fields[place : place + 1]))
            for place, field in enumerate(options.row_layout)
        )

    @classmethod
    def file_field(cls, options: ExecutorOptions) -> Field:
        # Hop uses this name, whichever one is asked for.
        return Field("filename", length=255, precision=0)

    def open(self) -> None:
        super().open()
        if not self.options.filename_in_field:
            self.load(self.options.filename, self.kind)

    def call_for(self, child: Definition, group: Batch) -> Call:
        first = group.slice(0, 1)
        values = {
            each.name: (first.text(self.resolve(each.field))[0] or "") if each.field else self.resolve(each.value)
            for each in self.options.variables
            if each.field or each.value
        }
        return workflow_call(child, values, pass_all=self.options.inherit_variables)

    def result_rows(self, rows: Batch) -> Batch:
        """By position, under the declared names."""
        declared = self.options.row_layout
        for wanted, given in zip(declared, rows.layout, strict=False):
            if wanted.type is not given.type:
                raise HopError(
                    f"Result field '{wanted.name}' is declared as {wanted.type.value}, "
                    f"but the workflow has '{given.name}' ({given.type.value}) in its place"
                )
        return rows.aligned(declared)
