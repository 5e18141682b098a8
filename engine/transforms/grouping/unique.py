import polars as pl

from engine.connectors.files.details import counter_field
from engine.definitions.options import options, tag
from engine.kernels.duplicates import DuplicateOptions
from engine.kernels.neighbours import Neighbours
from engine.kernels.ordering import Ordering
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.field import Layout


@options
class UniqueOptions(DuplicateOptions):
    count_rows: bool = tag(default=False, label="Add counter to output")
    count_field: str = tag(default="", label="Counter field", when="count_rows")

    def marked(self, layout: Layout) -> Layout:
        """Later transforms compare these fields as this one does."""
        for each, field in zip(self.fields, self.compared(layout), strict=False):
            layout = layout.replaced(field.name, field.but(case_insensitive=each.case_insensitive))
        return layout


class Unique(BatchTransform[UniqueOptions]):
    """Keeps the first of neighbouring rows that are equal."""

    title = "Unique rows"
    category = "Transform"
    supports_error_hop = True

    # When counting: the first row of the last run, which the next batch may continue.
    _open_run: Batch | None = None
    _open_size: pl.Series

    @classmethod
    def describe(cls, options: UniqueOptions, given: Given) -> Description:
        layout = options.marked(given.input)
        output = layout.plus(counter_field(options.count_field)) if options.count_rows else layout
        rejected = output if options.reject_duplicate_row else None
        return Description(output, rejected=rejected, uses=options.compared(layout))

    def prepare(self, layout: Layout) -> None:
        names = [field.name for field in self.options.compared(layout)]
        self._neighbours = Neighbours(Ordering.of(self.outgoing, names))

    def process(self, batch: Batch) -> Batch:
        batch = Batch(self.options.marked(batch.layout), batch.frame)
        _, ranks = self._neighbours.place(batch)
        counted = batch.extended(self.outgoing, ranks) if self.options.count_rows else batch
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
        return firsts.extended(self.outgoing, sizes).slice(0, len(firsts) - 1)

    def finish(self) -> None:
        if self._open_run is not None:
            self.emit(self._open_run.extended(self.outgoing, self._open_size))
