import polars as pl

from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.files.details import with_constant
from engine.runtime.transform import BatchTransform
from engine.transforms.grouping.hash_order import hash_map_order, value_hashes
from engine.transforms.json.columns import json_column
from engine.transforms.json.output_files import JsonFile, JsonFiles, Operation
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.json_text import JSON_SIMPLE
from engine.values.types import HopType


@options
class Member:
    name: str = ""
    element: str = ""


@options
class JsonOutputOptions:
    operation: Operation = tag("operation_type", default=Operation.FILE)
    value_field: str = tag("outputValue", default="outputValue")
    block_name: str = tag("jsonBloc", default="data")
    block_rows: str = tag("nrRowsInBloc", default="0")
    fields: list[Member] = tag("fields/field", factory=list)
    file: JsonFile = tag(".", factory=JsonFile)


class JsonOutput(BatchTransform[JsonOutputOptions]):
    title = "JSON output"

    def open(self) -> None:
        options = self.options
        self._value_field = None if options.operation is Operation.FILE else Field(self.resolve(options.value_field))
        if self._value_field and not self._value_field.name:
            raise HopError("The output field has no name")
        self._block_rows = max(self.number(options.block_rows, "The number of rows in a block", blank=0), 0)
        self._opening = f"{{{JSON_SIMPLE.quoted(self.resolve(options.block_name))}:["
        self._files = None
        if options.operation is not Operation.VALUE:
            # As in Hop, a blank block size numbers the one file too.
            self._files = JsonFiles(self, options.file, numbered=options.block_rows.strip() != "0")
        self._waiting: list[str] = []

    def prepare(self, layout: Layout) -> None:
        self._layout = layout
        sources = {self.resolve(each.element) or each.name: each.name for each in self.options.fields}
        # Hop keeps an object's members in a hash map.
        keys = pl.Series(list(sources), dtype=pl.String)
        self._members = [(key, sources[key]) for key in keys.gather(hash_map_order(value_hashes(keys, HopType.STRING)))]

    def process(self, batch: Batch) -> Batch:
        waited, size = len(self._waiting), self._block_rows
        self._waiting += self._objects(batch)
        ends = range(size, len(self._waiting) + 1, size) if size else range(0)
        documents = [self._finished(self._waiting[end - size : end]) for end in ends]
        del self._waiting[: size * len(ends)]
        self.counters.output += len(documents) if self._value_field else len(batch)
        if not self._value_field:
            return batch
        last_rows = batch.take([end - waited - 1 for end in ends])
        return last_rows.append((self._value_field, pl.Series(documents, dtype=pl.String)))

    def finish(self) -> None:
        if not self._waiting:
            return
        document = self._finished(self._waiting)
        if self._value_field:
            self.counters.output += 1
            self.emit(with_constant(Batch.nulls(self._layout, 1), self._value_field, document))

    def _objects(self, batch: Batch) -> list[str]:
        if not self._members:
            return ["{}"] * len(batch)
        members = [f"{JSON_SIMPLE.quoted(key)}:" + json_column(batch, name, JSON_SIMPLE) for key, name in self._members]
        return ("{" + pl.select(pl.concat_str(members, separator=",")).to_series() + "}").to_list()

    def _finished(self, objects: list[str]) -> str:
        document = f"{self._opening}{','.join(objects)}]}}"
        if self._files:
            self._files.write(document)
        return document
