from typing import cast

import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.fields.error_codes import error_code
from engine.values.batch import Batch
from engine.values.compare import equality_key
from engine.values.field import Field, Layout
from engine.values.types import HopType, repeated


@options
class FieldsChangeSequenceOptions:
    # With none, it watches every field.
    watched: list[str] = tag(
        "fields/field", factory=list, within="name", label="Init sequence if these fields change", offers=FIELD
    )
    result_field: str = tag("resultfieldName", default="")
    start: str = tag(default="", label="Start at value")
    increment: str = tag(default="", label="Increment by")


class FieldsChangeSequence(BatchTransform[FieldsChangeSequenceOptions]):
    title = "Add value fields changing sequence"
    category = "Transform"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: FieldsChangeSequenceOptions, given: Given) -> Description:
        layout = given.input
        watched = [layout[name] for name in options.watched or layout.names]
        result = Field(options.result_field, HopType.INTEGER, length=10, precision=0).made_from(*watched)
        return Description(layout.plus(result) if result.name else layout)

    def prepare(self, layout: Layout) -> None:
        self._positions = [layout.position(name) for name in self.options.watched or layout.names]
        self._start = self.number(self.options.start, "The start value", blank=1)
        self._increment = self.number(self.options.increment, "The increment", blank=1)
        self._last_keys: list[pl.Series] = []
        # How many rows so far have had those keys.
        self._run_length = 0

    def process(self, batch: Batch) -> Batch:
        if not self.options.result_field:
            return batch
        with error_code("FieldsChangeSequence001"):
            keys = [equality_key(batch.column(position), batch.layout[position]) for position in self._positions]
        changed = repeated(False, HopType.BOOLEAN, len(batch))
        for key, last in zip(keys, self._last_keys or [key.head(1) for key in keys], strict=True):
            changed |= key.ne_missing(pl.concat([last, key]).head(len(key)))
        row = pl.int_range(len(batch), eager=True)
        run_start = pl.select(pl.when(changed).then(row).forward_fill().fill_null(-self._run_length)).to_series()
        steps = row - run_start
        if len(batch):
            self._last_keys, self._run_length = [key.tail(1) for key in keys], steps[-1] + 1
        if not -(2**63) <= cast(int, steps.max() or 0) * self._increment + self._start < 2**63:
            name = self.options.result_field
            raise HopError(f"'{name}' would pass the range of an Integer. Lower its start value or increment")
        return batch.extended(self.outgoing, steps * self._increment + self._start)
