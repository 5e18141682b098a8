"""A field that a formula or a Java expression fills."""

from collections.abc import Callable, Iterable, Iterator

import polars as pl

from engine.definitions.options import options, tag
from engine.errors import HopError, UnsupportedError
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.types import HopType


@options
class ComputedField:
    name: str = tag("field_name", default="")
    text: str = tag("formula_string", "formula", default="")
    type: HopType = tag("value_type", default=HopType.NONE)
    length: int = tag("value_length", default=-1)
    precision: int = tag("value_precision", default=-1)
    replaces: str = tag("replace_field", default="")

    def field_in(self, batch: Batch) -> Field:
        """A replaced field keeps its type and mask."""
        if not self.replaces and not self.name:
            raise HopError(f"No field is named for the result of {self.text}")
        field = batch.layout[self.replaces] if self.replaces else Field(self.name, self.type)
        return field.but(length=self.length, precision=self.precision)

    def store(self, batch: Batch, values: pl.Series) -> Batch:
        field = self.field_in(batch)
        return batch.replace(self.replaces, values, field) if self.replaces else batch.append((field, values))


def refusals_of(check: Callable[[str], object], texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        try:
            check(text)
        except UnsupportedError as error:
            yield str(error)


def has_variables(text: str) -> bool:
    """Such a text can be checked only once it runs."""
    return "${" in text or "%%" in text
