"""Puts a graph's nodes into columns, so that its arrows point to the right and cross little."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean

Arrow = tuple[Hashable, Hashable]

_SWEEPS = 4


@dataclass(frozen=True)
class Gap:
    """Where an arrow passes through a column, so that it never runs behind a node."""

    arrow: Arrow
    column: int


def arrange(
    nodes: Sequence[Hashable], arrows: Iterable[Arrow]
) -> tuple[list[list[Hashable]], dict[Arrow, list[Hashable]]]:
    """The columns, each from the top, and all that each arrow meets from left to right. One that closes a loop
    goes from its target to its source."""
    forward = _without_loops(nodes, arrows)
    ranks = _ranks(nodes, forward.values())
    columns: list[list[Hashable]] = [[] for _ in range(max(ranks.values()) + 1)]
    for node in nodes:
        columns[ranks[node]].append(node)
    routes: dict[Arrow, list[Hashable]] = {}
    for arrow, (left, right) in forward.items():
        gaps = [Gap(arrow, column) for column in range(ranks[left] + 1, ranks[right])]
        routes[arrow] = [left, *gaps, right]
        for gap in gaps:
            columns[gap.column].append(gap)
    _untangle(columns, [pair for route in routes.values() for pair in pairwise(route)])
    return columns, routes


def _without_loops(nodes: Sequence[Hashable], arrows: Iterable[Arrow]) -> dict[Arrow, Arrow]:
    reached = {node: {node} for node in nodes}
    forward = {}
    for source, target in arrows:
        left, right = forward[source, target] = (target, source) if source in reached[target] else (source, target)
        for onward in reached.values():
            if left in onward:
                onward |= reached[right]
    return forward


def _ranks(nodes: Sequence[Hashable], arrows: Iterable[Arrow]) -> dict[Hashable, int]:
    before: dict[Hashable, list[Hashable]] = {node: [] for node in nodes}
    after = defaultdict(list)
    for left, right in arrows:
        before[right].append(left)
        after[left].append(right)
    ranks: dict[Hashable, int] = {}
    for node in TopologicalSorter(before).static_order():
        ranks[node] = max((ranks[each] + 1 for each in before[node]), default=0)
    # A source stands next to what it feeds, and not at the far left.
    for node in reversed(ranks):
        if after[node]:
            ranks[node] = min(ranks[each] for each in after[node]) - 1
    return ranks


def _untangle(columns: list[list[Hashable]], pairs: list[Arrow]) -> None:
    """Moves each thing to the mean height of its neighbours, to the left and to the right by turns."""
    for sweep in range(_SWEEPS):
        neighbours = defaultdict(list)
        for left, right in pairs:
            neighbours[left if sweep % 2 else right].append(right if sweep % 2 else left)
        for previous, column in pairwise(columns[:: -1 if sweep % 2 else 1]):
            heights = {each: place - len(one) / 2 for one in (previous, column) for place, each in enumerate(one)}
            wanted = {each: fmean(heights[other] for other in neighbours[each] or [each]) for each in column}
            column.sort(key=wanted.__getitem__)
