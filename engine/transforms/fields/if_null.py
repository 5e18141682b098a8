from dataclasses import replace

from engine.definitions.options import MASK, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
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
    by_field: bool = tag("selectFields", default=False, label="Select fields")
    fields: list[Replacement] = tag("fields/field", factory=list, when="by_field")
    by_type: bool = tag("selectValuesType", default=False, label="Select value type")
    # Each is named after a type.
    types: list[Replacement] = tag(
        "valuetypes/valuetype",
        factory=list,
        label="Value types",
        when="by_type",
        suggest=lambda options, given: [
            Replacement(name=each.value) for each in {field.type: None for field in given.input}
        ],
    )
    value_for_all: str | None = tag("replaceAllByValue", default=None, label="Replace by value")
    date_mask_for_all: str = tag("replaceAllMask", default="", refers_to=MASK, label="Mask (Date)")
    empty_string_for_all: bool = tag("setEmptyStringAll", default=False, label="Set empty string")

    def replacements_in(self, layout: Layout) -> list[tuple[int, Replacement]]:
        """Each with the position of its field."""
        if self.by_field:
            if not self.fields:
                raise HopError("It is set to work on selected fields, but lists none")
            return [(layout.position(each.name), each) for each in self.fields]
        if self.by_type:
            if not self.types:
                raise HopError("It is set to work on selected types, but lists none")
            by_type = {_type_named(each.name): each for each in self.types}
            return [(position, by_type[field.type]) for position, field in enumerate(layout) if field.type in by_type]
        for_dates = Replacement(value=self.value_for_all, mask=self.date_mask_for_all)
        for_others = Replacement(value=self.value_for_all, set_empty_string=self.empty_string_for_all)
        return [
            (position, for_dates if field.type.is_temporal else for_others) for position, field in enumerate(layout)
        ]


class IfNull(BatchTransform[IfNullOptions]):
    title = "If null"
    category = "Transform"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: IfNullOptions, given: Given) -> Description:
        layout = given.input
        return Description(layout, uses=[layout[position] for position, _ in options.replacements_in(layout)])

    def prepare(self, layout: Layout) -> None:
        self._replacements = [
            (position, replace(each.resolved_value(self.resolve), mask=self.resolve(each.mask)))
            for position, each in self.options.replacements_in(layout)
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


def _type_named(name: str) -> HopType:
    try:
        return HopType(name)
    except ValueError:
        raise HopError(f"'{name}' is not a type") from None
