import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.compare import compare
from engine.values.convert import convert
from engine.values.field import Field, Layout
from engine.values.java_text import java_text
from engine.values.rowwise import refuse
from engine.values.sizes import VALUE_BYTES
from engine.values.text import utf16_length_value
from engine.values.types import HopType, column_of


@options
class NormalisedField:
    name: str = tag(default="", offers=FIELD)
    label: str = tag("value", default="", label="Type")
    target: str = tag("norm", default="", label="New field")


@options
class NormaliserOptions:
    label_field: str = tag("typefield", default="", label="Type field")
    fields: list[NormalisedField] = tag("fields/field", factory=list)

    @property
    def targets(self) -> list[str]:
        return list(dict.fromkeys(each.target for each in self.fields))

    def sources(self) -> dict[str, dict[str, str]]:
        """By label and then by target. A label that names a target twice fills the targets from left to right."""
        by_label: dict[str, list[NormalisedField]] = {}
        for each in self.fields:
            by_label.setdefault(each.label, []).append(each)
        sources = {}
        for label, fields in by_label.items():
            sources[label] = {each.target: each.name for each in fields}
            if len(sources[label]) < len(fields):
                sources[label] = dict(zip(self.targets, (each.name for each in fields), strict=False))
        return sources

    def kept_positions(self, layout: Layout) -> list[int]:
        used = {layout.position(each.name) for each in self.fields}
        return [position for position in range(len(layout)) if position not in used]


class Normaliser(BatchTransform[NormaliserOptions]):
    """Makes a row for each label, of the fields that have it."""

    title = "Row normaliser"
    category = "Transform"

    @classmethod
    def describe(cls, options: NormaliserOptions, given: Given) -> Description:
        layout, sources = given.input, options.sources()
        kept = [layout[position] for position in options.kept_positions(layout)]
        added = [Field(options.label_field, length=max(map(utf16_length_value, sources), default=0))]
        for target in options.targets:
            named = [layout[each.name] for each in options.fields if each.target == target]
            field = named[0].but(name=target, read_as=None, is_long=any(each.is_long for each in named))
            added.append(field.made_from(*(layout[each[target]] for each in sources.values() if target in each)))
        # A new field gets a suffix even if the one whose name it has is left out.
        return Description(Layout([*kept, *layout.plus(*added).fields[len(layout) :]]))

    def prepare(self, layout: Layout) -> None:
        self._sources, self._kept = self.options.sources(), self.options.kept_positions(layout)
        self._targets = dict(zip(self.options.targets, self.outgoing.fields[len(self._kept) + 1 :], strict=True))

    def growth(self, batch: Batch) -> float:
        labels = len({each.label for each in self.options.fields})
        return labels * VALUE_BYTES * (max(len(batch.layout) - len(self.options.fields), 0) + 2)

    def process(self, batch: Batch) -> Batch:
        count = len(self._sources)
        numbers = pl.int_range(len(batch) * count, dtype=pl.UInt32, eager=True)
        rows, labels = numbers // max(count, 1), numbers % max(count, 1)
        columns = [column_of((label or None for label in self._sources), HopType.STRING).gather(labels)]
        for target, field in self._targets.items():
            stacked = [
                _as_type(batch, sources[target], field)
                if target in sources
                else Batch.nulls(Layout([field]), len(batch)).carried(0)
                for sources in self._sources.values()
            ]
            columns.append(pl.concat(stacked, rechunk=True).gather(labels * len(batch) + rows))
        return batch.select(self._kept).take(rows).extended(self.outgoing, *columns)


def _as_type(batch: Batch, name: str, target: Field) -> pl.Series:
    """Hop converts nothing here, so a String field shows other values as they were read, or as Java prints them."""
    source, kind = batch.layout[name], target.type
    if source.type is kind:
        return batch.column(name) if kind is HopType.STRING else batch.column_for(name, target)
    if kind is not HopType.STRING:
        return _converted(batch, name, kind).cast(pl.String if target.keeps_digits else kind.dtype)
    if source.read_as:
        return batch.stored(name)
    return java_text(batch.carried(name), source.type)


def _converted(batch: Batch, name: str, kind: HopType) -> pl.Series:
    """Nobody asked for this conversion, so it must keep the value."""
    source, values = batch.layout[name].but(read_as=None), batch.column_as(name, kind)
    if source.type is not HopType.STRING:
        back = convert(values, source.but(type=kind), source.type)
        cause = f"A value of field '{name}' would change as {kind.value}, the type of the new field's first source"
        refuse(compare(batch.carried(name), source, back, source) != 0, f"{cause}. Give its sources one type")
    return values
