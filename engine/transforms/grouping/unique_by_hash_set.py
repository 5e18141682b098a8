import polars as pl

from engine.kernels.duplicates import DuplicateOptions
from engine.kernels.key_index import KeyIndex, stored_key
from engine.kernels.ordering import key_frame
from engine.kernels.spool import detached
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.field import Layout


class UniqueRowsByHashSet(BatchTransform[DuplicateOptions]):
    title = "Unique rows (HashSet)"
    category = "Transform"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: DuplicateOptions, given: Given) -> Description:
        layout = given.input
        return Description(layout, uses=options.compared(layout))

    def prepare(self, layout: Layout) -> None:
        self._fields = self.options.compared(layout)
        # Each is over twice as large as the next, so that a key is indexed anew only a few times.
        self._seen: list[KeyIndex] = []

    def process(self, batch: Batch) -> Batch:
        keys = key_frame([stored_key(batch.column(field.name), field) for field in self._fields], len(batch))
        is_new = keys.select(pl.struct(pl.all()).is_first_distinct()).to_series()
        for index in self._seen:
            is_new &= index.find(keys).is_null()
        self._remember(detached(keys.filter(is_new)))
        if self.options.reject_duplicate_row and self.has_error_hop:
            self.reject(batch, self.options.errors(~is_new, "UNRH001", self.resolve))
        else:
            self.counters.rejected += len(batch) - int(is_new.sum())
        return batch.filter(is_new)

    def _remember(self, keys: pl.DataFrame) -> None:
        if keys.height:
            while self._seen and self._seen[-1].keys.height <= 2 * keys.height:
                keys = pl.concat([self._seen.pop().keys, keys])
            self._seen.append(KeyIndex(keys))
