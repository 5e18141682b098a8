"""Takes a result's rows from a driver in chunks that are bounded in rows and in bytes."""

from collections.abc import Callable, Generator, Sequence
from itertools import chain
from operator import length_hint
from typing import Any

from engine.values.sizes import BATCH_BYTES, VALUE_BYTES, rows_per_batch

# Rows held as Python objects at a time.
FETCH_ROWS = 10_000
# Rows asked for at a time. They are few, since nothing tells how large the next ones are.
STEP_ROWS = 100

Fetched = Sequence[Sequence[Any]]


def size_of(rows: Fetched) -> int:
    """About the bytes that a driver's rows take in a batch."""
    return sum(map(length_hint, chain.from_iterable(rows))) + VALUE_BYTES * sum(map(len, rows))


def is_full(rows: Fetched, size: int) -> bool:
    return len(rows) >= FETCH_ROWS or size >= BATCH_BYTES


def chunks_of(fetch: Callable[[int], Fetched]) -> Generator[Fetched]:
    """`fetch` is like a cursor's `fetchmany`. There is one chunk at least, and rows come before a later error."""
    chunk: list[Sequence[Any]] = []
    size, step = 0, 2
    is_first = True
    try:
        while rows := fetch(step):
            chunk += rows
            added = size_of(rows)
            size += added
            step = min(8 * step, STEP_ROWS, rows_per_batch(added / len(rows)))
            if is_full(chunk, size):
                yield chunk
                chunk, size, is_first = [], 0, False
    except Exception:
        if chunk:
            yield chunk
        raise
    if chunk or is_first:
        yield chunk
