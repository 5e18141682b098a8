"""What the transforms that rewrite or take apart a String field have in common."""

import polars as pl

from engine.definitions.field_options import FieldOptions
from engine.definitions.options import FIELD, options, tag
from engine.definitions.whole_numbers import whole_number
from engine.values.batch import Batch
from engine.values.convert import parse_column
from engine.values.field import Field, Trim
from engine.values.types import HopType


@options
class Rewrite:
    source: str = tag("in_stream_name", default="", label="In stream field", offers=FIELD)
    # Without one, the source is overwritten.
    target: str = tag("out_stream_name", default="", label="Out stream field")


@options
class PartField(FieldOptions):
    """A field that is filled with a part of a text."""

    trim: Trim = tag("trimtype", default=Trim.NONE, label="Trim type")
    nullif: str = tag(default="", label="Null if")
    ifnull: str = tag(default="", label="Default")

    def to_field(self) -> Field:
        return super().to_field().but(type=HopType.STRING if self.type is HopType.NONE else self.type)

    def parse(self, parts: pl.Series) -> pl.Series:
        return parse_column(parts, self.to_field(), null_if=self.nullif, if_null=self.ifnull)


def number_or_zero(text: str, option: str) -> int:
    """Saved files also hold "-" for no number."""
    return 0 if text.strip() == "-" else whole_number(text, option, blank=0)


def string_column(batch: Batch, name: str) -> pl.Series:
    return batch.text(batch.layout.typed(name, HopType.STRING).name)
