"""The ways to make output rows of the rows that several streams have for one key."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import polars as pl

from engine.kernels.expansion import expand


@dataclass(frozen=True)
class Groups:
    """For each side, where the rows with each key start, and how many they are."""

    starts: list[pl.Series]
    counts: list[pl.Series]
    # What an output row takes, besides the texts that it shares with its sides.
    row_bytes: int


# Gives, in portions, each side's position for every output row; null where a side has no row in it.
Pairing = Callable[[Groups], Iterator[list[pl.Series]]]


def every_combination(groups: Groups) -> Iterator[list[pl.Series]]:
    """The first side changes slowest."""
    factors = [count.clip(lower_bound=1) for count in groups.counts]
    sizes = factors[0]
    for factor in factors[1:]:
        sizes = sizes * factor
    for group, within in expand(sizes, groups.row_bytes):
        positions = []
        for start, factor in zip(reversed(groups.starts), reversed(factors), strict=True):
            positions.append(start.gather(group))
            if factor.max() != 1:
                size = factor.gather(group)
                positions[-1] += within % size
                within = within // size
        yield positions[::-1]


def in_step(groups: Groups) -> Iterator[list[pl.Series]]:
    """The first row of each side together, then the second ones, and so on."""
    for group, within in expand(pl.select(pl.max_horizontal(groups.counts)).to_series(), groups.row_bytes):
        yield [
            pl.select(pl.when(within < count.gather(group)).then(start.gather(group) + within)).to_series()
            for start, count in zip(groups.starts, groups.counts, strict=True)
        ]


def every_combination_first_fastest(groups: Groups) -> Iterator[list[pl.Series]]:
    for positions in every_combination(Groups(groups.starts[::-1], groups.counts[::-1], groups.row_bytes)):
        yield positions[::-1]
