import polars as pl

from engine.connectors.files.details import counter_field
from engine.definitions.options import options
from engine.kernels.duplicates import DuplicateOptions
from engine.kernels.neighbours import Neighbours
from engine.kernels.ordering import Ordering
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.field import Layout


@options
class UniqueOptions(DuplicateOptions):
    count_rows: bool = False
    count_field: str = ""


class Unique(BatchTransform[UniqueOptions]):
    """Keeps the first of neighbouring rows that are equal."""

    title = "Unique rows"
    supports_error_hop = True

    # When counting: the first row of the last run, which the next batch may continue.
    _open_run: Batch | None = None
    _open_size: pl.Series

    def prepare(self, layout: Layout) -> None:
        names = [each.name for each in self.options.fields] or layout.names
        self._neighbours = Neighbours(Ordering.of(self._marked(Batch.nulls(layout, 0)).layout, names))

    def process(self, batch: Batch) -> Batch:
        batch = self._marked(batch)
        _, ranks = self._neighbours.place(batch)
        counted = self._counted(batch, ranks) if self.options.count_rows else batch
        if self.options.reject_duplicate_row and self.has_error_hop:
            self.reject(counted, self.options.errors(ranks > 0, "UNR001", self.resolve))
        firsts = batch.filter(ranks == 0)
        if not self.options.count_rows or not len(batch):
            return counted.filter(ranks == 0)
        sizes = (ranks + 1).filter(ranks.shift(-1, fill_value=0) == 0)
        if self._open_run is not None:
            firsts = Batch.concat([self._open_run, firsts])
            sizes = sizes if ranks[0] else pl.concat([self._open_size, sizes])
        self._open_run, self._open_size = firsts.slice(-1), sizes.tail(1)
        return self._counted(firsts, sizes).slice(0, len(firsts) - 1)

    def finish(self) -> None:
        if self._open_run is not None:
            self.emit(self._counted(self._open_run, self._open_size))

    def _counted(self, rows: Batch, sizes: pl.Series) -> Batch:
        return rows.append((counter_field(self.options.count_field), sizes))

    def _marked(self, batch: Batch) -> Batch:
        """Later transforms compare these fields as this one does."""
        fields = list(batch.layout)
        for each in self.options.fields:
            position = batch.layout.position(each.name)
            fields[position] = fields[position].but(case_insensitive=each.case_insensitive)
        return Batch(Layout(fields), batch.frame)
