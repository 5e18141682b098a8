from collections.abc import Iterable

from engine.definitions.options import TARGET, options, tag
from engine.expressions.java.compiler import read_java
from engine.expressions.java.expression import JavaExpression, fields_used
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.runtime.two_ways import two_way_outlets
from engine.transforms.expressions.computed_field import fields_mentioned, has_variables, refusals_of
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.rowwise import refuse
from engine.values.types import HopType


@options
class JavaFilterOptions:
    condition: str = tag(default="", language="java")
    true_target: str = tag(
        "send_true_to", default="", refers_to=TARGET, hop="true", label="Destination transform for matching rows"
    )
    false_target: str = tag(
        "send_false_to", default="", refers_to=TARGET, hop="false", label="Destination transform for non-matching rows"
    )


class JavaFilter(BatchTransform[JavaFilterOptions]):
    title = "Java filter"
    category = "Flow"

    @classmethod
    def describe(cls, options: JavaFilterOptions, given: Given) -> Description:
        layout = given.input
        find = fields_mentioned if has_variables(options.condition) else fields_used
        return Description(layout, uses=find(given.text(options.condition), layout))

    @classmethod
    def refusals(cls, options: JavaFilterOptions) -> Iterable[str]:
        return () if has_variables(options.condition) else refusals_of(read_java, [options.condition])

    def open(self) -> None:
        self._outlets = two_way_outlets(self, self.options.true_target, self.options.false_target)

    def prepare(self, layout: Layout) -> None:
        self._condition = JavaExpression(self.resolve(self.options.condition), layout, self.variables)

    def process(self, batch: Batch) -> None:
        holds = self._condition.values(batch, HopType.BOOLEAN)
        refuse(holds.is_null(), f"The condition {self.options.condition} is null, not true or false")
        for answer, outlet in self._outlets.items():
            self.emit(batch.filter(holds if answer else ~holds), outlet)
