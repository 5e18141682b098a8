from collections.abc import Iterator

from engine.databases.settings import ConnectionOptions
from engine.databases.statements import Statement
from engine.definitions.options import options, tag
from engine.runtime.transform import RowTransform
from engine.transforms.database.connected import Connected
from engine.transforms.database.keyed_rows import picker
from engine.transforms.database.row_queries import Matches, RowQueries
from engine.values.batch import Batch
from engine.values.field import Layout
from engine.values.types import Row


@options
class JoinParameter:
    name: str = ""


@options
class DatabaseJoinOptions(ConnectionOptions):
    sql: str = ""
    row_limit: int = tag("rowlimit", default=0)
    outer_join: bool = False
    replace_variables: bool = tag("replace_vars", default=False)
    parameters: list[JoinParameter] = tag("parameter/field", factory=list)
    cache: bool = False
    cache_size: int = 0


class DatabaseJoin(Connected[DatabaseJoinOptions], RowTransform[DatabaseJoinOptions]):
    title = "Database join"
    supports_error_hop = True
    error_code = "DBJOIN001"
    _sample: Row | None = None

    def open(self) -> None:
        super().open()
        declared = self.options
        self._sql = self.resolve(declared.sql) if declared.replace_variables else declared.sql
        self.use.reads(self._sql)

    def prepare(self, layout: Layout) -> None:
        self._positions = [layout.position(parameter.name.strip()) for parameter in self.options.parameters]
        self._parameters = picker(self._positions)

    def process(self, batch: Batch) -> None:
        if self._sample is None:
            # The types of some databases' results depend on the values that they are given.
            self._sample = next(iter(batch.slice(0, 1).select(self._positions).rows()), ())
            super().prepare(batch.layout)
        super().process(batch)

    def output_layout(self, layout: Layout) -> Layout:
        declared = self.options
        sql = self.session.dialect.text.one_query(self._sql)
        self._statement = Statement(self.session, sql, [layout[position] for position in self._positions])
        cache_size = max(declared.cache_size, 0) if declared.cache else -1
        self._queries = RowQueries(
            declared.row_limit, cache_size, remembers_misses=not self.use.reads_what_others_write
        )
        returned = self._statement.describe(self._sample or ())
        self._no_match = [(None,) * len(returned)] if declared.outer_join else []
        return layout.plus(*returned)

    def process_row(self, row: Row) -> Iterator[Row]:
        values = self._parameters(row)
        matches = self._queries.remembered(values, lambda: self._fetch(values))
        return (row + match for match in (matches.rows if matches.height else self._no_match))

    def _fetch(self, values: Row) -> Matches:
        with self.for_one_row():
            matches = self._queries.run(self._statement, values)
        self.counters.input += matches.height
        return matches
