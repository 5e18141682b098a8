"""What the transforms share that make one call for each row."""

from collections.abc import Iterable, Sequence

from engine.errors import HopError, RowError, describe
from engine.runtime.description import Description, Given, Surroundings
from engine.runtime.participant import OptionsT
from engine.runtime.transform import RowTransform
from engine.values.batch import Batch
from engine.values.convert import convert_value
from engine.values.datasets import Dataset
from engine.values.field import Field, Layout
from engine.values.sizes import batched, row_size
from engine.values.types import HopType, Row, Value


class CallPerRow(RowTransform[OptionsT]):
    """Adds what a call gives to the row that made it. A failed call sends its row down the error hop."""

    supports_error_hop = True
    error_code = ""

    @classmethod
    def calls_once(cls, options: OptionsT, *, has_input: bool) -> bool:
        """Whether it makes one call of its own, and reads no rows."""
        return False

    @classmethod
    def input_names(cls, options: OptionsT, given: Surroundings) -> Iterable[str | None]:
        """The input fields that `call` takes. None stands for one that is not in use."""
        raise NotImplementedError

    @classmethod
    def result_fields(cls, options: OptionsT) -> Sequence[Field]:
        """One for each value of `call`. Those without a name are left out."""
        return ()

    @classmethod
    def datasets_read(cls, options: OptionsT, given: Given) -> Sequence[Dataset]:
        """Those that the results come from."""
        return ()

    @classmethod
    def describe(cls, options: OptionsT, given: Given) -> Description:
        layout = Layout() if cls.calls_once(options, has_input=bool(given.inputs)) else given.input
        uses = [layout[name] for name in cls.input_names(options, given) if name is not None]
        reads = cls.datasets_read(options, given)
        results = cls._named_results(options, given).values()
        added = (field.made_from(field.read_from(*reads), *uses) for field in results)
        return Description(layout.plus(*added), rejected=layout, uses=uses, reads=reads)

    @classmethod
    def _named_results(cls, options: OptionsT, given: Surroundings) -> dict[int, Field]:
        """By their places among the values of `call`."""
        fields = (field.but(name=given.resolve(field.name)) for field in cls.result_fields(options))
        return {place: field for place, field in enumerate(fields) if field.name}

    def call(self, row: Row) -> Iterable[Sequence[Value]]:
        raise NotImplementedError

    def run(self) -> None:
        if self.calls_once(self.options, has_input=bool(self.input.queues)):
            self.feed(Batch.nulls(Layout(), 1))
        else:
            super().run()

    def prepare(self, layout: Layout) -> None:
        super().prepare(layout)
        self._row_layout = Layout(field.but(read_as=None) for field in layout)
        self._kept = list(self._named_results(self.options, self))

    def value(self, row: Row, name: str, kind: HopType) -> Value:
        position = self._row_layout.position(name)
        return convert_value(row[position], self._row_layout[position], kind)

    def text(self, row: Row, name: str | None) -> str | None:
        """The value of one of `input_names`, as its mask shows it."""
        return None if name is None else self.value(row, name, HopType.STRING)

    def binary(self, row: Row, name: str | None) -> bytes | None:
        """None unless the field is a Binary."""
        if name is None or self._row_layout[name].type is not HopType.BINARY:
            return None
        return bytes(self.value(row, name, HopType.BINARY) or b"")

    def emit_now(self, row: Row, results: Iterable[Sequence[Value]]) -> None:
        """For a call whose results come over time, in place of returning them."""
        for some in batched((self._with_results(row, values) for values in results), row_size):
            self.emit(Batch.from_rows(self._layout, some))

    def process_row(self, row: Row) -> Iterable[Sequence[Value]]:
        self.raise_if_stopped()
        try:
            for values in self.call(row):
                yield self._with_results(row, values)
        except RowError:
            raise
        except (HopError, OSError) as error:
            self.raise_if_stopped()
            raise RowError(describe(error), code=self.error_code) from None

    def _with_results(self, row: Row, values: Sequence[Value]) -> Row:
        return (*row, *(values[position] for position in self._kept))
