from engine.definitions.options import options, tag
from engine.locations import UnresolvedLocation
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.runtime.unit_tests.data_set import DataSet
from engine.values.batch import Batch
from engine.values.field import Layout


@options
class DataSetInputOptions:
    data_set: str = tag("dataSetName", default="", refers_to="dataset")


class DataSetInput(Transform[DataSetInputOptions]):
    title = "Data set input"
    category = "Input"

    @classmethod
    def describe(cls, options: DataSetInputOptions, given: Given) -> Description:
        data_set = given.metadata.load("dataset", given.resolve(options.data_set), DataSet)
        file = given.file(data_set.path(given.variables))
        return Description(Layout(field.read_from(file) for field in data_set.layout), reads=[file])

    def open(self) -> None:
        self._data_set = self.metadata.load("dataset", self.resolve(self.options.data_set), DataSet)

    def run(self) -> None:
        file = self._data_set.file(self.variables, self.context.project)
        self.log_file_name(file)
        self.emit(Batch.nulls(self._data_set.layout, 0))
        # Reading a path that has an unset variable gives the error that names it.
        if not file.exists() and not isinstance(file, UnresolvedLocation):
            self.log.basic(f"Data set '{self._data_set.name}' has no rows yet: {file} does not exist")
            return
        for batch in self._data_set.batches(file):
            self.emit(batch)
