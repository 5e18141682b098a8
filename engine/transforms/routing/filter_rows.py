from engine.definitions.options import TARGET, options, tag
from engine.kernels.condition import Condition
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.runtime.two_ways import two_way_outlets
from engine.values.batch import Batch
from engine.values.field import Layout


@options
class FilterRowsOptions:
    condition: Condition = tag("compare/condition", factory=Condition)
    true_target: str = tag(
        "send_true_to", default="", refers_to=TARGET, hop="true", label="Send 'true' data to transform"
    )
    false_target: str = tag(
        "send_false_to", default="", refers_to=TARGET, hop="false", label="Send 'false' data to transform"
    )


class FilterRows(BatchTransform[FilterRowsOptions]):
    title = "Filter rows"
    category = "Flow"

    @classmethod
    def describe(cls, options: FilterRowsOptions, given: Given) -> Description:
        layout = given.input
        return Description(layout, uses=[layout[name] for name in options.condition.field_names()])

    def open(self) -> None:
        self._condition = self.options.condition.resolved(self.resolve)
        self._outlets = two_way_outlets(self, self.options.true_target, self.options.false_target)

    def prepare(self, layout: Layout) -> None:
        self._condition.check(layout)

    def process(self, batch: Batch) -> None:
        holds = self._condition.holds(batch)
        for answer, outlet in self._outlets.items():
            self.emit(batch.filter(holds if answer else ~holds), outlet)
