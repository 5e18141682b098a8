from engine.definitions.parsing import Definition
from engine.errors import HopError
from engine.runtime.execution import Call
from engine.runtime.parameters import workflow_call
from engine.transforms.nested.executor import Executor
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.types import Value, column_of


class WorkflowExecutor(Executor):
    title = "Workflow executor"
    kind = "workflow"
    default_group_size = 1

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

    def outcome_row(self, group: Batch, columns: list[tuple[Field, Value]]) -> Batch:
        return group.slice(0, 1).append(*((field, column_of([value], field.type)) for field, value in columns))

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

    def file_field(self) -> Field:
        # Hop uses this name, whichever one is asked for.
        return Field("filename", length=255, precision=0)
