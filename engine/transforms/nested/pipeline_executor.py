from engine.definitions.parsing import Definition
from engine.definitions.pipeline import PipelineDefinition
from engine.kernels.layouts import one_after_another, present
from engine.runtime.description import Given
from engine.runtime.execution import Call
from engine.runtime.parameters import pipeline_call
from engine.transforms.nested.executor import Executor
from engine.transforms.nested.executor_options import ExecutorOptions, PassedVariable
from engine.values.batch import Batch
from engine.values.convert import convert_value
from engine.values.field import Field, Layout, OpenLayout
from engine.values.number_mask import java_double_text
from engine.values.types import HopType

_JAVA_DATE = Field("date", HopType.DATE, mask="EEE MMM dd HH:mm:ss zzz yyyy", date_locale="en_US")


class PipelineExecutor(Executor):
    title = "Pipeline executor"
    category = "Flow"
    kind = "pipeline"
    default_group_size = 0
    outcome_has_input = False

    @classmethod
    def passed_fields(cls, options: ExecutorOptions, given: Given) -> list[Field]:
        return present(given.input, (each.field for each in options.variables))

    @classmethod
    def rows_returned(cls, child: Definition, options: ExecutorOptions, given: Given) -> Layout:
        assert isinstance(child, PipelineDefinition)
        listed = ((each.name, each.value) for each in options.variables if each.name and not each.field.strip())
        call = pipeline_call(child, given.variables, listed, pass_all=options.inherit_variables)
        fed = dict.fromkeys(child.names_of_type("RowsFromResult"), given.input)
        return one_after_another(given.outputs_of(child, call, fed, child.names_of_type("RowsToResult")))

    @classmethod
    def result_layout(cls, returned: Layout, options: ExecutorOptions, given: Given) -> Layout:
        """As in Hop, the rows keep the layout that they come with. Where that is unknown, it is the declared one."""
        if returned and not isinstance(returned, OpenLayout):
            return returned
        declared = [field.made_from(*present(returned, [field.name])) for field in options.row_layout]
        return given.presumed(Layout(declared) if declared else returned)

    def call_for(self, child: Definition, group: Batch) -> Call:
        listed = [(each.name, self._value(each, group)) for each in self.options.variables if each.name]
        inherited = self.variables.copy()
        for name, value in listed:
            if not value.strip():
                inherited.pop(name, None)
        return pipeline_call(child, inherited, listed, pass_all=self.options.inherit_variables)

    def _value(self, variable: PassedVariable, group: Batch) -> str:
        if variable.field in group.layout.names:
            last = group.slice(len(group) - 1)
            # Hop applies the field's mask only in a group that reached its size.
            text = last.text(variable.field)[0] if len(group) == self.groups.size else _unmasked(last, variable.field)
            if text and text.strip():
                return text
        if variable.value.strip():
            return variable.value
        inherits = self.options.inherit_variables and not variable.field.strip()
        return self.variables.get(variable.name, "") if inherits else ""


def _unmasked(row: Batch, name: str) -> str | None:
    """As Java prints the value."""
    kind, value = row.layout[name].type, row.values(name)[0]
    if value is None:
        return None
    if kind is HopType.NUMBER:
        return java_double_text(value)
    if kind is HopType.DATE:
        return str(convert_value(value, _JAVA_DATE, HopType.STRING))
    if kind is HopType.BOOLEAN:
        return str(value).lower()
    return str(value) if kind.is_numeric or kind is HopType.STRING else row.text(name)[0]
