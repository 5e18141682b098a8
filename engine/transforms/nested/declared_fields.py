"""The fields that a transform says it will be given from outside its pipeline."""

from engine.definitions.field_options import FieldOptions
from engine.definitions.options import options, tag
from engine.runtime.description import Description, Given
from engine.values.batch import Batch
from engine.values.field import Layout, OpenLayout


@options
class DeclaredFields:
    fields: list[FieldOptions] = tag("fields/field", factory=list)

    @property
    def layout(self) -> Layout:
        return Layout(field.to_field() for field in self.fields)

    def no_rows(self) -> Batch:
        return Batch.nulls(self.layout, 0)

    def description(self, sent: Layout | None, given: Given) -> Description:
        """Rows keep the layout that they are `sent` with. Where nobody tells of that, it is the declared one."""
        if sent or isinstance(sent, OpenLayout):
            return Description(sent)
        return Description(given.presumed(self.layout) if self.fields else OpenLayout())
