"""The extra fields in which Hop's readers tell about the file that a row came from."""

from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from engine.definitions.options import options, tag
from engine.locations import Location
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.types import HopType, Value, repeated

Detail = tuple[Field, Callable[[Location], Value]]


@options
class FileDetails:
    short_name: str = tag("shortFileFieldName", default="", label="Short filename field")
    extension: str = tag("extensionFieldName", default="", label="Extension field")
    folder: str = tag("pathFieldName", default="", label="Path field")
    size: str = tag("sizeFieldName", default="", label="Size field")
    hidden: str = tag("hiddenFieldName", default="", label="Is hidden field")
    modified: str = tag("lastModificationTimeFieldName", default="", label="Last modification field")
    uri: str = tag("uriNameFieldName", default="", label="Uri field")
    root_uri: str = tag("rootUriNameFieldName", default="", label="Root uri field")

    def chosen(self, resolve: Callable[[str], str]) -> list[Detail]:
        """Each detail that has a field name: its field, and how to find its value."""
        details: list[Detail] = [
            (Field(self.short_name, length=100), lambda file: file.name),
            (Field(self.extension, length=100), lambda file: file.extension),
            (Field(self.folder, length=100), lambda file: file.parent.full_name),
            self.size_detail(),
            (Field(self.hidden, HopType.BOOLEAN), lambda file: file.is_hidden),
            (Field(self.modified, HopType.DATE), lambda file: file.modified_ms()),
            (Field(self.uri, length=100), lambda file: file.uri),
            (Field(self.root_uri, length=100), lambda file: file.root_uri),
        ]
        return [(field.but(name=resolve(field.name)), detail) for field, detail in details if field.name.strip()]

    def size_detail(self) -> Detail:
        return Field(self.size, HopType.INTEGER, length=9), lambda file: file.size()

    def fields(self, resolve: Callable[[str], str]) -> list[Field]:
        return [field for field, _ in self.chosen(resolve)]

    def append_to(self, batch: Batch, file: Location | None, resolve: Callable[[str], str]) -> Batch:
        """The rows with the chosen details. Without a file the details are null."""
        for field, detail in self.chosen(resolve):
            batch = with_constant(batch, field, detail(file) if file else None)
        return batch


def file_details() -> Any:
    """Declares the option that holds a transform's FileDetails."""
    return tag(".", factory=FileDetails, label="Additional output fields")


def counter_field(name: str) -> Field:
    return Field(name, HopType.INTEGER, length=10, precision=0)


def with_constant(batch: Batch, field: Field, value: Value) -> Batch:
    return batch.append((field, repeated(value, field.type, len(batch))))


def with_extras(batch: Batch, fields: Mapping[str, Field], **values: Value | range | pl.Series) -> Batch:
    """`fields` has the extra fields that are on, by role. `values` has a value, or one for each row, for every role."""

    def column(field: Field, value: Value | range | pl.Series) -> pl.Series:
        if isinstance(value, range):
            return pl.int_range(value.start, value.stop, dtype=pl.Int64, eager=True)
        return value if isinstance(value, pl.Series) else repeated(value, field.type, len(batch))

    return batch.append(*((field, column(field, values[role])) for role, field in fields.items()))


def behind_row(row: Batch, batch: Batch) -> Batch:
    """Each row of `batch`, after the fields of the one input row that led to it."""
    return row.take(pl.zeros(len(batch), pl.UInt32, eager=True)).append(*batch.pairs()) if row.layout else batch
