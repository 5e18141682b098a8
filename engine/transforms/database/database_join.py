from functools import lru_cache

from engine.databases.settings import ConnectionOptions
from engine.databases.statements import Statement
from engine.definitions.options import options, tag
from engine.runtime.transform import RowTransform
from engine.transforms.database.connected import Connected
from engine.transforms.database.keyed_rows import picker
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
        sql = self.session.dialect.text.one_query(
            self.resolve(declared.sql) if declared.replace_variables else declared.sql
        )
        self._statement = Statement(self.session, sql, [layout[position] for position in self._positions])
        self._matches = lru_cache(maxsize=(declared.cache_size or None) if declared.cache else 0)(self._fetch)
        returned = self._statement.describe(self._sample or ())
        self._no_match = [(None,) * len(returned)] if declared.outer_join else []
        return layout.plus(*returned)

    def process_row(self, row: Row) -> list[Row]:
        return [row + match for match in self._matches(self._parameters(row)) or self._no_match]

    def _fetch(self, values: Row) -> list[Row]:
        with self.for_one_row():
            matches = self._statement.fetch(values, self.options.row_limit)
        self.counters.input += len(matches)
        return matches
