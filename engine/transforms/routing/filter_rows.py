from engine.definitions.options import options, tag
from engine.runtime.streams import Outlet
from engine.runtime.transform import BatchTransform
from engine.transforms.routing.condition import Condition
from engine.values.batch import Batch
from engine.values.field import Layout


@options
class FilterRowsOptions:
    condition: Condition = tag("compare/condition", factory=Condition)
    true_target: str = tag("send_true_to", default="")
    false_target: str = tag("send_false_to", default="")


class FilterRows(BatchTransform[FilterRowsOptions]):
    title = "Filter rows"

    def open(self) -> None:
        self._condition = self.options.condition.resolved(self.resolve)
        targets = {True: self.options.true_target, False: self.options.false_target}
        named = {answer: name for answer, name in targets.items() if self.pipeline.definition.transform(name)}
        # The rows for a target whose hop is disabled are dropped.
        self._outlets: dict[bool, Outlet | None] = (
            {answer: self.target_stream(name) for answer, name in named.items() if self.copy.leads_to(name)}
            if named
            else {True: None}
        )

    def prepare(self, layout: Layout) -> None:
        self._condition.check(layout)

    def process(self, batch: Batch) -> None:
        holds = self._condition.holds(batch)
        for answer, outlet in self._outlets.items():
            self.emit(batch.filter(holds if answer else ~holds), outlet)
