from engine.definitions.options import FIELD, options, tag
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.compare import equality_key
from engine.values.convert import convert_value, retyped
from engine.values.field import Field
from engine.values.rowwise import only
from engine.values.types import HopType, column_of


@options
class NullValue:
    name: str = tag(default="", offers=FIELD)
    value: str = tag(default="", label="Value to turn to NULL")


@options
class NullIfOptions:
    fields: list[NullValue] = tag("fields/field", factory=list)


class NullIf(BatchTransform[NullIfOptions]):
    title = "Null if"
    category = "Transform"

    @classmethod
    def describe(cls, options: NullIfOptions, given: Given) -> Description:
        layout = given.input
        return Description(layout, uses=[layout[each.name] for each in options.fields])

    def process(self, batch: Batch) -> Batch:
        for each in self.options.fields if len(batch) else ():
            column, field = batch.column(each.name), batch.layout[each.name]
            # Hop reads the value with the field's mask, but not with its symbols or its zone.
            value = convert_value(each.value, Field(field.name, mask=retyped(field, HopType.STRING).mask), field.type)
            differs = equality_key(column, field).ne_missing(equality_key(column_of([value], field.type), field))
            batch = batch.replace(each.name, only(column, differs))
        return batch
