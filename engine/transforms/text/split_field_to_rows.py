import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.text.string_fields import string_column
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.java_regex import compile_pattern, quote, split
from engine.values.sizes import VALUE_BYTES, rows_per_batch
from engine.values.types import HopType


@options
class SplitFieldToRowsOptions:
    source: str = tag("splitfield", default="", label="Field to split", offers=FIELD)
    target: str = tag("newfield", default="", label="New field name")
    delimiter: str = ""
    delimiter_is_regex: bool = tag(default=False, label="Delimiter is a regular expression")
    numbers_rows: bool = tag("rownum", default=False, label="Include rownum in output")
    number_field: str = tag("rownum_field", default="", label="Rownum fieldname")
    restarts_numbers: bool = tag("resetrownumber", default=False, label="Reset rownum at each input row")


class SplitFieldToRows(BatchTransform[SplitFieldToRowsOptions]):
    title = "Split field to rows"
    category = "Transform"

    @classmethod
    def describe(cls, options: SplitFieldToRowsOptions, given: Given) -> Description:
        layout = given.input
        source = layout.typed(given.resolve(options.source), HopType.STRING)
        output = layout.plus(Field(options.target).made_from(source))
        if options.numbers_rows:
            output = output.plus(Field(given.resolve(options.number_field), HopType.INTEGER, length=10, precision=0))
        return Description(output)

    def open(self) -> None:
        self._delimiter = self.resolve(self.options.delimiter)
        self._pattern = compile_pattern(self._delimiter if self.options.delimiter_is_regex else quote(self._delimiter))
        self._written = 0
        if not self.options.target:
            raise HopError("The new field has no name")
        if self.options.numbers_rows and not self.options.number_field:
            raise HopError("The row number field has no name")

    def growth(self, batch: Batch) -> float:
        """As if every other character were a delimiter."""
        texts = batch.stored(self.resolve(self.options.source))
        return VALUE_BYTES * texts.estimated_size() / len(batch) / 2

    def process(self, batch: Batch) -> None:
        pieces = self._split(string_column(batch, self.resolve(self.options.source)).fill_null(""))
        rows = pl.DataFrame({"piece": pieces}).with_row_index("row").explode("piece")
        if self.options.numbers_rows:
            count = pl.int_range(1, pl.len() + 1, dtype=pl.Int64)
            rows = rows.with_columns(
                number=count.over("row") if self.options.restarts_numbers else count + self._written
            )
            self._written += len(rows)
        step = rows_per_batch(VALUE_BYTES * len(batch.layout))
        for start in range(0, max(len(rows), 1), step):
            some = rows.slice(start, step)
            self.emit(batch.take(some["row"]).extended(self.outgoing, *some.drop("row").get_columns()))

    def _split(self, texts: pl.Series) -> pl.Series:
        if self._delimiter and not self.options.delimiter_is_regex:
            return texts.str.split(self._delimiter)
        return pl.Series([split(self._pattern, text, -1) for text in texts], dtype=pl.List(pl.String))
