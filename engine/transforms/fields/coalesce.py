import re
from functools import reduce
from typing import NamedTuple

import polars as pl

from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given, Surroundings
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
    remove_inputs: bool = tag("remove", default=False, label="Remove fields")
    input: str = tag(default="", label="Input fields")

    @property
    def inputs(self) -> list[str]:
        return [name for name in re.split(r"\s*,\s*", self.input) if name]


@options
class CoalesceOptions:
    fields: list[CoalescedField] = tag("fields/field", factory=list)
    empty_is_null: bool = False


class Target(NamedTuple):
    field: Field
    # The positions of the fields that it takes the first value of.
    sources: list[int]


class Coalesce(BatchTransform[CoalesceOptions]):
    title = "Coalesce fields"
    category = "Transform"

    @classmethod
    def describe(cls, options: CoalesceOptions, given: Given) -> Description:
        layout = given.input
        targets, removed = _plan(options, layout, given)
        output = layout.without(removed)
        for each, (field, sources) in zip(options.fields, targets, strict=True):
            if each.type is HopType.NONE and any(layout[source].type is HopType.NONE for source in sources):
                field = field.but(type=HopType.NONE)
            output = output.replaced(field.name, field) if field.name in output else output.plus(field)
        return Description(output)

    def prepare(self, layout: Layout) -> None:
        self._targets, removed = _plan(self.options, layout, self)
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


def _plan(options: CoalesceOptions, layout: Layout, owner: Surroundings) -> tuple[list[Target], set[int]]:
    """The results, and the positions of the fields to remove."""
    targets = []
    removed: set[int] = set()
    for each in options.fields:
        name = owner.resolve(each.name.strip())
        if not name:
            raise HopError(f"The result of coalescing '{each.input}' has no name")
        sources = [layout[source] for source in each.inputs]
        kinds = [source.type for source in sources] if each.type is HopType.NONE else [each.type]
        kind, is_long = reduce(_common_type, kinds or [HopType.STRING]), any(source.is_long for source in sources)
        field = Field(name, kind, origin=owner.name, is_long=is_long).made_from(*sources)
        targets.append(Target(field, [*map(layout.position, each.inputs)]))
        if each.remove_inputs:
            removed.update(layout.position(source) for source in each.inputs if source != name)
    return targets, removed


def _common_type(first: HopType, second: HopType) -> HopType:
    if first is second:
        return first
    related = (kinds for kinds in _WIDENINGS if first in kinds and second in kinds)
    return next((max(first, second, key=kinds.index) for kinds in related), HopType.STRING)
