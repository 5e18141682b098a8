import polars as pl

from engine.definitions.options import options, tag
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.text.string_fields import Rewrite, number_or_zero, string_column
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.rowwise import only
from engine.values.substrings import substring
from engine.values.text import utf16_length
from engine.values.types import HopType


@options
class Cut(Rewrite):
    cut_from: str = ""
    cut_to: str = ""


@options
class StringCutOptions:
    cuts: list[Cut] = tag("fields/field", factory=list, label="The fields to cut")


class StringCut(BatchTransform[StringCutOptions]):
    title = "Strings cut"
    category = "Transform"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: StringCutOptions, given: Given) -> Description:
        layout, added = given.input, []
        for cut in options.cuts:
            source = layout.typed(cut.source, HopType.STRING)
            if target := given.resolve(cut.target):
                added.append(Field(target, length=100).made_from(source))
        return Description(layout.plus(*added))

    def process(self, batch: Batch) -> Batch:
        output, added = batch, []
        for cut in self.options.cuts:
            start = number_or_zero(self.resolve(cut.cut_from), f"'Cut from' of field '{cut.source}'")
            end = number_or_zero(self.resolve(cut.cut_to), f"'Cut to' of field '{cut.source}'")
            parts = _cut(string_column(batch, cut.source), start, end)
            if self.resolve(cut.target):
                added.append(parts)
            else:
                output = output.replace(cut.source, parts)
        return output.extended(self.outgoing, *added)


def _cut(texts: pl.Series, start: int, end: int) -> pl.Series:
    """Negative positions count back from the end of the text, so from -1 to -3 are the two before the last."""
    lengths = utf16_length(texts)
    if start >= 0 and end >= 0 and (start or end):
        starts, ends = lengths * 0 + start, lengths.clip(upper_bound=end)
    elif start <= 0 and end < 0:
        starts, ends = (lengths + end).clip(lower_bound=0), lengths + start
    else:
        return texts
    parts = substring(texts, only(starts, starts <= ends), only(ends, starts <= ends))
    return texts.zip_with((lengths == 0).fill_null(False), parts)
