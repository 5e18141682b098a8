from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.fields.error_codes import error_code
from engine.transforms.fields.replacement import Replacement
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.types import HopType, repeated


@options
class SetValueConstantOptions:
    fields: list[Replacement] = tag("fields/field", factory=list)
    resolve_variables: bool = tag("usevar", default=False, label="Use variable in constant")


class SetValueConstant(BatchTransform[SetValueConstantOptions]):
    title = "Set field value to a constant"
    category = "Transform"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: SetValueConstantOptions, given: Given) -> Description:
        layout = given.input
        for each in options.fields:
            layout = layout.replaced(each.name, layout[each.name].made_from())
        return Description(layout)

    def prepare(self, layout: Layout) -> None:
        if not self.options.fields:
            raise HopError("It lists no fields to set")
        self._replacements: dict[int, Replacement] = {}
        for each in self.options.fields:
            if layout.position(each.name) in self._replacements:
                raise HopError(f"Field '{each.name}' is listed more than once")
            resolved = each.resolved_value(self.resolve) if self.options.resolve_variables else each
            self._replacements[layout.position(each.name)] = resolved

    def process(self, batch: Batch) -> Batch:
        every_row = repeated(True, HopType.BOOLEAN, len(batch))
        with error_code("SVC001"):
            for position, replacement in self._replacements.items():
                field = batch.layout[position]
                nulls = repeated(None, field.type, len(batch))
                batch = batch.replace(position, replacement.put_into(nulls, field, every_row))
        return batch
