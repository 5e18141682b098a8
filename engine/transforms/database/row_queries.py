"""The query that Database join and Dynamic SQL row run for each row."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from engine.connectors.databases.search import CACHE_BYTES
from engine.connectors.databases.statements import Statement
from engine.kernels.spool import Spool
from engine.values.sizes import BATCH_BYTES, row_size
from engine.values.types import Row

# Streaming a result takes twice as long as fetching a small one, so it ends once this many in a row were small.
_SMALL_RESULTS = 10
_SMALL_BYTES = BATCH_BYTES // 16


class Matches(NamedTuple):
    """The rows of one result. Those of a large one wait on disk, so that the query has ended before any moves on."""

    rows: Iterable[Row]
    height: int
    size: int


class RowQueries:
    def __init__(self, row_limit: int, cache_size: int, *, remembers_misses: bool) -> None:
        """A cache size below 0 is no cache, and 0 is no limit."""
        self._limit, self._cache_size, self._remembers_misses = row_limit, cache_size, remembers_misses
        self._cache: OrderedDict[Hashable, Matches] = OrderedDict()
        self._cached_bytes = self._small_results = 0

    def remembered(self, key: Hashable, ask: Callable[[], Matches]) -> Matches:
        if key in self._cache:
            self._cache.move_to_end(key)
            return self._cache[key]
        matches = ask()
        if self._cache_size >= 0 and isinstance(matches.rows, list) and (matches.height or self._remembers_misses):
            self._cache[key] = matches
            self._cached_bytes += matches.size
            while 0 < self._cache_size < len(self._cache) or self._cached_bytes > CACHE_BYTES:
                self._cached_bytes -= self._cache.popitem(last=False)[1].size
        return matches

    def run(self, statement: Statement, values: Row = ()) -> Matches:
        # Breaking a query off at its limit would spoil a transactional run's transaction.
        can_stream = statement.only_reads and not (self._limit and statement.session.shared)
        if can_stream and self._small_results < _SMALL_RESULTS:
            matches = self._streamed(statement, values)
        else:
            rows = statement.fetch(values, self._limit)
            matches = Matches(rows, len(rows), sum(map(row_size, rows)))
        self._small_results = self._small_results + 1 if matches.size < _SMALL_BYTES else 0
        return matches

    def _streamed(self, statement: Statement, values: Row) -> Matches:
        spool, count, size = Spool(), 0, 0
        with closing(statement.read(values, self._limit)) as batches:
            for batch in batches:
                spool.add(batch)
                count, size = count + len(batch), size + batch.size
        rows = _drained(spool)
        return Matches(list(rows) if size <= BATCH_BYTES else rows, count, size)


def _drained(spool: Spool) -> Iterator[Row]:
    try:
        for batch in spool:
            yield from batch.rows()
    finally:
        spool.clear()
