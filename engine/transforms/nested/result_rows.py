from engine.definitions.options import NoOptions
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform, Transform
from engine.transforms.nested.declared_fields import DeclaredFields
from engine.values.batch import Batch


class RowsToResult(BatchTransform[NoOptions]):
    title = "Copy rows to result"
    category = "Workflow"
    takes_mixed_layouts = True

    @classmethod
    def describe(cls, options: NoOptions, given: Given) -> Description:
        return Description(given.input)

    def open(self) -> None:
        self._rows: list[Batch] = []

    def process(self, batch: Batch) -> Batch:
        if len(batch):
            self._rows.append(batch)
        return batch

    def finish(self) -> None:
        self.pipeline.result_rows.extend(self._rows)


class RowsFromResult(Transform[DeclaredFields]):
    """As in Hop, the rows keep the layout that they come with."""

    title = "Get rows from result"
    category = "Workflow"

    @classmethod
    def describe(cls, options: DeclaredFields, given: Given) -> Description:
        return options.description(given.fed, given)

    def run(self) -> None:
        for batch in self.pipeline.call.previous.rows or [self.options.no_rows()]:
            self.counters.read += len(batch)
            self.emit(batch)
