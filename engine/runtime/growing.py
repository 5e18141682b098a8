"""The base class of transforms whose options can make rows many times larger."""

from engine.runtime.participant import OptionsT
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.sizes import rows_per_batch


class GrowingTransform(BatchTransform[OptionsT]):
    """`process` is given only as many rows as make a batch once they have grown."""

    def growth(self, batch: Batch) -> float:
        """About the most bytes that a row of this batch gains. It may be asked before `prepare`."""
        raise NotImplementedError

    def _feed(self, batch: Batch) -> None:
        rows = rows_per_batch(self.growth(batch)) if len(batch) > 1 else 1
        if len(batch) <= rows:
            super()._feed(batch)
            return
        # A rejected row is numbered by the count of rows read, so a piece counts only when its turn comes.
        self.counters.read -= len(batch)
        for piece in batch.pieces(rows):
            self.counters.read += len(piece)
            super()._feed(piece)
