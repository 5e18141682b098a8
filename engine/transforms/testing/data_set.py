"""A data set: fields in the project's metadata, and rows in a CSV file."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

import polars as pl

from engine.definitions.options import options, tag
from engine.definitions.project import Project
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.locations import Location
from engine.values.batch import Batch
from engine.values.convert import convert
from engine.values.field import Field, Layout
from engine.values.sizes import BATCH_ROWS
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

    def file(self, variables: Variables, project: Project) -> Location:
        folder = self.folder or variables.get("HOP_DATASETS_FOLDER") or "."
        return project.locate(variables.resolve(f"{folder}/{self.filename}"))

    def read(self, file: Location) -> Batch:
        return Batch.concat([*self.batches(file)] or [Batch.nulls(self.layout, 0)])

    def batches(self, file: Location) -> Iterator[Batch]:
        """Columns go by position, whatever the header says."""
        csv.field_size_limit(_MAX_VALUE_LENGTH)
        try:
            with io.TextIOWrapper(file.open("rb"), encoding="utf-8-sig", newline="") as text:
                records = islice(filter(None, csv.reader(text, strict=True)), 1, None)
                while chunk := list(islice(records, BATCH_ROWS)):
                    yield self._typed(chunk)
        except (csv.Error, UnicodeDecodeError, HopError) as error:
            raise HopError(f"Data set '{self.name}' cannot be read from {file}: {error}") from None

    def _typed(self, records: list[list[str]]) -> Batch:
        columns = []
        for position, field in enumerate(self.layout):
            text = pl.Series([each[position] if position < len(each) else None for each in records], dtype=pl.String)
            columns.append((field, convert(text, as_in_file(field).but(type=HopType.STRING), field.type)))
        return Batch.of(columns, len(records))


def as_in_file(field: Field) -> Field:
    return field.but(mask=field.mask or _FILE_MASKS.get(field.type), decimal=".")
