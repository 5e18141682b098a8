import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.compare import is_null
from engine.values.convert import convert
from engine.values.field import Field, Layout, Trim
from engine.values.rowwise import only
from engine.values.text import trim
from engine.values.types import HopType


@options
class Part:
    """Hop also saves a type and a mask here, but shows each value through the mask that it arrives with."""

    name: str = tag(default="", offers=FIELD)
    if_null: str = tag("nullif", default="", label="Null")
    trim: Trim = tag("trim_type", default=Trim.NONE, label="Trim type")


@options
class ConcatFieldsOptions:
    parts: list[Part] = tag("fields/field", factory=list, label="Fields")
    separator: str = ""
    enclosure: str = ""
    force_enclosure: bool = False
    skip_value_empty: bool = tag(default=False, label="Skip empty")
    target: str = tag("ConcatFields/targetFieldName", default="", label="Target field name")
    target_length: int = tag("ConcatFields/targetFieldLength", default=0, label="Length of target field")
    remove_parts: bool = tag(
        "ConcatFields/removeSelectedFields", default=False, label="Remove concatenated fields from output"
    )

    shown_first = ("target", "separator", "parts", "remove_parts")

    def parts_in(self, layout: Layout) -> list[Part]:
        return self.parts or [Part(name=name) for name in layout.names]


class ConcatFields(BatchTransform[ConcatFieldsOptions]):
    title = "Concat fields"
    category = "Transform"

    @classmethod
    def describe(cls, options: ConcatFieldsOptions, given: Given) -> Description:
        layout = given.input
        positions = {layout.position(part.name) for part in options.parts_in(layout)}
        parts = (layout[position] for position in positions)
        target = Field(options.target, length=options.target_length, precision=0).made_from(*parts)
        return Description((layout.without(positions) if options.remove_parts else layout).plus(target))

    def open(self) -> None:
        if not self.options.target:
            raise HopError("The target field has no name")

    def process(self, batch: Batch) -> Batch:
        parts = self.options.parts_in(batch.layout)
        texts = [pl.lit(self._text(batch, part)) for part in parts] or [pl.repeat("", len(batch))]
        joined = pl.concat_str(texts, separator=self.resolve(self.options.separator), ignore_nulls=True)
        if self.options.remove_parts:
            batch = batch.select(self.outgoing.names[:-1])
        return batch.extended(self.outgoing, pl.select(joined).to_series())

    def _text(self, batch: Batch, part: Part) -> pl.Series:
        """Null where the part is skipped."""
        values, field = batch.carried(part.name), batch.layout[part.name]
        texts = trim(convert(values, field.but(trim=Trim.NONE), HopType.STRING), part.trim)
        texts = only(texts, ~is_null(values, field)).fill_null(part.if_null)
        if self.options.skip_value_empty:
            texts = only(texts, texts != "")
        if self.options.force_enclosure:
            enclosure = self.resolve(self.options.enclosure)
            texts = enclosure + texts + enclosure
        return texts
