import re
from functools import reduce

import polars as pl

from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.convert import convert
from engine.values.field import Field, Layout
from engine.values.rowwise import only
from engine.values.types import HopType, repeated

# Within each, a later type can hold the values of an earlier one.
_WIDENINGS = ((HopType.INTEGER, HopType.NUMBER, HopType.BIG_NUMBER), (HopType.DATE, HopType.TIMESTAMP))


@options
class CoalescedField:
    name: str = ""
    type: HopType = HopType.NONE
    remove_inputs: bool = tag("remove", default=False)
    input: str = ""

    @property
    def inputs(self) -> list[str]:
        return [name for name in re.split(r"\s*,\s*", self.input) if name]


@options
class CoalesceOptions:
    fields: list[CoalescedField] = tag("fields/field", factory=list)
    empty_is_null: bool = False


class Coalesce(BatchTransform[CoalesceOptions]):
    title = "Coalesce fields"

    def prepare(self, layout: Layout) -> None:
        self._targets: list[tuple[Field, list[int]]] = []
        removed: set[int] = set()
        for each in self.options.fields:
            name = self.resolve(each.name.strip())
            if not name:
                raise HopError(f"The result of coalescing '{each.input}' has no name")
            sources = [layout.position(source) for source in each.inputs]
            kinds = [layout[source].type for source in sources] if each.type is HopType.NONE else [each.type]
            field = Field(name, reduce(_common_type, kinds or [HopType.STRING]), origin=self.name)
            self._targets.append((field.but(is_long=any(layout[source].is_long for source in sources)), sources))
            if each.remove_inputs:
                removed.update(layout.position(source) for source in each.inputs if source != name)
        self._kept = [position for position in range(len(layout)) if position not in removed]

    def process(self, batch: Batch) -> Batch:
        output = batch.select(self._kept)
        for field, sources in self._targets:
            column = self._first_present(batch, sources, field)
            is_new = field.name not in output.layout
            output = output.append((field, column)) if is_new else output.replace(field.name, column, field)
        return output

    def _first_present(self, batch: Batch, sources: list[int], target: Field) -> pl.Series:
        result = Batch.nulls(Layout([target]), len(batch)).carried(0)
        open_rows = repeated(True, HopType.BOOLEAN, len(batch))
        for source in sources:
            column, field = batch.carried(source), batch.layout[source]
            present = column.is_not_null()
            if column.dtype == pl.Binary:
                present &= column.bin.size() > 0
            elif column.dtype == pl.String and self.options.empty_is_null:
                present &= column != ""
            chosen = open_rows & present
            result = convert(only(column, chosen), field, target.type).cast(result.dtype).zip_with(chosen, result)
            open_rows &= ~present
        return result


def _common_type(first: HopType, second: HopType) -> HopType:
    if first is second:
        return first
    related = (kinds for kinds in _WIDENINGS if first in kinds and second in kinds)
    return next((max(first, second, key=kinds.index) for kinds in related), HopType.STRING)
