from collections.abc import Callable

import polars as pl

from engine.definitions.options import FIELD, SOURCE, options, tag
from engine.errors import HopError
from engine.kernels.key_index import KeyIndex, exact_key, stored_key
from engine.kernels.layouts import fitted_column
from engine.kernels.ordering import key_frame
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.joins.lookup_defaults import read_default
from engine.values.batch import Batch
from engine.values.compare import sort_key
from engine.values.convert import convert_value
from engine.values.field import Field, Layout
from engine.values.types import HopType


@options
class LookupKey:
    field: str = tag("name", default="", offers=FIELD)
    lookup_field: str = tag("field", default="", offers=f"{FIELD}:source")


@options
class LookupValue:
    name: str = tag(default="", label="Field", offers=f"{FIELD}:source")
    rename: str = tag(default="", label="New name")
    default: str = ""
    type: HopType = HopType.STRING

    def field_in(self, table: Layout) -> Field:
        return table[self.name].but(name=self.rename or self.name)


@options
class StreamLookupOptions:
    source: str = tag("from", default="", refers_to=SOURCE, hop="lookup", label="Lookup transform")
    keys: list[LookupKey] = tag("lookup/key", factory=list)
    values: list[LookupValue] = tag("lookup/value", factory=list, label="Fields to retrieve")
    preserve_memory: bool = False
    sorted_list: bool = tag(default=False, label="Use sorted list")

    shown_first = ("source", "keys", "values")

    def required_source(self) -> str:
        if not self.source.strip():
            raise HopError("No lookup transform is set")
        return self.source.strip()


class StreamLookup(BatchTransform[StreamLookupOptions]):
    title = "Stream lookup"
    category = "Lookup"

    @classmethod
    def describe(cls, options: StreamLookupOptions, given: Given) -> Description:
        table = given.info(options.required_source())
        layout = given.input
        keys = [field for key in options.keys for field in (layout[key.field], table[key.lookup_field])]
        return Description(layout.plus(*(value.field_in(table) for value in options.values)), uses=keys)

    def open(self) -> None:
        self._source = self.info_stream(self.options.required_source())
        # Hop's three ways to keep the table differ in which texts they take for equal.
        self._key: Callable[[pl.Series, Field], pl.Series] = exact_key
        if self.options.preserve_memory:
            self._key = sort_key if self.options.sorted_list else stored_key

    def run(self) -> None:
        table = self._source.read_all()
        self._index = None
        if len(table):
            self._key_fields = [table.layout[key.lookup_field] for key in self.options.keys]
            keys = [self._key(table.column(field.name), field) for field in self._key_fields]
            self._index = KeyIndex(key_frame(keys, len(table)))
        self._values = [self._with_default(table, value) for value in self.options.values]
        self._default_position = len(table)
        del table
        super().run()

    def process(self, batch: Batch) -> Batch:
        if self._index is None:
            for key in self.options.keys:
                batch.layout.position(key.field)
            positions = pl.zeros(len(batch), pl.UInt32, eager=True)
        else:
            positions = self._index.find(self._keys_of(batch)).fill_null(self._default_position)
        return batch.append(*((field, column.gather(positions)) for field, column in self._values))

    def _keys_of(self, batch: Batch) -> pl.DataFrame:
        if len(batch) and not self.options.keys:
            raise HopError("No key to look up is set")
        columns = [
            self._key(fitted_column(batch, key.field, wanted.type, plain=True), wanted)
            for key, wanted in zip(self.options.keys, self._key_fields, strict=True)
        ]
        return key_frame(columns, len(batch))

    def _with_default(self, table: Batch, value: LookupValue) -> tuple[Field, pl.Series]:
        """A column of the table, with the default as one more row. As in Hop, an empty one has the declared type."""
        declared = Field(value.name, HopType.STRING if value.type is HopType.NONE else value.type)
        field = table.layout[value.name] if len(table) else declared
        default = read_default(self.resolve(value.default), declared)
        if default is None:
            last = Batch.nulls(Layout([field]), 1)
        else:
            last = Batch.from_rows(Layout([field]), [[convert_value(default, declared, field.type)]])
        rows = Batch.concat([table.select([value.name]), last]) if len(table) else last
        return value.field_in(rows.layout), rows.frame.to_series().rechunk()
