from collections import Counter
from collections.abc import Iterable
from functools import partial

import polars as pl

from engine.definitions.options import MASK, options, tag
from engine.errors import HopError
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
    name: str = ""
    rename: str = ""
    length: int = _UNCHANGED
    precision: int = _UNCHANGED

    def applied_to(self, field: Field) -> Field:
        return field.but(
            name=self.rename or field.name,
            length=field.length if self.length == _UNCHANGED else self.length,
            precision=field.precision if self.precision == _UNCHANGED else self.precision,
        )


@options
class Removal:
    name: str = ""


@options
class MetadataChange(Selection):
    type: HopType = HopType.NONE
    length: int = -1
    precision: int = -1
    conversion_mask: str = tag(default="", refers_to=MASK)
    date_format_lenient: bool = False
    date_format_locale: str = ""
    date_format_timezone: str = ""
    lenient_string_to_number: bool = False
    decimal_symbol: str = ""
    grouping_symbol: str = ""
    currency_symbol: str = ""
    encoding: str = ""
    rounding: str = tag("roundingType", default="")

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


@options
class SelectValuesOptions:
    selections: list[Selection] = tag("fields/field", factory=list)
    select_unspecified: bool = tag("fields/select_unspecified", default=False)
    removals: list[Removal] = tag("fields/remove", factory=list)
    changes: list[MetadataChange] = tag("fields/meta", factory=list)


class SelectValues(BatchTransform[SelectValuesOptions]):
    title = "Select values"
    supports_error_hop = True

    def open(self) -> None:
        if not (self.options.selections or self.options.removals or self.options.changes):
            raise HopError("It has no fields to select, remove or change")

    def prepare(self, layout: Layout) -> None:
        layout, positions = self._selected(layout)
        removed = {layout.position(removal.name) for removal in self.options.removals}
        kept = [position for position in range(len(layout)) if position not in removed]
        self._sources = [positions[position] for position in kept]
        layout = Layout(layout[position] for position in kept)

        _refuse_repeats(change.name for change in self.options.changes)
        fields = list(layout)
        # By output position, the field as its values are read for conversion.
        self._converted: dict[int, Field] = {}
        for change in self.options.changes:
            position = layout.position(change.name)
            self._converted[position] = change.formatted(fields[position])
            changed = change.applied_to(fields[position]).but(origin=self.name)
            if changed.type is not fields[position].type:
                # Hop adds it anew, so if its name is taken, it is the one that gets a suffix.
                changed = Layout([*fields[:position], *fields[position + 1 :], changed])[-1]
            fields[position] = changed
        self._layout = Layout(fields)

    def process(self, batch: Batch) -> Batch:
        with error_code("SELECT001", names_field=True):
            changed = dict(map_columns(partial(self._changed, batch), self._converted))
        stored = batch.frame.get_columns()
        columns = [changed.get(position, stored[source]) for position, source in enumerate(self._sources)]
        return Batch.from_columns(self._layout, columns, len(batch))

    def _changed(self, batch: Batch, position: int) -> tuple[int, pl.Series]:
        source, target = self._converted[position], self._layout[position].type
        column = batch.carried(self._sources[position])
        return position, column if source.type is target else convert(column, source, target)

    def _selected(self, layout: Layout) -> tuple[Layout, list[int]]:
        """The fields after selecting, and the position of each in the input."""
        selections = self.options.selections
        if not selections:
            return layout, list(range(len(layout)))
        positions = [layout.position(selection.name) for selection in selections]
        _refuse_repeats(selection.rename or selection.name for selection in selections)
        fields = [selection.applied_to(layout[selection.name]) for selection in selections]
        if self.options.select_unspecified:
            others = sorted(set(range(len(layout))) - set(positions), key=lambda position: layout[position].name)
            positions += others
            fields += [layout[position] for position in others]
        return Layout(fields), positions


def _refuse_repeats(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise HopError(f"Field '{name}' is listed more than once")
