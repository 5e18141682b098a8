"""What the transforms share that make one call for each row."""

from collections.abc import Callable, Iterable, Sequence

from engine.errors import HopError, RowError, describe
from engine.runtime.participant import OptionsT
from engine.runtime.transform import RowTransform
from engine.values.batch import Batch
from engine.values.convert import convert_value
from engine.values.field import Field, Layout
from engine.values.sizes import batched, row_size
from engine.values.types import HopType, Row, Value

TextReader = Callable[[Row], str | None]


def text_reader(layout: Layout, name: str) -> TextReader:
    """Gives a row's value of the field, as its mask shows it."""
    position, field = layout.position(name), layout[name].but(read_as=None)
    return lambda row: convert_value(row[position], field, HopType.STRING)


class CallPerRow(RowTransform[OptionsT]):
    """Adds what a call gives to the row that made it. A failed call sends its row down the error hop."""

    supports_error_hop = True
    error_code = ""
    # Whether it makes one call of its own when no hop leads to it.
    calls_without_input = False

    def result_fields(self) -> Sequence[Field]:
        """One for each value of `call`. Those without a name are left out."""
        return ()

    def find_fields(self, layout: Layout) -> None:
        """Called once, with the input's layout."""

    def call(self, row: Row) -> Iterable[Sequence[Value]]:
        raise NotImplementedError

    def run(self) -> None:
        if self.calls_without_input and not self.input.queues:
            self.feed(Batch.nulls(Layout(), 1))
        else:
            super().run()

    def output_layout(self, layout: Layout) -> Layout:
        self.find_fields(layout)
        fields = [field.but(name=self.resolve(field.name)) for field in self.result_fields()]
        self._kept = [position for position, field in enumerate(fields) if field.name]
        return layout.plus(*(fields[position] for position in self._kept))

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
