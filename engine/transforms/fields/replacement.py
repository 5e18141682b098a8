from collections.abc import Callable
from dataclasses import replace

import polars as pl

from engine.definitions.options import FIELD, MASK, options, tag
from engine.errors import BadRows, RowError
from engine.values.convert import convert_value, retyped
from engine.values.field import Field
from engine.values.types import HopType, repeated


@options
class Replacement:
    """A text to put into an existing field."""

    name: str = tag(default="", offers=FIELD)
    # An empty tag is empty text, and only a missing one is null.
    value: str | None = tag(default=None, label="Replace by value")
    mask: str = tag(default="", refers_to=MASK, label="Conversion mask (Date)")
    set_empty_string: bool = tag("set_empty_string", "set_type_empty_string", default=False)

    def resolved_value(self, resolve: Callable[[str], str]) -> "Replacement":
        return replace(self, value=self.value and resolve(self.value))

    def put_into(self, column: pl.Series, field: Field, rows: pl.Series) -> pl.Series:
        """Read with the field's own format unless there is a mask. If it does not fit, raises BadRows for `rows`."""
        source = retyped(field, HopType.STRING)
        text = "" if self.set_empty_string else self.value
        try:
            value = convert_value(text, source.but(mask=self.mask or source.mask), field.type)
        except RowError as error:
            if not rows.any():
                return column
            raise BadRows(dict.fromkeys(rows.arg_true(), error)) from None
        return repeated(value, field.type, len(column)).zip_with(rows, column)
