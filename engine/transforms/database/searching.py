from engine.databases.search import TooLarge
from engine.runtime.transform import BatchTransform
from engine.transforms.database.connected import Connected, OptionsT
from engine.values.batch import Batch
from engine.values.sizes import BATCH_ROWS


class Searching(Connected[OptionsT], BatchTransform[OptionsT]):
    """If `process` raises TooLarge, before it has emitted or changed anything, it gets the rows in smaller pieces."""

    _piece_rows = BATCH_ROWS

    def _feed(self, batch: Batch) -> None:
        while True:
            count = self._piece_rows
            rest = batch.slice(count)
            # An error hop's limits go by the rows that were read so far.
            self.counters.read -= len(rest)
            try:
                super()._feed(batch.slice(0, count))
                batch, self._piece_rows = rest, min(count + count // 16 + 1, BATCH_ROWS)
            except TooLarge as large:
                self._piece_rows = large.keys_that_fit
            finally:
                self.counters.read += len(rest)
            if not len(batch):
                return
