from engine.definitions.field_options import FieldOptions
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.convert import convert_value
from engine.values.field import Field, Trim
from engine.values.sizes import VALUE_BYTES
from engine.values.types import HopType, Value, repeated

_JAVA_SHORT_DATE = "M/d/yy, h:mm a"


@options
class ConstantField(FieldOptions):
    length: int = tag(default=-1, missing=0)
    precision: int = tag(default=-1, missing=0)
    value: str = tag("nullif", default="")
    set_empty_string: bool = False

    shown_first = ("name", "type", "format", "value")

    def to_field(self) -> Field:
        kind = HopType.STRING if self.type is HopType.NONE else self.type
        return Field(self.name, kind, self.length, self.precision, mask=self.format)


@options
class ConstantOptions:
    fields: list[ConstantField] = tag("fields/field", factory=list)


class Constant(BatchTransform[ConstantOptions]):
    title = "Add constants"
    category = "Transform"

    @classmethod
    def describe(cls, options: ConstantOptions, given: Given) -> Description:
        return Description(given.input.plus(*(declared.to_field() for declared in options.fields if declared.name)))

    def open(self) -> None:
        # Hop has one parser for Numbers and one for Dates, so a blank setting is that of the constant before.
        self._formats = {
            HopType.NUMBER: Field("", trim=Trim.RIGHT),
            HopType.DATE: Field("", mask=_JAVA_SHORT_DATE, lenient_dates=True),
        }
        self._constants = []
        for declared in self.options.fields:
            if declared.name:
                self._constants.append((self._value(declared), declared.to_field().type))
            elif declared.value:
                self.log.basic(f"The constant '{declared.value}' has no field name, so it is left out")

    def growth(self, batch: Batch) -> float:
        # The rows share a constant's text.
        return VALUE_BYTES * len(self._constants)

    def process(self, batch: Batch) -> Batch:
        return batch.extended(self.outgoing, *(repeated(value, kind, len(batch)) for value, kind in self._constants))

    def _value(self, declared: ConstantField) -> Value:
        kind, text = declared.type, declared.value
        if declared.set_empty_string:
            return "" if kind in (HopType.STRING, HopType.NONE) else None
        if kind is HopType.NONE:
            raise HopError(f"The constant '{declared.name}' has no type")
        if not text:
            return None
        if kind in (HopType.INTEGER, HopType.BIG_NUMBER):
            # Their mask is only for writing.
            return convert_value(text.removeprefix("+"), Field(declared.name, mask="0", decimal="."), kind)
        before = self._formats.get(kind, Field(""))
        source = before.but(
            name=declared.name,
            mask=declared.format or before.mask,
            decimal=declared.decimal or before.decimal,
            group=declared.group or before.group,
            currency=declared.currency or before.currency,
        )
        if kind in self._formats:
            self._formats[kind] = source
        return convert_value(text, source, kind)
