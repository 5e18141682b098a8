"""Lets a transform work row by row, while the database is asked and told about many rows at once.

Rows with different identities touch different rows of the table, so their changes can wait and go together.
Before a row whose identity has a change waiting, the queue is flushed.
"""

from collections.abc import Sequence
from typing import Generic, TypeVar

from engine.connectors.databases.errors import StatementFailed
from engine.connectors.databases.search import Search
from engine.connectors.databases.table import Change
from engine.errors import BadRows, RowError, TooLarge
from engine.values.batch import Batch
from engine.values.sizes import FEWEST_FOR_A_SET
from engine.values.types import Row

Progress = TypeVar("Progress")

# A row found in a set costs about this many times less than one found by itself.
_SET_ADVANTAGE = 32


class WriteQueue(Generic[Progress]):
    """It keeps a savepoint at `safe`, the caller's progress at its last real commit, to go back to on an error."""

    def __init__(self, changes: Sequence[Change], identities: list[int], keys: Batch, start: Progress) -> None:
        """`changes` are flushed in their order. `keys` has each row's values for the search."""
        self._session, self._identities, self._keys = changes[0].table.session, identities, keys
        self.safe = start
        self._waiting: dict[Change, list[Row]] = {change: [] for change in changes}
        self._waiting_identities: set[int] = set()
        self._commit: tuple[Progress, list[int]] | None = None
        self._position = 0
        # What was found for a stretch of rows, and the identities that were changed since.
        self._found: list[Row | None] = []
        self._stretch = range(0)
        self._longest_stretch = len(identities)
        self._outdated: set[int] = set()
        self._single_searches = 0
        self._session.set_savepoint()

    def move_to(self, position: int) -> None:
        self._position = position
        if self._identities[position] in self._waiting_identities:
            self.flush()

    def find(self, search: Search, values: Row) -> Row | None:
        if self._position in self._stretch:
            left = self._stretch.stop - self._position
            if self._identities[self._position] not in self._outdated:
                return self._found[-left]
            self._single_searches += 1
            if self._single_searches < max(left // _SET_ADVANTAGE, FEWEST_FOR_A_SET):
                return search.first(values)
        self.flush()
        self._search_ahead(search)
        return self._found[0]

    def add(self, change: Change, values: Row) -> None:
        self._waiting[change].append(values)
        identity = self._identities[self._position]
        self._waiting_identities.add(identity)
        self._outdated.add(identity)

    def flush_for_direct_change(self) -> None:
        """Before the caller changes the current row's identity by itself."""
        self.flush()
        self._outdated.add(self._identities[self._position])

    def commit_here(self, progress: Progress) -> None:
        """Of the commits asked for between two flushes, only the last needs to happen."""
        self._commit = progress, [len(rows) for rows in self._waiting.values()]

    def flush(self) -> None:
        if self._commit:
            progress, counts = self._commit
            self._send(counts)
            self._session.release_savepoint()
            self._session.commit()
            self._session.set_savepoint()
            self.safe, self._commit = progress, None
        self._send([len(rows) for rows in self._waiting.values()])
        self._waiting_identities.clear()

    def _send(self, counts: list[int]) -> None:
        try:
            for (change, rows), count in zip(self._waiting.items(), counts, strict=True):
                if count >= FEWEST_FOR_A_SET:
                    change.execute_all(Batch.from_rows(change.layout, rows[:count]))
                else:
                    for values in rows[:count]:
                        change.statement.execute(values)
                del rows[:count]
        except (RowError, BadRows) as error:
            raise StatementFailed(str(error)) from None

    def _search_ahead(self, search: Search) -> None:
        found = None
        while not found:
            try:
                found = search.find_all(self._keys.slice(self._position, self._longest_stretch))
            except TooLarge as large:
                self._longest_stretch = large.rows_that_fit or 1
            except BadRows as error:
                raise StatementFailed(str(error)) from None
        self._stretch = range(self._position, self._position + len(found.rows))
        is_found = found.counts > 0
        matches = iter(found.rows.filter(is_found).rows())
        self._found = [next(matches) if has_match else None for has_match in is_found.to_list()]
        self._outdated.clear()
        self._single_searches = 0
