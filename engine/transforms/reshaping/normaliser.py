import polars as pl

from engine.definitions.options import options, tag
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
    name: str = ""
    label: str = tag("value", default="")
    target: str = tag("norm", default="")


@options
class NormaliserOptions:
    label_field: str = tag("typefield", default="")
    fields: list[NormalisedField] = tag("fields/field", factory=list)


class Normaliser(BatchTransform[NormaliserOptions]):
    """Makes a row for each label, of the fields that have it."""

    title = "Row normaliser"

    def prepare(self, layout: Layout) -> None:
        self._targets: dict[str, Field] = {}
        by_label: dict[str, list[NormalisedField]] = {}
        for each in self.options.fields:
            target = self._targets.setdefault(each.target, layout[each.name].but(name=each.target, read_as=None))
            self._targets[each.target] = target.but(is_long=target.is_long or layout[each.name].is_long)
            by_label.setdefault(each.label, []).append(each)
        self._sources = {label: self._sources_of(fields) for label, fields in by_label.items()}
        used = {layout.position(each.name) for each in self.options.fields}
        self._kept = [position for position in range(len(layout)) if position not in used]
        label_field = Field(self.options.label_field, length=max(map(utf16_length_value, by_label), default=0))
        # A new field gets a suffix even if the one whose name it has is left out.
        self._added = layout.plus(label_field, *self._targets.values()).fields[len(layout) :]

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
        return batch.select(self._kept).take(rows).append(*zip(self._added, columns, strict=True))

    def _sources_of(self, fields: list[NormalisedField]) -> dict[str, str]:
        """By target. Where one label names a target twice, its fields fill the targets from left to right."""
        named = {each.target: each.name for each in fields}
        return (
            named
            if len(named) == len(fields)
            else dict(zip(self._targets, (each.name for each in fields), strict=False))
        )


def _as_type(batch: Batch, name: str, target: Field) -> pl.Series:
    """Hop converts nothing here, so a String field shows other values as they were read, or as Java prints them."""
    source, kind = batch.layout[name], target.type
    if source.type is kind:
        return batch.column(name) if kind is HopType.STRING else batch.column_for(name, target)
    if kind is not HopType.STRING:
        return _converted(batch, name, kind).cast(pl.String if target.keeps_digits else kind.dtype)
    if source.read_as:
        return batch.frame.to_series(batch.layout.position(name))
    return java_text(batch.carried(name), source.type)


def _converted(batch: Batch, name: str, kind: HopType) -> pl.Series:
    """Nobody asked for this conversion, so it must keep the value."""
    source, values = batch.layout[name].but(read_as=None), batch.column_as(name, kind)
    if source.type is not HopType.STRING:
        back = convert(values, source.but(type=kind), source.type)
        cause = f"A value of field '{name}' would change as {kind.value}, the type of the new field's first source"
        refuse(compare(batch.carried(name), source, back, source) != 0, f"{cause}. Give its sources one type")
    return values
