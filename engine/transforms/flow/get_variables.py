from engine.definitions.field_options import FieldOptions
from engine.definitions.options import options, tag
from engine.errors import HopError, RowError
from engine.runtime.description import Description, Given
from engine.runtime.field_source import FieldSource
from engine.values.batch import Batch
from engine.values.convert import convert_value
from engine.values.field import Field
from engine.values.types import HopType, Value, repeated


@options
class VariableField(FieldOptions):
    variable: str = ""

    shown_first = ("name", "variable", "type", "format")

    def to_field(self) -> Field:
        return super().to_field().but(type=HopType.STRING if self.type is HopType.NONE else self.type)


@options
class GetVariablesOptions:
    fields: list[VariableField] = tag("fields/field", factory=list)


class GetVariables(FieldSource[GetVariablesOptions]):
    title = "Get variables"
    category = "Workflow"

    @classmethod
    def describe(cls, options: GetVariablesOptions, given: Given) -> Description:
        return Description(given.input.plus(*(declared.to_field() for declared in options.fields)))

    def process(self, batch: Batch) -> Batch:
        columns = []
        for declared in self.options.fields:
            field = declared.to_field()
            value = self._value(declared.variable, field) if len(batch) else None
            columns.append(repeated(value, field.type, len(batch)))
        return batch.extended(self.outgoing, *columns)

    def _value(self, text: str, field: Field) -> Value:
        try:
            return convert_value(self.resolve(text), field.but(type=HopType.STRING), field.type)
        except RowError as error:
            raise HopError(f"{error} (the value of {text})") from None
