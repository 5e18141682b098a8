import uuid
from datetime import datetime

from engine.connectors.databases.describing import Database
from engine.connectors.databases.search import Search
from engine.connectors.databases.statements import Statement
from engine.connectors.databases.table import NULL_OR_AT_MOST, Condition, Insert, Parameter, Table
from engine.errors import BadRows, HopError, RowError
from engine.runtime.description import Description, Given
from engine.transforms.database.dimension_changes import DATE, VERSION, DimensionChanges
from engine.transforms.database.dimension_options import DimensionLookupOptions, StartDate, Treatment
from engine.transforms.database.keyed_rows import rows_that_differ
from engine.transforms.database.looking_up import LookingUp
from engine.transforms.database.row_writer import Decisions, RowWriter
from engine.transforms.database.technical_keys import KeyCreation, next_above_maximum
from engine.values.batch import Batch
from engine.values.compare import compare_values
from engine.values.convert import convert_value
from engine.values.field import Field, Layout, Trim
from engine.values.moments import from_datetime, now_ms
from engine.values.types import HopType, Row, Value, column_of, repeated, values_of

_NIL_UUID = str(uuid.UUID(int=0))


class DimensionLookup(RowWriter[DimensionLookupOptions], LookingUp[DimensionLookupOptions]):
    title = "Dimension lookup/update"
    category = "Data Warehouse"
    side_effect = "writes to a table"
    error_code = "ISU001"

    @classmethod
    def has_side_effect(cls, options: DimensionLookupOptions) -> bool:
        return options.update

    @classmethod
    def describe(cls, options: DimensionLookupOptions, given: Given) -> Description:
        layout, database = given.input, Database(given, options.connection)
        table, key = database.table(options.schema, options.table), options.key_field(layout, given.resolve)
        member = [(each.column, layout[each.field]) for each in options.keys]
        dates = [layout[options.date_field]] if options.date_field else []
        output = layout.plus(key.read_from(table, column=options.technical_key))
        if not options.update:
            stored = database.columns(options.schema, options.table, [each.column for each in options.fields])
            uses = [*(field for _, field in member), *dates]
            return Description(output.plus(*options.returned(stored)), uses=uses, reads=[table])
        starts = [layout[options.start_date_field]] if options.start_date is StartDate.FIELD else dates
        columns = [*member, *((each.column, layout[each.field]) for each in options.attributes)]
        columns += [(column, DATE.made_from(*starts)) for column in (options.from_column, options.to_column)]
        columns.append((options.technical_key, key))
        write = database.write(options.schema, options.table, columns)
        return Description(output, uses=dates, reads=[table], writes=[write])

    def open(self) -> None:
        declared = self.options
        needed = {
            "technical key": declared.technical_key,
            "version": declared.version_column or not declared.update,
            "start of the date range": declared.from_column,
            "end of the date range": declared.to_column,
        }
        if missing := [role for role, column in needed.items() if not column]:
            raise HopError(f"No column is set for the {missing[0]}")
        super().open()
        if declared.update:
            self.works_on(declared.table, declared.commit)
        else:
            self.commit_every(1)
            self.looks_in(
                declared.schema, declared.table, cache_size=declared.cache_size, loads_all=declared.preload_cache
            )
        self.cache_size, self._creation, self._start = declared.cache_size, declared.creation, declared.start_date
        self._first_date = from_datetime(datetime(max(declared.min_year, 1), 1, 1))
        self._last_date = from_datetime(datetime(min(declared.max_year, 9999), 12, 31, 23, 59, 59, 999_000))
        self._started = int((self.execution.started_at or 0) * 1000)
        self._must_add_unknown = not declared.unknown_row_check_disabled and not self.copy.number

    def prepare(self, layout: Layout) -> None:
        declared = self.options
        table = self.table(declared.schema, declared.table)
        self._key = declared.key_field(layout, self.resolve)
        self._unknown_key = self._key_of_unknown_members()
        preloads = declared.preload_cache and not declared.update
        may_lack_start = preloads or self._start in (StartDate.NULL, StartDate.FIELD)
        conditions = [Condition(key.column, "=", (layout[key.field],)) for key in declared.keys]
        conditions.append(Condition(declared.from_column, NULL_OR_AT_MOST if may_lack_start else "<=", (DATE,)))
        conditions.append(Condition(declared.to_column, ">", (DATE,)))
        if not declared.update:
            returns = [declared.technical_key, *(field.column for field in declared.fields)]
            self.start_search(lambda: Search(table, conditions, returns))
            return
        self._stored_key = self._as_stored(self._key, table)
        changes = self._dimension = DimensionChanges(table, declared, layout, self._stored_key)
        returns = [declared.technical_key, declared.version_column, *(each.column for each in changes.attributes)]
        # Versions overlap where the previous one ends at the system date.
        newest_first = f"{table.quote(declared.version_column)} DESC"
        self._search = Search(table, conditions, returns, newest_first)
        self._compared = [
            (layout[each.field].but(trim=Trim.NONE), stored, each.treatment)
            for each, stored in zip(changes.attributes, self._search.layout.fields[2:], strict=True)
        ]
        self.allow_sets(table, conditions, changes.in_use)

    def process(self, batch: Batch) -> Batch:
        batch = batch.settled()
        if not self.options.update:
            with self.coded_errors():
                return self._look_up(batch)
        if self._must_add_unknown and len(batch):
            self._add_unknown_row()
        return super().process(batch)

    def inputs(self, batch: Batch) -> Batch:
        """The natural keys, the date twice, the attributes, a start date from a field, and a key from a field."""
        declared = self.options
        starts = repeated(None, HopType.DATE, len(batch))
        if self._start is StartDate.FIELD:
            starts = batch.column_as(declared.start_date_field, HopType.DATE)
        keys = repeated(None, self._key.type, len(batch))
        if self._creation is KeyCreation.FIELD:
            keys = batch.column(self.resolve(declared.key_source_field))
        attributes = batch.select(each.field for each in self._dimension.attributes)
        return self._search_keys(batch).append(*attributes.pairs(), (DATE, starts), (self._key, keys))

    def decide_all(self, inputs: Batch) -> Decisions | None:
        """For a batch in which every member is known and unchanged."""
        if not self.repeats_keys(inputs):
            return None
        found = self._search.find_all(self.keys(inputs))
        first = len(self.options.keys) + 2
        attributes = Batch.of(
            ((field, inputs.carried(n)) for n, (field, *_) in enumerate(self._compared, first)), len(inputs)
        )
        stored = found.rows.select(range(2, len(found.rows.layout)))
        if (found.counts == 0).any() or rows_that_differ(attributes, stored).any():
            return None
        return Decisions(values_of(found.rows.column_as(0, self._key.type), self._key.type))

    def write_row(self, row: Row) -> Value:
        count, changes = len(self.options.keys), self._dimension
        member, date, attributes = row[:count], row[count], row[count + 2 : -2]
        found = self.find(self._search, row[: count + 2])
        if found is None:
            start = date if self._start is StartDate.SYSTEM_DATE else self._first_date
            return self._insert_version(row, 1, self._start_date(row, start))
        key = found[0]
        if self._search.layout.fields[0].type is not self._key.type:
            key = convert_value(key, self._search.layout[0], self._key.type)
        changed = {
            treatment
            for new, old, (field, stored, treatment) in zip(attributes, found[2:], self._compared, strict=True)
            if (new != old or field.type is not stored.type) and compare_values(new, field, old, stored)
        }
        if not changed:
            return key
        if Treatment.NEW_VERSION in changed:
            version, start = int(found[1] or 0), self._start_date(row, date)
            key = self._insert_version(row, version + 1, start)
            end = now_ms() if self._start is StartDate.SYSTEM_DATE else start
            self.write(changes.close, changes.close_values(member, version, end))
        else:
            self.write(changes.overwrite, changes.overwrite_values(key, attributes, date))
            self.counters.updated += 1
        if Treatment.OVERWRITE_ALL_VERSIONS in changed:
            self.write(changes.punch, changes.punch_values(member, attributes))
            self.counters.updated += 1
        return key

    def output(self, batch: Batch, results: list[Value]) -> Batch:
        return batch.append((self._key, column_of(results, self._key.type)))

    def _look_up(self, batch: Batch) -> Batch:
        found = self.find_all(self._search_keys(batch))
        unknown = repeated(self._unknown_key, self._key.type, len(batch))
        keys = found.rows.column_as(0, self._key.type).zip_with(found.counts > 0, unknown)
        fields = self.options.returned(found.rows.layout.fields[1:])
        returned = zip(fields, found.rows.frame.get_columns()[1:], strict=True)
        if self.cache_size < 0 and not self.options.preload_cache:
            self.counters.input += len(batch)
        return batch.append((self._key, keys), *returned)

    def _search_keys(self, batch: Batch) -> Batch:
        name = self.options.date_field
        dates = batch.column_as(name, HopType.DATE) if name else repeated(self._started, HopType.DATE, len(batch))
        if dates.has_nulls():
            error = RowError(f"The date field '{name}' is empty", code=self.error_code)
            raise BadRows(dict.fromkeys(dates.is_null().arg_true(), error))
        return batch.select(key.field for key in self.options.keys).append((DATE, dates), (DATE, dates))

    def _start_date(self, row: Row, usual: int) -> int | None:
        if self._start is StartDate.PIPELINE_START:
            return self._started
        return row[-2] if self._start in (StartDate.NULL, StartDate.FIELD) else usual

    def _insert_version(self, row: Row, version: int, start: int | None) -> Value:
        count, changes = len(self.options.keys), self._dimension
        values = changes.insert_values(row[:count], row[count + 2 : -2], version, (start, self._last_date))
        if self._creation is KeyCreation.AUTO_INCREMENT:
            key = self.insert_for_key(changes.insert, values, self.options.technical_key)
        else:
            key = row[-1] if self._creation is KeyCreation.FIELD else self.once_for_this_row(self._new_key)
            self.write(changes.insert, (*values, key))
        self.counters.output += 1
        return key

    def _new_key(self) -> Value:
        declared = self.options
        if self._creation is KeyCreation.UUID:
            return str(uuid.uuid4())
        if self._creation is KeyCreation.SEQUENCE:
            return self.session.next_value(self.resolve(declared.schema), self.resolve(declared.sequence))
        return next_above_maximum(self.execution, self._search.table, declared.technical_key)

    def _key_of_unknown_members(self) -> Value:
        if self._creation is KeyCreation.UUID:
            return _NIL_UUID
        if self._creation is KeyCreation.FIELD:
            unknown = {HopType.INTEGER: 0, HopType.STRING: "?", HopType.BINARY: bytes(max(self._key.length, 1))}
            return unknown.get(self._key.type)
        return self.session.dialect.unknown_generated_key if self._creation is KeyCreation.AUTO_INCREMENT else 0

    def _as_stored(self, key: Field, table: Table) -> Field:
        """The key may be text in the stream, but a column of UUIDs takes no text."""
        if key.type is not HopType.STRING:
            return key
        column = self.session.table_layout(table.name, table.quote(self.options.technical_key))[0]
        return key.but(type=HopType.UUID) if column.type is HopType.UUID else key

    def _add_unknown_row(self) -> None:
        self._must_add_unknown = False
        table, key = self._search.table, Parameter(self.options.technical_key, self._stored_key)
        sql = f"SELECT 1 FROM {table.name} WHERE {table.quote(key.column)} = ?"
        unknown = _NIL_UUID if key.field.type is HopType.UUID else self._unknown_key
        if not Statement(self.session, sql, [key.field]).fetch([unknown]):
            version = Parameter(self.options.version_column, VERSION)
            Insert(table, [key, version]).statement.execute([unknown, 1])
