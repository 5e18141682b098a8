from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import polars as pl

from engine.definitions.options import SOURCE, options, tag
from engine.kernels.condition import Condition, Function
from engine.kernels.layouts import joined, present, side_by_side
from engine.kernels.spool import Spool, fit_to_keep
from engine.runtime.description import Description, Given
from engine.runtime.streams import Inlet
from engine.runtime.transform import Transform
from engine.transforms.joins.inputs import first_batch, part_of
from engine.values.batch import Batch
from engine.values.sizes import BATCH_BYTES, BATCH_ROWS, VALUE_BYTES, rows_per_batch


@options
class JoinRowsOptions:
    main: str = tag(default="", refers_to=SOURCE, label="Main transform to read from")
    condition: Condition = tag("compare/condition", factory=Condition)

    def main_first(self, sources: Iterable[str]) -> list[str]:
        names = list(sources)
        if self.main.lower() in names:
            main = names.index(self.main.lower())
            names[0], names[main] = names[main], names[0]
        return names


class JoinRows(Transform[JoinRowsOptions]):
    title = "Join rows (cartesian product)"
    category = "Joins"

    _spools: Sequence[Spool] = ()

    @classmethod
    def describe(cls, options: JoinRowsOptions, given: Given) -> Description:
        layout = joined([given.info(name) for name in options.main_first(given.sources)])
        # No row need get as far as the later tests, so only the first one is sure to miss its field.
        first = options.condition
        while first.children:
            first = first.children[0]
        if first.left and first.function is not Function.TRUE:
            layout.position(first.left)
        return Description(layout, uses=present(layout, options.condition.field_names()))

    def open(self) -> None:
        names = self.options.main_first(self.copy.incoming)
        self._inlets = [part_of(self.input, self.copy.incoming[name]) for name in names]
        self._spools = [Spool() for _ in names[1:]]

    def run(self) -> None:
        if not self._inlets:
            return
        main, *others = self._inlets
        sizes = [_store(inlet, spool) for inlet, spool in zip(others, self._spools, strict=True)]
        first = first_batch(main)
        self.emit(side_by_side([Batch.nulls(inlet.layout, 0) for inlet in self._inlets]))
        products: Iterator[Batch] = chain([first], main)
        for spool, size in zip(self._spools, sizes, strict=True):
            products = _product(products, spool, size)
        condition = self.options.condition
        for batch in products:
            self.emit(batch if condition.is_empty else batch.filter(condition.holds(batch)))

    def close(self) -> None:
        for spool in self._spools:
            spool.clear()


def _store(inlet: Inlet, spool: Spool) -> int:
    size = 0
    for batch in inlet:
        spool.add(fit_to_keep(batch))
        size += len(batch)
    return size


def _product(batches: Iterator[Batch], others: Spool, size: int) -> Iterator[Batch]:
    """Each row with every one of `others`, of which there are `size`."""
    fits_one_batch = 0 < size <= BATCH_ROWS and others.size <= BATCH_BYTES
    parts = [Batch.concat(list(others))] if fits_one_batch else others
    for batch in batches:
        if not size:
            continue
        most = rows_per_batch(VALUE_BYTES * len(batch.layout) + others.size / size)
        step = max(most // size, 1)
        for start in range(0, len(batch), step):
            rows = batch.slice(start, step)
            for part in parts:
                pairs = pl.int_range(len(rows) * len(part), dtype=pl.UInt32, eager=True)
                yield side_by_side([rows.take(pairs // len(part)), part.take(pairs % len(part))])
