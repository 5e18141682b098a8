from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.transform import BatchTransform
from engine.transforms.fields.error_codes import error_code
from engine.values.batch import Batch
from engine.values.field import Layout


@options
class Assignment:
    name: str = ""
    source: str = tag("replaceby", default="")


@options
class SetValueFieldOptions:
    assignments: list[Assignment] = tag("fields/field", factory=list)


class SetValueField(BatchTransform[SetValueFieldOptions]):
    title = "Set field value"
    supports_error_hop = True

    def prepare(self, layout: Layout) -> None:
        self._names = [(self.resolve(each.name), self.resolve(each.source)) for each in self.options.assignments]
        for target, source in self._names:
            if not source:
                raise HopError(f"No field is named to take the value of '{target}' from")
            if layout[target].type is not layout[source].type:
                raise HopError(
                    f"'{target}' ({layout[target].type.value}) cannot take the value of "
                    f"'{source}' ({layout[source].type.value}), because their types differ"
                )

    def process(self, batch: Batch) -> Batch:
        with error_code("SetValueField001"):
            for target, source in self._names:
                field = batch.layout[target].but(is_long=batch.layout[source].is_long)
                batch = batch.replace(target, batch.carried(source), field)
        return batch
