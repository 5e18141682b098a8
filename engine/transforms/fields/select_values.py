from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import ClassVar, NamedTuple

import polars as pl

from engine.definitions.node import Node
from engine.definitions.option_writing import write_options
from engine.definitions.options import ENCODING, FIELD, MASK, options, read_options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.fields.error_codes import error_code
from engine.values.batch import Batch
from engine.values.convert import convert, retyped
from engine.values.field import Field, Layout
from engine.values.rowwise import map_columns
from engine.values.types import HopType

_UNCHANGED = -2


@options
class Selection:
    name: str = tag(default="", label="Fieldname", offers=FIELD)
    rename: str = tag(default="", label="Rename to")
    length: int = _UNCHANGED
    precision: int = _UNCHANGED

    shown_first: ClassVar[tuple[str, ...]] = ("name", "rename")

    def applied_to(self, field: Field) -> Field:
        return field.but(
            name=self.rename or field.name,
            length=field.length if self.length == _UNCHANGED else self.length,
            precision=field.precision if self.precision == _UNCHANGED else self.precision,
        )


@options
class Removal:
    name: str = tag(default="", label="Fieldname", offers=FIELD)


@options
class MetadataChange(Selection):
    type: HopType = HopType.NONE
    length: int = -1
    precision: int = -1
    conversion_mask: str = tag(default="", refers_to=MASK, label="Format")
    date_format_lenient: bool = False
    date_format_locale: str = tag(default="", label="Date locale")
    date_format_timezone: str = tag(default="", label="Date time zone")
    lenient_string_to_number: bool = tag(default=False, label="Lenient number conversion")
    decimal_symbol: str = ""
    grouping_symbol: str = ""
    currency_symbol: str = ""
    encoding: str = tag(default="", offers=ENCODING)
    rounding: str = tag("roundingType", default="", label="Rounding type")

    shown_first = ("name", "rename", "type", "conversion_mask")

    def formatted(self, field: Field) -> Field:
        return field.but(
            mask=self.conversion_mask or field.mask,
            lenient_dates=self.date_format_lenient,
            date_locale=self.date_format_locale,
            date_zone=self.date_format_timezone,
            lenient_numbers=self.lenient_string_to_number,
            decimal=self.decimal_symbol or field.decimal,
            group=self.grouping_symbol or field.group,
            currency=self.currency_symbol or field.currency,
            encoding=self.encoding or field.encoding,
            rounding=self.rounding or field.rounding,
            read_as=None,
        )

    def applied_to(self, field: Field) -> Field:
        if self.type not in (HopType.NONE, field.type):
            field = retyped(field, self.type).but(precision=field.reported_precision)
        return super().applied_to(self.formatted(field))


def _write_change(change: MetadataChange, node: Node) -> None:
    before = read_options(MetadataChange, node) if node.children else None
    write_options(change, node, before)
    if not before:
        # Or Hop would leave a lazily read field as bytes.
        node.set("storage_type", "normal")


@options
class SelectValuesOptions:
    selections: list[Selection] = tag("fields/field", factory=list, label="Select & alter")
    select_unspecified: bool = tag(
        "fields/select_unspecified", default=False, label="Include unspecified fields, ordered by name"
    )
    removals: list[Removal] = tag("fields/remove", factory=list, label="Fields to remove")
    changes: list[MetadataChange] = tag(
        "fields/meta", factory=list, write=_write_change, label="Fields to alter the meta-data for"
    )


class Plan(NamedTuple):
    output: Layout
    # Of each output field, its position in the input.
    sources: list[int]
    # By output position, the field as its values are read for conversion.
    converted: dict[int, Field]


class SelectValues(BatchTransform[SelectValuesOptions]):
    title = "Select values"
    category = "Transform"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: SelectValuesOptions, given: Given) -> Description:
        return Description(_plan(options, given.input, given.name).output)

    def open(self) -> None:
        if not (self.options.selections or self.options.removals or self.options.changes):
            raise HopError("It has no fields to select, remove or change")

    def prepare(self, layout: Layout) -> None:
        _, self._sources, self._converted = _plan(self.options, layout, self.name)

    def process(self, batch: Batch) -> Batch:
        with error_code("SELECT001", names_field=True):
            changed = dict(map_columns(partial(self._changed, batch), self._converted))
        stored = batch.frame.get_columns()
        columns = [changed.get(position, stored[source]) for position, source in enumerate(self._sources)]
        return Batch.from_columns(self.outgoing, columns, len(batch))

    def _changed(self, batch: Batch, position: int) -> tuple[int, pl.Series]:
        source, target = self._converted[position], self.outgoing[position].type
        column = batch.carried(self._sources[position])
        return position, column if source.type is target else convert(column, source, target)


def _plan(options: SelectValuesOptions, layout: Layout, origin: str) -> Plan:
    layout, sources = _selected(options, layout)
    removed = {layout.position(removal.name) for removal in options.removals}
    sources = [source for position, source in enumerate(sources) if position not in removed]
    layout = layout.without(removed)

    _refuse_repeats(change.name for change in options.changes)
    positions = [layout.position(change.name) for change in options.changes]
    fields, converted = list(layout), {}
    for position, change in zip(positions, options.changes, strict=True):
        converted[position] = change.formatted(fields[position])
        changed = change.applied_to(fields[position]).but(origin=origin)
        if changed.type is not fields[position].type:
            # Hop adds it anew, so if its name is taken, it is the one that gets a suffix.
            changed = Layout([*fields[:position], *fields[position + 1 :], changed])[-1]
        fields[position] = changed
    return Plan(layout.like(fields), sources, converted)


def _selected(options: SelectValuesOptions, layout: Layout) -> tuple[Layout, list[int]]:
    """The fields after selecting, and the position of each in the input."""
    selections = options.selections
    if not selections:
        return layout, list(range(len(layout)))
    positions = [layout.position(selection.name) for selection in selections]
    _refuse_repeats(selection.rename or selection.name for selection in selections)
    fields = [selection.applied_to(layout[selection.name]) for selection in selections]
    if not options.select_unspecified:
        return Layout(fields), positions
    others = sorted(set(range(len(layout))) - set(positions), key=lambda position: layout[position].name)
    return layout.like([*fields, *(layout[position] for position in others)]), positions + others


def _refuse_repeats(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise HopError(f"Field '{name}' is listed more than once")
