from collections.abc import Iterable

from engine.definitions.options import options, tag
from engine.expressions.java.compiler import read_java
from engine.expressions.java.expression import JavaExpression, fields_used
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.expressions.computed_field import ComputedField, refusals_of
from engine.values.batch import Batch
from engine.values.convert import convert
from engine.values.field import Field


@options
class JavaExpressionsOptions:
    fields: list[ComputedField] = tag("formula", factory=list)


class JavaExpressions(BatchTransform[JavaExpressionsOptions]):
    title = "User defined Java expression"
    category = "Scripting"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: JavaExpressionsOptions, given: Given) -> Description:
        layout = given.input
        for declared in options.fields:
            layout = declared.added_to(layout, fields_used(declared.text, layout))
        return Description(layout)

    @classmethod
    def refusals(cls, options: JavaExpressionsOptions) -> Iterable[str]:
        return refusals_of(read_java, (field.text for field in options.fields))

    def open(self) -> None:
        self._expressions: dict[int, JavaExpression] = {}

    def process(self, batch: Batch) -> Batch:
        for number, declared in enumerate(self.options.fields):
            # Each may use the fields that those before it added.
            if number not in self._expressions:
                self._expressions[number] = JavaExpression(declared.text, batch.layout, self.variables)
            values = self._expressions[number].values(batch, declared.type, "UJE001")
            target = declared.field_in(batch.layout)
            batch = declared.store(batch, convert(values, Field(target.name, declared.type), target.type))
        return batch
