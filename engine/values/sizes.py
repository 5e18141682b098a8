"""How large a batch may be, and below what size the shortcuts for few rows are taken.

No result may depend on these. The tests also run with a few rows to a batch, and with no shortcuts.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

BATCH_ROWS = 100_000
# What a source builds at once. A batch that grows on its way is cut once it has twice that.
BATCH_BYTES = 8 * 2**20
GROWN_BYTES = 2 * BATCH_BYTES
# Bytes cut no batch smaller than this. Such large rows mostly share one text, such as the document they came from.
LEAST_PIECE_ROWS = 64
# Below this many rows, Python is quicker than the fixed cost of a few Polars calls.
FEW_ROWS = 24
# Below this many rows, a database is quicker with one statement for each than with one for the set.
FEWEST_FOR_A_SET = 32
# What a value takes in a column, besides its characters or bytes.
VALUE_BYTES = 16

Item = TypeVar("Item")


def rows_per_batch(row_bytes: float) -> int:
    """How many rows of this size make a batch. A single row always does."""
    return max(1, min(BATCH_ROWS, int(BATCH_BYTES // max(row_bytes, 1))))


def row_size(row: Sequence[object]) -> int:
    """About the bytes that a row of single values takes in a batch."""
    return VALUE_BYTES * len(row) + sum([len(value) for value in row if isinstance(value, (str, bytes))])


def batched(items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Lists that each fill a batch, in rows or in bytes. What came before an error is yielded before it is raised."""
    some: list[Item] = []
    size = 0
    try:
        for item in items:
            some.append(item)
            size += size_of(item)
            if len(some) >= BATCH_ROWS or size >= BATCH_BYTES:
                yield some
                some, size = [], 0
    except Exception:
        if some:
            yield some
        raise
    if some:
        yield some
