from engine.definitions.options import NoOptions
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch


class Dummy(BatchTransform[NoOptions]):
    title = "Dummy (do nothing)"
    category = "Flow"
    takes_mixed_layouts = True

    @classmethod
    def describe(cls, options: NoOptions, given: Given) -> Description:
        return Description(given.input)

    def process(self, batch: Batch) -> Batch:
        return batch
