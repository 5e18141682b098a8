import polars as pl

from engine.connectors.databases.describing import Database
from engine.connectors.databases.search import Search
from engine.connectors.databases.settings import ConnectionOptions
from engine.connectors.databases.statements import Statement
from engine.connectors.databases.table import EQUAL_OR_BOTH_NULL, Condition, Insert, Parameter
from engine.definitions.option_writing import write_number
from engine.definitions.options import COLUMN, FIELD, options, tag
from engine.runtime.description import Description, Given
from engine.transforms.database.keyed_rows import picker
from engine.transforms.database.row_writer import Decisions, RowWriter
from engine.transforms.database.technical_keys import KeyCreation, next_above_maximum
from engine.values.batch import Batch
from engine.values.compare import is_null, java_hash
from engine.values.field import Field, Layout
from engine.values.moments import now_ms
from engine.values.types import HopType, Row, Value, column_of

_HASH = Field("hash", HopType.INTEGER)


@options
class CombinationKey:
    field: str = tag("name", default="", offers=FIELD)
    column: str = tag("lookup", default="", offers=COLUMN)


@options
class CombinationLookupOptions(ConnectionOptions):
    schema: str = tag(default="", label="Target schema")
    table: str = tag(default="", label="Target table")
    commit: str = tag(default="0", write=write_number, label="Commit size")
    cache_size: int = 9999
    preload_cache: bool = tag("preloadCache", default=False)
    replace_fields: bool = tag("replace", default=False, label="Remove lookup fields")
    use_hash: bool = tag("crc", default=False, label="Use hashcode")
    hash_column: str = tag("crcfield", default="", label="Hashcode field in table")
    keys: list[CombinationKey] = tag("fields/key", factory=list, label="Key fields")
    technical_key: str = tag("fields/return/name", default="")
    creation: KeyCreation = tag(
        "fields/return/creation_method", default=KeyCreation.TABLE_MAXIMUM, label="Creation of technical key"
    )
    sequence: str = tag("fields/sequence", "sequence", default="")
    last_update_column: str = tag(
        "fields/return/last_update_field", "last_update_field", default="", label="Date of last update field"
    )

    shown_first = ("connection", "schema", "table", "keys", "technical_key", "creation", "sequence")

    @property
    def key_field(self) -> Field:
        return Field(self.technical_key, HopType.INTEGER, 10, 0)

    def removed_from(self, layout: Layout) -> set[int]:
        return {layout.position(key.field) for key in self.keys if self.replace_fields}


class CombinationLookup(RowWriter[CombinationLookupOptions]):
    title = "Combination lookup/update"
    category = "Data Warehouse"
    side_effect = "writes to a table"
    error_code = "CBL001"

    @classmethod
    def describe(cls, options: CombinationLookupOptions, given: Given) -> Description:
        layout, database = given.input, Database(given, options.connection)
        write = database.write(options.schema, options.table, ((key.column, layout[key.field]) for key in options.keys))
        output = layout.plus(options.key_field.read_from(write.dataset)).without(options.removed_from(layout))
        return Description(output, reads=[write.dataset], writes=[write])

    def open(self) -> None:
        super().open()
        self.works_on(self.options.table, self.options.commit)
        self.cache_size = self.options.cache_size

    def prepare(self, layout: Layout) -> None:
        declared = self.options
        stored = [Parameter(key.column, layout[key.field]) for key in declared.keys]
        conditions = [Condition(column, EQUAL_OR_BOTH_NULL, (field, field)) for column, field in stored]
        if declared.use_hash:
            conditions.append(Condition(declared.hash_column, "=", (_HASH,)))
            stored.append(Parameter(declared.hash_column, _HASH))
        self._stored_values = picker(range(0, 2 * len(stored), 2))
        if declared.last_update_column:
            stored.append(Parameter(declared.last_update_column, Field("now", HopType.DATE)))
        self._key = declared.key_field
        if declared.creation is not KeyCreation.AUTO_INCREMENT:
            stored.append(Parameter(declared.technical_key, self._key))
        table = self.table(declared.schema, declared.table)
        self._search = Search(table, conditions, [declared.technical_key])
        self._insert = Insert(table, stored)
        self.allow_sets(table, conditions, [self._insert])
        if declared.preload_cache and self.cache_size >= 0:
            self._preload()

    def inputs(self, batch: Batch) -> Batch:
        """Each key twice, as its condition needs it, and then the hash."""
        keys = batch.select(key.field for key in self.options.keys).settled()
        twice = keys.select(position for position in range(len(keys.layout)) for _ in range(2))
        return twice.append((_HASH, _java_array_hash(keys))) if self.options.use_hash else twice

    def decide_all(self, inputs: Batch) -> Decisions | None:
        """For a batch in which every combination is known."""
        if not self.repeats_keys(inputs):
            return None
        found = self._search.find_all(inputs)
        return Decisions(found.rows.column_as(0, HopType.INTEGER).to_list()) if (found.counts > 0).all() else None

    def write_row(self, row: Row) -> int:
        if found := self.find(self._search, row):
            return int(found[0])
        values = self._stored_values(row) + ((now_ms(),) if self.options.last_update_column else ())
        if self.options.creation is KeyCreation.AUTO_INCREMENT:
            key = self.insert_for_key(self._insert, values, self.options.technical_key)
        else:
            key = self.once_for_this_row(self._new_key)
            self.write(self._insert, (*values, key))
        self.remember(row, (key,))
        self.counters.output += 1
        return key

    def output(self, batch: Batch, results: list[Value]) -> Batch:
        removed = self.options.removed_from(batch.layout)
        kept = batch.select(position for position in range(len(batch.layout)) if position not in removed)
        return kept.extended(self.outgoing, column_of(results, HopType.INTEGER))

    def _preload(self) -> None:
        """What it does not hold, or holds as another type, is still asked for."""
        table, wanted = self._search.table, self._search.parameters
        columns = [table.quote(parameter.column) for parameter in wanted]
        listed = ", ".join(dict.fromkeys(columns))
        sql = f"SELECT MIN({table.quote(self._key.name)}), {', '.join(columns)} FROM {table.name} GROUP BY {listed}"
        if self.cache_size:
            # With room to spare, since a cache that is full starts afresh.
            sql = self.session.connection.limited(sql, max(self.cache_size // 2, 1))
        for batch in Statement(self.session, sql).read():
            self.counters.input += len(batch)
            if [field.type for field in batch.layout][1:] == [parameter.field.type for parameter in wanted]:
                for key, *values in batch.rows():
                    if "" not in values:
                        self.remember(tuple(values), (key,))

    def _new_key(self) -> int:
        declared = self.options
        if declared.creation is KeyCreation.SEQUENCE:
            return self.session.next_value(self.resolve(declared.schema), self.resolve(declared.sequence))
        return next_above_maximum(self.execution, self._insert.table, declared.technical_key)


def _java_array_hash(keys: Batch) -> pl.Series:
    total = pl.ones(len(keys), pl.Int64, eager=True)
    for field, column in keys.pairs():
        term = java_hash(column, field) * (~is_null(column, field)).cast(pl.Int64)
        total = (total * 31 + term + 2**31) % 2**32 - 2**31
    return total
