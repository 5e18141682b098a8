from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError, WrongType
from engine.runtime.description import Description, Given, Surroundings
from engine.runtime.transform import BatchTransform
from engine.transforms.fields.error_codes import error_code
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType


@options
class Assignment:
    name: str = tag(default="", label="Field name", offers=FIELD)
    source: str = tag("replaceby", default="", label="Replace by value from field", offers=FIELD)

    def names(self, owner: Surroundings) -> tuple[str, str]:
        target, source = owner.resolve(self.name), owner.resolve(self.source)
        if not source:
            raise HopError(f"No field is named to take the value of '{target}' from")
        return target, source


@options
class SetValueFieldOptions:
    assignments: list[Assignment] = tag("fields/field", factory=list, label="Fields")


class SetValueField(BatchTransform[SetValueFieldOptions]):
    title = "Set field value"
    category = "Transform"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: SetValueFieldOptions, given: Given) -> Description:
        layout = given.input
        for each in options.assignments:
            target, source = (layout[name] for name in each.names(given))
            if HopType.NONE not in (target.type, source.type):
                _require_one_type(target, source)
            layout = layout.replaced(target.name, _filled(target, source))
        return Description(layout)

    def prepare(self, layout: Layout) -> None:
        self._names = [each.names(self) for each in self.options.assignments]
        for target, source in self._names:
            _require_one_type(layout[target], layout[source])

    def process(self, batch: Batch) -> Batch:
        with error_code("SetValueField001"):
            for target, source in self._names:
                batch = batch.replace(
                    target, batch.carried(source), _filled(batch.layout[target], batch.layout[source])
                )
        return batch


def _filled(target: Field, source: Field) -> Field:
    return target.but(is_long=source.is_long, sources=source.sources)


def _require_one_type(target: Field, source: Field) -> None:
    if target.type is not source.type:
        raise WrongType(
            f"'{target.name}' ({target.type.value}) cannot take the value of "
            f"'{source.name}' ({source.type.value}), because their types differ"
        )
