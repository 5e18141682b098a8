from dataclasses import replace
from typing import IO

from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.kernels.layouts import shape
from engine.runtime.transform import BatchTransform
from engine.runtime.unit_tests.data_set import DataSet
from engine.runtime.unit_tests.data_set_writing import csv_header, csv_rows, define_data_set
from engine.values.batch import Batch
from engine.values.field import Layout


@options
class DataSetOutputOptions:
    data_set: str = tag("dataSetName", default="")
    folder: str = tag("folderName", default="")
    filename: str = tag("csvFilename", default="")
    recreate: bool = tag("recreateDataSet", default=True)
    validate: bool = tag("validateDataSet", default=False)


class DataSetOutput(BatchTransform[DataSetOutputOptions]):
    title = "Data set output"
    _file: IO[bytes] | None = None

    def open(self) -> None:
        if self.copy.number:
            raise HopError("A data set is written by one copy only")
        if not self.resolve(self.options.data_set):
            raise HopError("No data set is named")

    def prepare(self, layout: Layout) -> None:
        if not layout:
            raise HopError("The input has no fields to write")
        options, project = self.options, self.context.project
        name, folder, filename = map(self.resolve, (options.data_set, options.folder, options.filename))
        if options.recreate:
            define_data_set(self.metadata, name, layout, folder=folder, filename=filename)
        data_set = self.metadata.load("dataset", name, DataSet)
        self._layout = data_set.layout
        if options.validate and shape(layout) != shape(self._layout):
            raise HopError(f"Data set '{name}' has the fields ({self._layout}), but the input has ({layout})")
        data_set = replace(data_set, folder=folder or data_set.folder, filename=filename or data_set.filename)
        file = data_set.file(self.variables, project)
        self.log_file_name(file)
        file.parent.make_folders()
        self._file = file.open("wb")
        self._file.write(csv_header(self._layout))

    def process(self, batch: Batch) -> Batch:
        assert self._file
        self._file.write(csv_rows(batch, self._layout))
        return batch

    def close(self) -> None:
        if self._file:
            self._file.close()
