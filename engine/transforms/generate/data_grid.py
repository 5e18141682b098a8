from itertools import chain, repeat

from engine.definitions.field_options import FieldOptions
from engine.definitions.options import options, tag
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.values.batch import Batch
from engine.values.convert import parse_value
from engine.values.field import Field, Layout
from engine.values.sizes import batched, row_size
from engine.values.types import HopType, Value


@options
class GridField(FieldOptions):
    length: int = tag(default=-1, missing=0)
    precision: int = tag(default=-1, missing=0)
    set_empty_string: bool = False

    def to_field(self) -> Field:
        field = super().to_field()
        return field.but(type=HopType.STRING) if self.type is HopType.NONE else field

    def read(self, text: str) -> Value:
        if self.set_empty_string:
            return "" if self.type in (HopType.STRING, HopType.NONE) else None
        return parse_value(text, self.to_field()) if text else None


@options
class GridLine:
    items: list[str] = tag("item", factory=list)


@options
class DataGridOptions:
    fields: list[GridField] = tag("fields/field", factory=list)
    lines: list[GridLine] = tag("data/line", factory=list, label="Data")


class DataGrid(Transform[DataGridOptions]):
    title = "Data grid"
    category = "Input"

    @classmethod
    def describe(cls, options: DataGridOptions, given: Given) -> Description:
        return Description(Layout(field.to_field() for field in options.fields if field.name))

    def run(self) -> None:
        layout = self.description().output
        if not self.options.lines:
            self.emit(Batch.nulls(layout, 0))
        for rows in batched((self._row(line.items) for line in self.options.lines), row_size):
            self.emit(Batch.from_rows(layout, rows))

    def _row(self, items: list[str]) -> list[Value]:
        cells = zip(self.options.fields, chain(items, repeat("")), strict=False)
        return [field.read(text) for field, text in cells if field.name]
