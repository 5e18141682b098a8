import sys

import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.fields.error_codes import error_code
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.types import HopType


@options
class Range:
    lower_bound: str = ""
    upper_bound: str = ""
    value: str | None = None

    def label(self, number: pl.Expr) -> pl.Expr:
        lower, upper = _bound(self.lower_bound, -sys.float_info.max), _bound(self.upper_bound, sys.float_info.max)
        return pl.when(number >= lower, number < upper).then(pl.lit(self.value))


@options
class NumberRangeOptions:
    input_field: str = tag("inputField", default="", offers=FIELD)
    output_field: str = tag("outputField", default="")
    fallback: str | None = tag("fallBackValue", default=None, label="Default value (if no range matches)")
    ranges: list[Range] = tag("rules/rule", factory=list)


class NumberRange(BatchTransform[NumberRangeOptions]):
    title = "Number range"
    category = "Transform"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: NumberRangeOptions, given: Given) -> Description:
        layout = given.input
        label = Field(options.output_field, length=255).made_from(layout[options.input_field])
        return Description(layout.plus(label))

    def open(self) -> None:
        labels = [each.label(pl.first()) for each in self.options.ranges if each.value is not None]
        joined = pl.concat_str(labels, separator=",", ignore_nulls=True) if labels else pl.lit("")
        self._label = pl.when(joined != "").then(joined).otherwise(pl.lit(self.options.fallback, pl.String))

    def process(self, batch: Batch) -> Batch:
        with error_code("NumberRange001"):
            numbers = batch.column_as(self.options.input_field, HopType.NUMBER)
        labels = numbers.to_frame().with_columns(label=self._label)["label"]
        return batch.extended(self.outgoing, labels)


def _bound(text: str, blank: float) -> float:
    try:
        return float(text) if text else blank
    except ValueError:
        raise HopError(f"The bound '{text}' is not a number. Write it with a decimal point and no grouping") from None
