from collections.abc import Iterator

from engine.connectors.databases.describing import Database, joined
from engine.connectors.databases.settings import ConnectionOptions
from engine.connectors.databases.statements import Statement
from engine.definitions.options import FIELD, options, tag
from engine.errors import RowError
from engine.runtime.description import Description, Given
from engine.runtime.transform import RowTransform
from engine.transforms.database.connected import Connected
from engine.transforms.database.keyed_rows import picker
from engine.transforms.database.row_queries import Matches, RowQueries
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.types import Row


@options
class JoinParameter:
    name: str = tag(default="", offers=FIELD)


@options
class DatabaseJoinOptions(ConnectionOptions):
    sql: str = tag(default="", label="SQL", language="sql")
    row_limit: int = tag("rowlimit", default=0, label="Number of rows to return")
    outer_join: bool = False
    replace_variables: bool = tag("replace_vars", default=False)
    parameters: list[JoinParameter] = tag("parameter/field", factory=list)
    cache: bool = tag(default=False, label="Enable cache")
    cache_size: int = tag(default=0, when="cache")


class DatabaseJoin(Connected[DatabaseJoinOptions], RowTransform[DatabaseJoinOptions]):
    title = "Database join"
    category = "Lookup"
    supports_error_hop = True
    error_code = "DBJOIN001"
    _is_described = False
    # What the first row got, where its SQL had to run before the fields were known.
    _early: Matches | RowError | None = None

    @classmethod
    def describe(cls, options: DatabaseJoinOptions, given: Given) -> Description:
        layout, database = given.input, Database(given, options.connection)
        parameters = [layout[parameter.name.strip()] for parameter in options.parameters]
        return joined(layout, database.query(options.sql, parameters, resolves=options.replace_variables))

    def open(self) -> None:
        super().open()
        declared = self.options
        text = self.session.dialect.text
        self._sql = text.one_query(self.resolve(declared.sql) if declared.replace_variables else declared.sql)
        self.use.reads(self._sql)
        if not text.is_query(self._sql):
            self.use.writes(self._sql)

    def prepare(self, layout: Layout) -> None:
        self._positions = [layout.position(parameter.name.strip()) for parameter in self.options.parameters]
        self._parameters = picker(self._positions)

    def process(self, batch: Batch) -> None:
        if not self._is_described:
            # The types of some databases' results depend on the values that they are given.
            self._sample = next(iter(batch.slice(0, 1).select(self._positions).rows()), None)
            self._is_described = True
            super().prepare(batch.layout)
        super().process(batch)

    def output_layout(self, layout: Layout) -> Layout:
        """The database tells it, on the run's own connection."""
        declared = self.options
        self._statement = Statement(self.session, self._sql, [layout[position] for position in self._positions])
        cache_size = max(declared.cache_size, 0) if declared.cache else -1
        self._queries = RowQueries(
            declared.row_limit, cache_size, remembers_misses=not self.use.reads_what_others_write
        )
        returned = self._returned_fields()
        self._no_match = [(None,) * len(returned)] if declared.outer_join else []
        return layout.plus(*returned)

    def process_row(self, row: Row) -> Iterator[Row]:
        values = self._parameters(row)
        matches = self._queries.remembered(values, lambda: self._fetch(values))
        return (row + match for match in (matches.rows if matches.height else self._no_match))

    def _returned_fields(self) -> Layout:
        """Describing a procedure would run it once more."""
        if self._sample is not None and not self._statement.only_reads:
            try:
                self._early = self._fetch(self._sample)
                return self._statement.layout
            except RowError as error:
                if not self.has_error_hop:
                    raise
                self._early = error
        return self._statement.describe(self._sample or ())

    def _fetch(self, values: Row) -> Matches:
        early, self._early = self._early, None
        if isinstance(early, RowError):
            raise early
        if early:
            return early
        with self.for_one_row():
            matches = self._queries.run(self._statement, values)
        self.counters.input += matches.height
        return matches
