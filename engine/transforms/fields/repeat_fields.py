from enum import Enum

import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.kernels.neighbours import Neighbours
from engine.kernels.ordering import Ordering
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.compare import is_null
from engine.values.field import Layout
from engine.values.rowwise import only


class Renewal(Enum):
    """When a row's own value takes the place of the one being repeated, besides at the start of a group."""

    NEVER = "previous"
    UNLESS_NULL = "previous_when_null"
    WHEN_INDICATED = "current_when_indicated"


@options
class RepeatedField:
    renewal: Renewal = tag("type", default=Renewal.NEVER, label="Repeat type")
    source_field: str = tag(default="", offers=FIELD)
    target_field: str = ""
    indicator_field: str = tag("indicator_field_name", default="", label="Indicator field name", offers=FIELD)
    indicator_value: str = ""


@options
class RepeatFieldsOptions:
    group_fields: list[str] = tag("group_fields/group_field", factory=list, offers=FIELD)
    fields: list[RepeatedField] = tag("repeats/field", factory=list, label="The fields to repeat")


class RepeatFields(BatchTransform[RepeatFieldsOptions]):
    title = "Repeat fields"
    category = "Utility"

    @classmethod
    def describe(cls, options: RepeatFieldsOptions, given: Given) -> Description:
        layout, added = given.input, []
        uses = [layout[name] for name in options.group_fields]
        for each in options.fields:
            if target := given.resolve(each.target_field):
                added.append(layout[given.resolve(each.source_field)].but(name=target))
                if each.renewal is Renewal.WHEN_INDICATED:
                    uses.append(layout[given.resolve(each.indicator_field)])
        return Description(layout.plus(*added), uses=uses)

    def prepare(self, layout: Layout) -> None:
        self._groups = Neighbours(Ordering.of(layout, self.options.group_fields))
        self._fields = [each for each in self.options.fields if self.resolve(each.target_field)]
        # By the field's place in that list, its value in the last row so far.
        self._last: dict[int, Batch] = {}

    def process(self, batch: Batch) -> Batch:
        renewals = [self._renewals(batch, each) for each in self._fields]
        starts = self._groups.starts(batch)
        columns = []
        for number, (each, renewed) in enumerate(zip(self._fields, renewals, strict=True)):
            # As stored, so that a lazily read value keeps the text that its file had.
            own = batch.select([self.resolve(each.source_field)])
            if each.renewal is Renewal.UNLESS_NULL:
                own = Batch.from_columns(own.layout, [only(own.frame.to_series(), renewed)])
            # Position 0 is the value that the batch before left.
            candidates = Batch.concat([self._last.get(number) or Batch.nulls(own.layout, 1), own])
            positions = only(pl.int_range(1, len(batch) + 1, eager=True), starts | renewed).forward_fill().fill_null(0)
            repeated = candidates.take(positions)
            if len(batch):
                self._last[number] = repeated.slice(len(batch) - 1)
            columns.append(repeated.frame.to_series())
        return batch.extended(self.outgoing, *columns)

    def _renewals(self, batch: Batch, declared: RepeatedField) -> pl.Series:
        if declared.renewal is Renewal.NEVER:
            return pl.repeat(False, len(batch), eager=True)
        if declared.renewal is Renewal.UNLESS_NULL:
            source = self.resolve(declared.source_field)
            return ~is_null(batch.column(source), batch.layout[source])
        name = self.resolve(declared.indicator_field)
        indicators = batch.text(name).fill_null("")
        if (indicators == "").any():
            raise HopError(f"A row has no value in the indicator field '{name}'")
        return indicators == declared.indicator_value
