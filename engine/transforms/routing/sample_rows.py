import re

import polars as pl

from engine.connectors.files.details import counter_field
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch


@options
class SampleRowsOptions:
    ranges: str = tag("linesrange", default="", label="Lines range")
    line_number_field: str = tag("linenumfield", default="", label="Line nr fieldname")


class SampleRows(BatchTransform[SampleRowsOptions]):
    title = "Sample rows"
    category = "Statistics"

    @classmethod
    def describe(cls, options: SampleRowsOptions, given: Given) -> Description:
        name = given.resolve(options.line_number_field)
        return Description(given.input.plus(counter_field(name)) if name else given.input)

    def open(self) -> None:
        self._ranges: list[tuple[int, int]] = []
        for part in filter(None, map(str.strip, self.resolve(self.options.ranges).split(","))):
            found = re.fullmatch(r"(\d{1,18})(?:\s*\.\.\s*(\d{1,18}))?", part)
            if not found or int(found[2] or found[1]) < int(found[1]):
                raise HopError(f"The range of lines should be like '1..4,9', but has '{part}'")
            self._ranges.append((int(found[1]), int(found[2] or found[1])))
        self._seen = 0

    def process(self, batch: Batch) -> Batch:
        first, self._seen = self._seen + 1, self._seen + len(batch)
        numbers = pl.int_range(first, self._seen + 1, eager=True)
        wanted = pl.repeat(False, len(batch), eager=True)
        for low, high in self._ranges:
            if low <= self._seen and high >= first:
                wanted |= numbers.is_between(low, high)
        if self.resolve(self.options.line_number_field):
            batch = batch.extended(self.outgoing, numbers)
        return batch.filter(wanted)
