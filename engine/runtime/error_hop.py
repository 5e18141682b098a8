"""The hop that takes a transform's rejected rows, and the limits on how many there may be."""

import math
from collections.abc import Callable, Sequence

from engine.definitions.pipeline import ErrorHandling
from engine.definitions.variables import Variables
from engine.definitions.whole_numbers import whole_number
from engine.errors import HopError, RowError
from engine.runtime.result import Counters
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType, Value, column_of


class ErrorHop:
    def __init__(self, handling: ErrorHandling, variables: Variables) -> None:
        self.target = handling.target
        self._fields = _error_fields(handling, variables.resolve)
        self.description_field = self._fields[1].name

        def limit(text: str, option: str) -> int:
            return whole_number(variables.resolve(text), f"The error hop's {option}", blank=0)

        self._max_errors = limit(handling.max_errors, "maximum number of errors")
        self._max_percent = limit(handling.max_percent, "maximum percentage of errors")
        self._min_rows = limit(handling.min_rows_for_percent, "minimum number of rows")

    @staticmethod
    def layout_of(handling: ErrorHandling, rejected: Layout, resolve: Callable[[str], str]) -> Layout:
        return rejected.plus(*(field for field in _error_fields(handling, resolve) if field.name))

    def annotate(self, rows: Batch, errors: Sequence[RowError]) -> Batch:
        """The rows with the error columns that have a name."""
        values: list[list[Value]] = [
            [error.count for error in errors],
            [str(error) for error in errors],
            [error.field or None for error in errors],
            [error.code or None for error in errors],
        ]
        columns = zip(self._fields, values, strict=True)
        return rows.append(*((field, column_of(each, field.type)) for field, each in columns if field.name))

    def first_breach(self, counters: Counters, read_at: Sequence[int]) -> tuple[int, HopError] | None:
        """Which of these further rejections breaks a limit. `read_at` has the rows read when each one happened."""
        for index, read in enumerate(read_at):
            rejected = counters.rejected + index + 1
            if 0 < self._max_errors < rejected:
                return index, HopError(f"{rejected} rows were rejected, and the error hop allows {self._max_errors}")
            if self._max_percent > 0 and read >= max(self._min_rows, 1):
                percent = math.ceil(100 * rejected / read)
                if percent > self._max_percent:
                    allowed = f"the error hop allows {self._max_percent}%"
                    return index, HopError(f"{percent}% of rows were rejected ({rejected} of {read}), and {allowed}")
        return None


def _error_fields(handling: ErrorHandling, resolve: Callable[[str], str]) -> list[Field]:
    named = (handling.count_field, handling.descriptions_field, handling.fields_field, handling.codes_field)
    count, *texts = map(resolve, named) if any(named) else ("error_row", "error_description", "", "error_code")
    return [Field(count, HopType.INTEGER, length=3), *map(Field, texts)]
