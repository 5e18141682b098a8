from dataclasses import replace
from typing import IO

from engine.definitions.node import from_json
from engine.definitions.options import options, read_options, tag
from engine.errors import HopError
from engine.kernels.layouts import is_known, present, shape
from engine.runtime.description import Description, Given, Write
from engine.runtime.transform import BatchTransform
from engine.runtime.unit_tests.data_set import DataSet
from engine.runtime.unit_tests.data_set_writing import csv_header, csv_rows, define_data_set, definition_of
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
    category = "Output"
    side_effect = "writes to a file"
    _file: IO[bytes] | None = None

    @classmethod
    def describe(cls, options: DataSetOutputOptions, given: Given) -> Description:
        layout, name = given.input, given.text(options.data_set)
        if options.recreate:
            document = definition_of(given.metadata, name, layout, folder="", filename="")
            data_set = read_options(DataSet, from_json(document))
        else:
            data_set = given.metadata.load("dataset", name, DataSet)
            if options.validate and is_known(layout):
                _require_fields_of(data_set, layout)
        file = given.file(_placed(data_set, options.folder, options.filename).path(given.variables))
        return Description(layout, writes=[Write.of(file, present(layout, data_set.layout.names))])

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
        if options.validate:
            _require_fields_of(data_set, layout)
        file = _placed(data_set, folder, filename).file(self.variables, project)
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


def _require_fields_of(data_set: DataSet, layout: Layout) -> None:
    if shape(layout) != shape(data_set.layout):
        raise HopError(f"Data set '{data_set.name}' has the fields ({data_set.layout}), but the input has ({layout})")


def _placed(data_set: DataSet, folder: str, filename: str) -> DataSet:
    return replace(data_set, folder=folder or data_set.folder, filename=filename or data_set.filename)
