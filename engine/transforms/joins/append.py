from engine.definitions.options import SOURCE, options, tag
from engine.errors import HopError
from engine.kernels.layouts import is_known, require_same_fields, union
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.values.batch import Batch


@options
class AppendOptions:
    head: str = tag("head_name", default="", refers_to=SOURCE, hop="head", label="Head hop")
    tail: str = tag("tail_name", default="", refers_to=SOURCE, hop="tail", label="Tail hop")

    def sources(self) -> tuple[str, str]:
        if not self.head or not self.tail:
            raise HopError("Both the head and the tail transform must be set")
        return self.head, self.tail


class Append(Transform[AppendOptions]):
    title = "Append streams"
    category = "Flow"

    @classmethod
    def describe(cls, options: AppendOptions, given: Given) -> Description:
        head, tail = map(given.info, options.sources())
        if is_known(head) and is_known(tail):
            require_same_fields(head, tail)
        return Description(union([head, tail]))

    def open(self) -> None:
        self._head, self._tail = map(self.info_stream, self.options.sources())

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
