from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.kernels.layouts import require_same_fields
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.values.batch import Batch
from engine.values.field import Layout


@options
class AppendOptions:
    head: str = tag("head_name", default="")
    tail: str = tag("tail_name", default="")


class Append(Transform[AppendOptions]):
    title = "Append streams"

    @classmethod
    def describe(cls, options: AppendOptions, given: Given) -> Description:
        head, tail = given.info(options.head), given.info(options.tail)
        require_same_fields(head, tail)
        return Description(Layout(each.made_from(each, other) for each, other in zip(head, tail, strict=False)))

    def open(self) -> None:
        if not self.options.head or not self.options.tail:
            raise HopError("Both the head and the tail transform must be set")
        self._head, self._tail = self.info_stream(self.options.head), self.info_stream(self.options.tail)

    def run(self) -> None:
        for batch in self._head:
            self.emit(batch)
        head_layout = self._head.layout if self.counters.read else None
        for batch in self._tail:
            if head_layout is not None:
                require_same_fields(head_layout, batch.layout)
            # The next transform reads all rows under the first layout that it gets.
            self.emit(batch)
        if not self.counters.read:
            self.emit(Batch.nulls(self._head.layout or self._tail.layout, 0))
