import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.errors import BadRows, HopError, RowError
from engine.kernels.expansion import expand
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.sizes import VALUE_BYTES
from engine.values.types import HopType, repeated


@options
class CloneRowOptions:
    count: str = tag("nrclones", default="", label="Nr clones")
    count_is_in_field: bool = tag("nrcloneinfield", default=False, label="Nr clone in field")
    count_field: str = tag("nrclonefield", default="", label="Nr clone field", offers=FIELD, when="count_is_in_field")
    add_flag: bool = tag("addcloneflag", default=False, label="Add clone flag to output")
    flag_field: str = tag("cloneflagfield", default="", label="Clone flag field", when="add_flag")
    add_number: bool = tag("addclonenum", default=False, label="Add clone num to output")
    number_field: str = tag("clonenumfield", default="", label="Clone num field", when="add_number")


class CloneRow(BatchTransform[CloneRowOptions]):
    title = "Clone row"
    category = "Utility"

    @classmethod
    def describe(cls, options: CloneRowOptions, given: Given) -> Description:
        layout = given.input
        uses = [layout[options.count_field]] if options.count_is_in_field else []
        if options.add_flag:
            layout = layout.plus(Field(given.resolve(options.flag_field), HopType.BOOLEAN))
        if options.add_number:
            layout = layout.plus(Field(given.resolve(options.number_field), HopType.INTEGER))
        return Description(layout, uses=uses)

    def open(self) -> None:
        chosen = self.options
        if chosen.add_flag and not self.resolve(chosen.flag_field):
            raise HopError("No name is set for the clone flag field")
        if chosen.add_number and not self.resolve(chosen.number_field):
            raise HopError("No name is set for the clone number field")
        if not chosen.count_is_in_field:
            self._count = self.number(chosen.count, "The number of clones", blank=0)

    def process(self, batch: Batch) -> None:
        if not len(batch):
            self.emit(self._marked(batch, pl.Series([], dtype=pl.Int64)))
        sizes = self._counts(batch).clip(lower_bound=0) + 1
        # Clones share their texts.
        for rows, numbers in expand(sizes, VALUE_BYTES * len(batch.layout)):
            self.emit(self._marked(batch.take(rows), numbers))

    def _counts(self, batch: Batch) -> pl.Series:
        if not self.options.count_is_in_field:
            return repeated(self._count, HopType.INTEGER, len(batch))
        counts = batch.column_as(self.options.count_field, HopType.INTEGER)
        if counts.has_nulls():
            error = RowError(f"The number of clones in field '{self.options.count_field}' is null")
            raise BadRows({counts.is_null().arg_true()[0]: error})
        return counts

    def _marked(self, rows: Batch, numbers: pl.Series) -> Batch:
        added = [numbers > 0] if self.options.add_flag else []
        if self.options.add_number:
            added.append(numbers)
        return rows.extended(self.outgoing, *added)
