"""The fields that a transform says it will be given from outside its pipeline."""

from engine.definitions.field_options import FieldOptions
from engine.definitions.options import options, tag
from engine.values.batch import Batch
from engine.values.field import Layout


@options
class DeclaredFields:
    fields: list[FieldOptions] = tag("fields/field", factory=list)

    def no_rows(self) -> Batch:
        return Batch.nulls(Layout(field.to_field() for field in self.fields), 0)
