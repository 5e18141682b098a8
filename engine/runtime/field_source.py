from engine.runtime.participant import OptionsT
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch


class FieldSource(BatchTransform[OptionsT]):
    """Adds fields to its input or, where no hop leads into it, to one row of its own."""

    def run(self) -> None:
        if self.copy.incoming:
            super().run()
        else:
            self.counters.read += 1
            self.feed(Batch.of([], height=1))
