"""The hop that takes a transform's rejected rows, and the limits on how many there may be."""

import math
from collections.abc import Sequence

from engine.definitions.pipeline import ErrorHandling
from engine.definitions.variables import Variables
from engine.definitions.whole_numbers import whole_number
from engine.errors import HopError, RowError
from engine.runtime.result import Counters
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.types import HopType, Value, column_of


class ErrorHop:
    def __init__(self, handling: ErrorHandling, variables: Variables) -> None:
        self.target = handling.target
        named = (handling.count_field, handling.descriptions_field, handling.fields_field, handling.codes_field)
        self._names = (
            [*map(variables.resolve, named)] if any(named) else ["error_row", "error_description", "", "error_code"]
        )

        self.description_field = self._names[1]

        def limit(text: str, option: str) -> int:
            return whole_number(variables.resolve(text), f"The error hop's {option}", blank=0)

        self._max_errors = limit(handling.max_errors, "maximum number of errors")
        self._max_percent = limit(handling.max_percent, "maximum percentage of errors")
        self._min_rows = limit(handling.min_rows_for_percent, "minimum number of rows")

    def annotate(self, rows: Batch, errors: Sequence[RowError]) -> Batch:
        """The rows with the error columns that have a name."""
        count, description, fields, code = self._names
        columns: list[tuple[Field, list[Value]]] = [
            (Field(count, HopType.INTEGER, length=3), [error.count for error in errors]),
            (Field(description), [str(error) for error in errors]),
            (Field(fields), [error.field or None for error in errors]),
            (Field(code), [error.code or None for error in errors]),
        ]
        return rows.append(*((field, column_of(values, field.type)) for field, values in columns if field.name))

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
