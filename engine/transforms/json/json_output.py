from collections.abc import Callable, Iterator
from itertools import pairwise

import polars as pl

from engine.connectors.files.document_options import Operation
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.formats.json.columns import json_column
from engine.kernels.hash_order import hash_map_order, value_hashes
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.json.output_files import JsonFile, JsonFiles
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.json_text import JSON_SIMPLE
from engine.values.types import HopType


@options
class Member:
    name: str = tag(default="", label="Field name", offers=FIELD)
    element: str = tag(default="", label="Element name")


@options
class JsonOutputOptions:
    operation: Operation = tag("operation_type", default=Operation.FILE)
    value_field: str = tag("outputValue", default="outputValue", label="Output value")
    block_name: str = tag("jsonBloc", default="data", label="JSON block name")
    block_rows: str = tag("nrRowsInBloc", default="0", label="Nr rows in a block")
    fields: list[Member] = tag("fields/field", factory=list)
    file: JsonFile = tag(".", factory=JsonFile, label="Output file", new=JsonFile(extension="json"))
    as_command: bool = tag("fileAsCommand", default=False)
    compression: str = tag("fileCompression", default="")

    shown_first = ("operation", "file.name", "file.extension", "value_field", "block_name", "block_rows", "fields")

    def members(self, resolve: Callable[[str], str]) -> dict[str, str]:
        """The name of the field that fills each."""
        return {resolve(each.element) or each.name: each.name for each in self.fields}

    @property
    def numbers_files(self) -> bool:
        # As in Hop, a blank block size numbers the one file too.
        return self.block_rows.strip() != "0"


class JsonOutput(BatchTransform[JsonOutputOptions]):
    title = "JSON output"
    category = "Output"
    side_effect = "writes to a file"
    _files: JsonFiles | None = None

    @classmethod
    def has_side_effect(cls, options: JsonOutputOptions) -> bool:
        return options.operation is not Operation.VALUE

    @classmethod
    def refusals(cls, options: JsonOutputOptions) -> Iterator[str]:
        if options.as_command:
            yield "the option <fileAsCommand>"
        if options.compression.lower() in ("gzip", "zip"):
            yield f"the compression '{options.compression}'"

    @classmethod
    def describe(cls, options: JsonOutputOptions, given: Given) -> Description:
        layout, writes = given.input, []
        members = {key: layout[name] for key, name in options.members(given.text).items()}
        if options.operation is not Operation.FILE:
            layout = layout.plus(Field(given.resolve(options.value_field)).made_from(*members.values()))
        if options.operation is not Operation.VALUE:
            writes = options.file.writes(given, members, numbered=options.numbers_files)
        return Description(layout, writes=writes)

    def open(self) -> None:
        options = self.options
        self._fills_field = options.operation is not Operation.FILE
        if self._fills_field and not self.resolve(options.value_field):
            raise HopError("The output field has no name")
        self._block_rows = max(self.number(options.block_rows, "The number of rows in a block", blank=0), 0)
        self._opening = f"{{{JSON_SIMPLE.quoted(self.resolve(options.block_name))}:["
        if options.operation is not Operation.VALUE:
            self._files = JsonFiles(self, options.file, numbered=options.numbers_files)
        self._parts: list[str] = []
        self._rows_in_block = 0

    def prepare(self, layout: Layout) -> None:
        sources = self.options.members(self.resolve)
        # Hop keeps an object's members in a hash map.
        keys = pl.Series(list(sources), dtype=pl.String)
        self._members = [(key, sources[key]) for key in keys.gather(hash_map_order(value_hashes(keys, HopType.STRING)))]

    def process(self, batch: Batch) -> Batch:
        objects, size = self._objects(batch), self._block_rows
        ends = range(size - self._rows_in_block, len(objects) + 1, size) if size else range(0)
        documents = []
        for start, end in pairwise([0, *ends]):
            self._add(objects[start:end])
            documents.append(self._end_block())
        self._add(objects[ends[-1] if ends else 0 :])
        self._last_row = batch.slice(-1)
        self.counters.output += len(documents) if self._fills_field else len(batch)
        if not self._fills_field:
            return batch
        return batch.keep([end - 1 for end in ends]).extended(self.outgoing, pl.Series(documents, dtype=pl.String))

    def finish(self) -> None:
        if not self._rows_in_block:
            return
        document = self._end_block()
        if self._fills_field:
            self.counters.output += 1
            self.emit(self._last_row.extended(self.outgoing, pl.Series([document])))

    def close(self) -> None:
        if self._files:
            self._files.close()

    def _objects(self, batch: Batch) -> list[str]:
        if not self._members:
            return ["{}"] * len(batch)
        members = [f"{JSON_SIMPLE.quoted(key)}:" + json_column(batch, name, JSON_SIMPLE) for key, name in self._members]
        return ("{" + pl.select(pl.concat_str(members, separator=",")).to_series() + "}").to_list()

    def _add(self, objects: list[str]) -> None:
        if objects:
            self._write(("," if self._rows_in_block else self._opening) + ",".join(objects))
            self._rows_in_block += len(objects)

    def _write(self, part: str) -> None:
        if self._files:
            self._files.write(part)
        if self._fills_field:
            self._parts.append(part)

    def _end_block(self) -> str:
        """The document, if there is a field for it."""
        self._write("]}")
        if self._files:
            self._files.end_document()
        document, self._parts, self._rows_in_block = "".join(self._parts), [], 0
        return document
