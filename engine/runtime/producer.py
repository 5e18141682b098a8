"""The way into a running pipeline for rows that come from outside it."""

from engine.errors import HopError
from engine.runtime.exchange import Exchange
from engine.runtime.execution import Stopped
from engine.runtime.queues import Party
from engine.values.batch import Batch


class Producer:
    """A hop into one transform copy, which waits for more rows until `finish` is called."""

    def __init__(self, exchange: Exchange, reader: Party, writer: Party | None = None) -> None:
        self._exchange = exchange
        self.queue = exchange.queue(writer or exchange.party(), reader)

    def put(self, batch: Batch) -> bool:
        """Waits while the hop is full. False if the rows were dropped, since nothing will read them any more."""
        if self.queue.closed:
            raise HopError("No more rows can be injected once the input has been finished")
        try:
            for piece in batch.pieces(self._exchange.batch_rows):
                self._exchange.put(self.queue, piece)
        except Stopped:
            return False
        return not self.queue.reader.finished

    def finish(self) -> None:
        self._exchange.close([self.queue])
