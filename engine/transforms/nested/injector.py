from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.nested.declared_fields import DeclaredFields
from engine.values.batch import Batch


class Injector(BatchTransform[DeclaredFields]):
    """Passes on what `PipelineRun.producer` feeds it. As in Hop, the rows keep the layout that they come with."""

    title = "Injector"
    category = "Inline"

    @classmethod
    def describe(cls, options: DeclaredFields, given: Given) -> Description:
        return options.description(given.input, given)

    def process(self, batch: Batch) -> Batch:
        return batch if batch.layout or len(batch) else self.options.no_rows()
