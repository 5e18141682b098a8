"""A field that a formula or a Java expression fills."""

import re
from collections.abc import Callable, Iterable, Iterator

import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError, UnsupportedError
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType


@options
class ComputedField:
    name: str = tag("field_name", default="", label="New field")
    text: str = tag("formula_string", "formula", default="", label="Java expression", language="java")
    type: HopType = tag("value_type", default=HopType.NONE, label="Value type", new=HopType.STRING)
    length: int = tag("value_length", default=-1)
    precision: int = tag("value_precision", default=-1)
    replaces: str = tag("replace_field", default="", label="Replace value", offers=FIELD)

    shown_first = ("name", "text", "type", "replaces")

    def field_in(self, layout: Layout) -> Field:
        """A replaced field keeps its type and mask."""
        if not self.replaces and not self.name:
            raise HopError(f"No field is named for the result of {self.text}")
        field = layout[self.replaces] if self.replaces else Field(self.name, self.type)
        return field.but(length=self.length, precision=self.precision)

    def added_to(self, layout: Layout, used: Iterable[Field]) -> Layout:
        field = self.field_in(layout).made_from(*used)
        return layout.replaced(self.replaces, field) if self.replaces else layout.plus(field)

    def store(self, batch: Batch, values: pl.Series) -> Batch:
        field = self.field_in(batch.layout)
        return batch.replace(self.replaces, values, field) if self.replaces else batch.append((field, values))


def refusals_of(check: Callable[[str], object], texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        try:
            check(text)
        except UnsupportedError as error:
            yield str(error)


def fields_mentioned(text: str, layout: Layout) -> list[Field]:
    """For code that is not parsed: the fields whose names stand in it as whole words."""
    likely = (field for field in layout if field.name in text)
    return [field for field in likely if re.search(rf"(?<![\w$]){re.escape(field.name)}(?![\w$])", text)]


def has_variables(text: str) -> bool:
    """Such a text can be checked only once it runs."""
    return "${" in text or "%%" in text
