"""A transform that adds a field with another's text in capitals."""

from engine.api.plugins import Batch, BatchTransform, Description, Field, Given, HopType, options, tag


@options
class ShoutOptions:
    source: str = tag("in_field", default="")
    result_field: str = "shouted"


class Shout(BatchTransform[ShoutOptions]):
    title = "Shout"

    @classmethod
    def describe(cls, options: ShoutOptions, given: Given) -> Description:
        source = given.input.typed(options.source, HopType.STRING)
        return Description(given.input.plus(Field(options.result_field).made_from(source)))

    def process(self, batch: Batch) -> Batch:
        return batch.extended(self.outgoing, batch.text(self.options.source).str.to_uppercase() + "!")
