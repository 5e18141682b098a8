"""A data set: fields in the project's metadata, and rows in a CSV file."""

import csv
import io
from collections.abc import Iterable, Iterator

import polars as pl

from engine.definitions.options import options, tag
from engine.definitions.project import Project
from engine.definitions.variables import Variables
from engine.errors import BadRows, HopError
from engine.locations import Location
from engine.values.batch import Batch
from engine.values.convert import convert
from engine.values.field import Field, Layout
from engine.values.rowwise import map_columns
from engine.values.sizes import batched, row_size
from engine.values.types import HopType

_FILE_MASKS = {HopType.INTEGER: "0", HopType.NUMBER: "0.#", HopType.DATE: "yyyyMMdd-HHmmss.SSS"}
_MAX_VALUE_LENGTH = 2**31 - 1


@options
class DataSetField:
    name: str = tag("field_name", default="")
    type: HopType = tag("field_type", default=HopType.STRING)
    length: int = tag("field_length", default=-1)
    precision: int = tag("field_precision", default=-1)
    format: str = tag("field_format", default="")
    comment: str = tag("field_comment", default="")


@options
class DataSet:
    name: str = ""
    folder: str = tag("folder_name", default="")
    filename: str = tag("base_filename", default="")
    fields: list[DataSetField] = tag("dataset_fields", factory=list)

    @property
    def layout(self) -> Layout:
        return Layout(
            Field(field.name, field.type, field.length, field.precision, mask=field.format, comments=field.comment)
            for field in self.fields
        )

    def path(self, variables: Variables) -> str:
        """With its variables unresolved."""
        return f"{self.folder or variables.get('HOP_DATASETS_FOLDER') or '.'}/{self.filename}"

    def file(self, variables: Variables, project: Project) -> Location:
        return project.locate(variables.resolve(self.path(variables)))

    def read(self, file: Location) -> Batch:
        return Batch.concat([*self.batches(file)] or [Batch.nulls(self.layout, 0)])

    def batches(self, file: Location) -> Iterator[Batch]:
        """Columns go by position, whatever the header says."""
        csv.field_size_limit(_MAX_VALUE_LENGTH)
        try:
            with io.TextIOWrapper(file.open("rb"), encoding="utf-8-sig", newline="") as text:
                before = 0
                for records in batched(_records(text, len(self.fields)), row_size):
                    yield from self._up_to_a_bad_row(records, before)
                    before += len(records)
        except (csv.Error, UnicodeDecodeError, HopError) as error:
            raise HopError(f"Data set '{self.name}' cannot be read from {file}: {error}") from None

    def _up_to_a_bad_row(self, records: list[list[str]], before: int) -> Iterator[Batch]:
        try:
            batch = self._typed(records)
        except BadRows as bad:
            first = min(bad.errors)
            yield self._typed(records[:first])
            raise HopError(f"row {before + first + 1}: {bad.errors[first]}") from None
        yield batch

    def _typed(self, records: list[list[str]]) -> Batch:
        layout = self.layout

        def column(position: int) -> pl.Series:
            text = pl.Series([each[position] if position < len(each) else None for each in records], dtype=pl.String)
            field = layout.fields[position]
            return convert(text, as_in_file(field).but(type=HopType.STRING), field.type)

        return Batch.from_columns(layout, map_columns(column, range(len(layout))), len(records))


def _records(lines: Iterable[str], fields: int) -> Iterator[list[str]]:
    """Those after the header."""
    records = filter(None, csv.reader(lines, strict=True))
    width = max(len(next(records, ())), fields)
    for number, record in enumerate(records, 1):
        if any(record[width:]):
            raise HopError(f"row {number} has more than {width} values. Put quotes around one that holds a comma")
        yield record


def as_in_file(field: Field) -> Field:
    return field.but(mask=field.mask or _FILE_MASKS.get(field.type), decimal=".")
