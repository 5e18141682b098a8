"""The rows that a transform wrote, kept in memory."""

import polars as pl

from engine.api.frames import to_frame
from engine.runtime.context import RunContext
from engine.runtime.transform_copy import TransformCopy
from engine.runtime.unit_tests.data_set import DataSet
from engine.runtime.unit_tests.data_set_writing import csv_header, csv_rows, define_data_set
from engine.values.batch import Batch
from engine.values.field import Layout


class Rows:
    def __init__(self, copy: TransformCopy, context: RunContext) -> None:
        self.batches: list[Batch] = []
        self._copy, self._context = copy, context

    def __len__(self) -> int:
        return sum(map(len, self.batches))

    def frame(self) -> pl.DataFrame:
        """The rows so far."""
        with self._context.settings.applied():
            return to_frame(self._whole())

    def save_as_data_set(self, name: str) -> None:
        """Into the project, for a unit test's input or golden rows. One of that name is replaced."""
        project, rows = self._context.project, self._whole()
        define_data_set(project.metadata, name, rows.layout)
        data_set = project.metadata.load("dataset", name, DataSet)
        file = data_set.file(self._context.variables, project)
        with self._context.settings.applied():
            content = csv_header(data_set.layout) + csv_rows(rows, data_set.layout)
        file.parent.make_folders()
        with file.open("wb") as output:
            output.write(content)

    def _whole(self) -> Batch:
        return Batch.concat([*self.batches] or [Batch.nulls(self._copy.output_layout or Layout(), 0)])
