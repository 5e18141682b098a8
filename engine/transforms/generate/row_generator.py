from engine.definitions.field_options import FieldOptions
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.values.batch import Batch
from engine.values.convert import convert_value
from engine.values.field import Field, Layout
from engine.values.moments import now_ms
from engine.values.sizes import row_size, rows_per_batch
from engine.values.types import HopType, Value, repeated

# A limit of all nines is the older way to ask for rows without end.
_AS_GOOD_AS_ENDLESS = 999_999_999


@options
class GeneratedField(FieldOptions):
    length: int = tag(default=-1, missing=0)
    precision: int = tag(default=-1, missing=0)
    value: str = tag("nullif", default="")
    set_empty_string: bool = False

    shown_first = ("name", "type", "format", "value")

    def typed_value(self) -> Value:
        if self.set_empty_string and self.type is HopType.STRING:
            return ""
        if self.set_empty_string or not self.value:
            return None
        return convert_value(self.value, self.to_field().but(type=HopType.STRING), self.type)


@options
class RowGeneratorOptions:
    fields: list[GeneratedField] = tag("fields/field", factory=list)
    limit: str = "10"
    never_ending: bool = tag(default=False, label="Never stop generating rows")
    interval_in_ms: str = tag(default="5000", label="Interval in ms (delay)", when="never_ending")
    row_time_field: str = tag(default="now", label="Current row time field name", when="never_ending")
    last_time_field: str = tag(default="FiveSecondsAgo", label="Previous row time field name", when="never_ending")

    shown_first = ("limit", "fields")

    @property
    def typed_fields(self) -> list[GeneratedField]:
        return [field for field in self.fields if field.type is not HopType.NONE]


class RowGenerator(Transform[RowGeneratorOptions]):
    title = "Generate rows"
    category = "Input"

    @classmethod
    def describe(cls, options: RowGeneratorOptions, given: Given) -> Description:
        times = (options.row_time_field, options.last_time_field) if options.never_ending else ()
        layout = Layout(Field(name, HopType.DATE) for name in times if name)
        return Description(layout.plus(*(field.to_field() for field in options.typed_fields)))

    def open(self) -> None:
        self._layout = self.description().output
        self._values = [field.typed_value() for field in self.options.typed_fields]
        if self.options.never_ending:
            self._interval = self.number(self.options.interval_in_ms, "The interval", blank=0) / 1000
        else:
            self._limit = self.number(self.options.limit, "The number of rows")
            if self._limit < 0:
                raise HopError(f"The number of rows cannot be {self._limit}")
        self.never_ends = self.options.never_ending or self._limit >= _AS_GOOD_AS_ENDLESS

    def run(self) -> None:
        # As in Hop, a hop into it only delays its start until the first row arrives.
        self.input.read()
        if self.options.never_ending:
            self._generate_for_ever()
        step = rows_per_batch(row_size(self._values))
        size = min(self._limit, step)
        columns = [repeated(value, field.type, size) for field, value in zip(self._layout, self._values, strict=True)]
        batch = Batch.from_columns(self._layout, columns, size)
        for start in range(0, max(self._limit, 1), step):
            self.emit(batch.slice(0, self._limit - start))

    def _generate_for_ever(self) -> None:
        names = (self.options.row_time_field, self.options.last_time_field)
        previous = None
        while True:
            now = now_ms()
            times = [moment for name, moment in zip(names, (now, previous), strict=True) if name]
            self.emit(Batch.from_rows(self._layout, [[*times, *self._values]]))
            previous = now
            self.sleep(self._interval)
