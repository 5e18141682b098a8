"""Merges sorted streams by always taking the least of their first rows."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import polars as pl

from engine.kernels.ordering import Ordering, run_starts
from engine.values.batch import Batch


def interleave(streams: Sequence[Iterator[Batch]], ordering: Ordering, *, ties_by_stream: bool) -> Iterator[Batch]:
    """The streams have one layout and at least one row each.

    Unless `ties_by_stream`, equal rows leave in the order that Hop's queue of streams happens to give.
    """
    heads = {number: next(stream) for number, stream in enumerate(streams)}
    queue: list[int] = []
    refilled: int | None = None
    while heads:
        rows = Batch.concat(list(heads.values()))
        ends = dict(zip(heads, accumulate(map(len, heads.values())), strict=True))
        at = {number: end - len(heads[number]) for number, end in ends.items()}
        owners = pl.concat([pl.repeat(number, len(head), dtype=pl.Int64, eager=True) for number, head in heads.items()])
        keys = ordering.keys(rows)
        order = ordering.order(keys)
        ranks = run_starts(keys[order]).cum_sum().cast(pl.Int64)
        ranks = ranks.clone().scatter(order, ranks)
        unique_ranks = ranks * len(streams) + owners
        if ties_by_stream or unique_ranks.n_unique() == ranks.max():
            taken = _without_ties(unique_ranks, owners, at, ends)
            queue = sorted((number for number in heads if at[number] < ends[number]), key=lambda n: unique_ranks[at[n]])
        else:
            listed = ranks.to_list()
            if refilled is not None:
                queue.insert(_place(queue, refilled, listed, at), refilled)
            queue = queue or sorted(heads, key=lambda number: listed[at[number]])
            taken = _through_queue(queue, listed, at, ends)
        yield rows.take(taken)
        heads = {number: rows.slice(at[number], ends[number] - at[number]) for number in heads}
        refilled = next(number for number, head in heads.items() if not len(head))
        if following := next(streams[refilled], None):
            heads[refilled] = following
        else:
            del heads[refilled]
            refilled = None


def _without_ties(ranks: pl.Series, owners: pl.Series, at: dict[int, int], ends: dict[int, int]) -> pl.Series:
    """The rows up to the first end of a batch, with `at` moved past them."""
    # A row that is out of order leaves right after the greatest one before it.
    turns = pl.DataFrame({"rank": ranks, "owner": owners}).select(pl.col("rank").cum_max().over("owner"))
    order = turns.select(pl.arg_sort_by("rank", maintain_order=True)).to_series()
    taken = order.head(order.is_in([end - 1 for end in ends.values()]).arg_true()[0] + 1)
    for owner, count in owners.gather(taken).value_counts().iter_rows():
        at[owner] += count
    return taken


def _through_queue(queue: list[int], ranks: list[int], at: dict[int, int], ends: dict[int, int]) -> pl.Series:
    taken = []
    while True:
        number = queue.pop(0)
        taken.append(at[number])
        at[number] += 1
        if at[number] == ends[number]:
            return pl.Series(taken, dtype=pl.UInt32)
        queue.insert(_place(queue, number, ranks, at), number)


def _place(queue: list[int], number: int, ranks: list[int], at: dict[int, int]) -> int:
    """A binary search that stops at the first equal entry that it meets."""
    low, high, rank = 0, len(queue) - 1, ranks[at[number]]
    while low <= high:
        middle = (low + high) // 2
        other = ranks[at[queue[middle]]]
        if other == rank:
            return middle
        low, high = (middle + 1, high) if other < rank else (low, middle - 1)
    return low
