"""What a database offers that can work on many rows of a table in one statement."""

from collections.abc import Iterable, Sequence
from typing import Protocol

import polars as pl

from engine.connectors.databases.search import Found, Search
from engine.connectors.databases.table import Change, Parameter
from engine.values.batch import Batch


class BulkAccess(Protocol):
    """To one table. The outcome is always that of one statement for each row."""

    # Whether nothing, such as a trigger, could tell a set of rows from single ones.
    is_plain: bool
    # Of rows that an ORDER BY leaves equal, a scan meets the first in this order.
    order_of_ties: str

    def has_own_session(self) -> bool:
        """Whether the next statement is sure to reach the same session of the server."""

    def compares_bytes(self, name: str) -> bool:
        """Whether two texts in this column are equal only if their bytes are."""

    def knows(self, parameters: Iterable[Parameter]) -> bool:
        """Whether the table has their columns."""

    def can_apply(self, change: Change, keys: Sequence[Parameter] = ()) -> bool:
        """Provided that the rows differ in their `keys`."""

    def draws_numbers(self, insert: Change) -> bool:
        """Whether an insert that is undone leaves a gap in a sequence."""

    def identity(self, key: Parameter, values: pl.Series) -> pl.Series | None:
        """Values that differ only where the column's would, or None if we cannot tell which those are."""

    def find(self, search: Search, keys: Batch) -> Found: ...

    def apply(self, change: Change, rows: Batch) -> None: ...
