import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.rowwise import only


@options
class TargetField:
    name: str = ""


@options
class FlattenerOptions:
    field_name: str = tag(default="", label="The field to flatten", offers=FIELD)
    targets: list[TargetField] = tag("fields/field", factory=list, label="Target fields")


class Flattener(BatchTransform[FlattenerOptions]):
    """Spreads one field of consecutive rows over the targets. The other fields are those of the last such row."""

    title = "Row flattener"
    category = "Transform"

    @classmethod
    def describe(cls, options: FlattenerOptions, given: Given) -> Description:
        layout = given.input
        spread = layout[options.field_name]
        kept = (field for field in layout if field is not spread)
        return Description(Layout([*kept, *(spread.but(name=target.name) for target in options.targets)]))

    def open(self) -> None:
        if not self.options.targets:
            raise HopError("No target fields are set")

    def prepare(self, layout: Layout) -> None:
        self._position = layout.position(self.options.field_name)
        self._left_over = Batch.nulls(layout, 0)

    def process(self, batch: Batch) -> Batch:
        rows = Batch.concat([self._left_over, batch])
        whole = len(rows) - len(rows) % len(self.options.targets)
        flattened = self._flattened(rows.slice(0, whole))
        self._left_over = rows.slice(whole)
        return flattened

    def finish(self) -> None:
        if self.prepared:
            self.emit(self._flattened(self._left_over))

    def _flattened(self, rows: Batch) -> Batch:
        width = len(self.options.targets)
        firsts = pl.int_range(0, len(rows), width, eager=True)
        values = rows.stored(self._position)
        spread = [values.gather(only(firsts + offset, firsts + offset < len(rows))) for offset in range(width)]
        kept = rows.take((firsts + width - 1).clip(upper_bound=len(rows) - 1)).frame.get_columns()
        del kept[self._position]
        # Asked each time, since lazily read fields get converted once another stream joins theirs.
        return Batch.from_columns(self.description(rows.layout).output, [*kept, *spread])
