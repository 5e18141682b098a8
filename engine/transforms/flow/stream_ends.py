"""Transforms that react to the end of their input."""

from engine.definitions.options import NoOptions, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform, Transform
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.types import HopType, repeated


class DetectEmptyStream(Transform[NoOptions]):
    title = "Detect empty stream"
    category = "Flow"
    takes_mixed_layouts = True

    @classmethod
    def describe(cls, options: NoOptions, given: Given) -> Description:
        return Description(given.input)

    def run(self) -> None:
        rows = sum(map(len, self.input))
        self.emit(Batch.nulls(self.input.layout, 0 if rows else 1))


@options
class DetectLastRowOptions:
    field: str = tag("resultfieldname", default="", label="Result fieldname")


class DetectLastRow(BatchTransform[DetectLastRowOptions]):
    title = "Identify last row in a stream"
    category = "Flow"

    @classmethod
    def describe(cls, options: DetectLastRowOptions, given: Given) -> Description:
        return Description(given.input.plus(Field(given.resolve(options.field), HopType.BOOLEAN)))

    def open(self) -> None:
        if not self.resolve(self.options.field):
            raise HopError("The result field has no name")
        self._held: Batch | None = None

    def process(self, batch: Batch) -> Batch:
        rows = Batch.concat([self._held, batch]) if self._held else batch
        all_but_last = max(len(rows) - 1, 0)
        self._held = rows.slice(all_but_last)
        return self._flagged(rows.slice(0, all_but_last), last=False)

    def finish(self) -> None:
        if self._held:
            self.emit(self._flagged(self._held, last=True))

    def _flagged(self, rows: Batch, *, last: bool) -> Batch:
        return rows.extended(self.outgoing, repeated(last, HopType.BOOLEAN, len(rows)))
