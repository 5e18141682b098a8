from dataclasses import replace

from engine.definitions.options import MASK, options, tag
from engine.errors import HopError
from engine.runtime.transform import BatchTransform
from engine.transforms.fields.error_codes import error_code
from engine.transforms.fields.replacement import Replacement
from engine.values.batch import Batch
from engine.values.compare import is_null
from engine.values.field import Layout
from engine.values.rowwise import map_columns
from engine.values.types import HopType


@options
class IfNullOptions:
    by_field: bool = tag("selectFields", default=False)
    fields: list[Replacement] = tag("fields/field", factory=list)
    by_type: bool = tag("selectValuesType", default=False)
    # Each is named after a type.
    types: list[Replacement] = tag("valuetypes/valuetype", factory=list)
    value_for_all: str | None = tag("replaceAllByValue", default=None)
    date_mask_for_all: str = tag("replaceAllMask", default="", refers_to=MASK)
    empty_string_for_all: bool = tag("setEmptyStringAll", default=False)


class IfNull(BatchTransform[IfNullOptions]):
    title = "If null"
    supports_error_hop = True

    def prepare(self, layout: Layout) -> None:
        self._replacements = [
            (position, replace(each.resolved_value(self.resolve), mask=self.resolve(each.mask)))
            for position, each in self._chosen(layout)
        ]

    def process(self, batch: Batch) -> Batch:
        def fill(each: tuple[int, Replacement]) -> None:
            nonlocal batch
            position, replacement = each
            column, field = batch.column(position), batch.layout[position]
            if (nulls := is_null(column, field)).any():
                batch = batch.replace(position, replacement.put_into(column, field, nulls))

        with error_code("IFNULL001"):
            map_columns(fill, self._replacements)
        return batch

    def _chosen(self, layout: Layout) -> list[tuple[int, Replacement]]:
        chosen = self.options
        if chosen.by_field:
            if not chosen.fields:
                raise HopError("It is set to work on selected fields, but lists none")
            return [(layout.position(each.name), each) for each in chosen.fields]
        if chosen.by_type:
            if not chosen.types:
                raise HopError("It is set to work on selected types, but lists none")
            by_type = {_type_named(each.name): each for each in chosen.types}
            return [(position, by_type[field.type]) for position, field in enumerate(layout) if field.type in by_type]
        for_dates = Replacement(value=chosen.value_for_all, mask=chosen.date_mask_for_all)
        for_others = Replacement(value=chosen.value_for_all, set_empty_string=chosen.empty_string_for_all)
        return [
            (position, for_dates if field.type.is_temporal else for_others) for position, field in enumerate(layout)
        ]


def _type_named(name: str) -> HopType:
    try:
        return HopType(name)
    except ValueError:
        raise HopError(f"'{name}' is not a type") from None
