"""Follows the flows from a dataset or a column: back to what feeds it, and on to what depends on it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from jobs import limits
from jobs.lineage.scope import Scope
from jobs.models import Flow

# Of one node, however many steps link it to its neighbours.
_MOST_LINKS = 200


class Node(NamedTuple):
    dataset: str
    # Blank for the whole dataset.
    column: str = ""

    def __str__(self) -> str:
        return f"{self.dataset} [{self.column}]" if self.column else self.dataset


class Link(NamedTuple):
    source: Node
    target: Node
    file: str
    step: str


@dataclass
class Graph:
    focus: Node
    # The nearest first.
    upstream: list[Node] = field(default_factory=list)
    downstream: list[Node] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    # Those beyond which it goes on, past the limits.
    cut_off: list[Node] = field(default_factory=list)


def graph_around(scope: Scope, focus: Node) -> Graph:
    """A column's also has what is linked to its dataset as a whole, so that no dependence is missed."""
    graph = Graph(focus)
    # First, so that a loop is drawn as leading on and then back.
    graph.downstream = _walk(scope, graph, "source", "target")
    graph.upstream = _walk(scope, graph, "target", "source")
    graph.links, graph.cut_off = list(dict.fromkeys(graph.links)), list(dict.fromkeys(graph.cut_off))
    return graph


def _walk(scope: Scope, graph: Graph, near: str, far: str) -> list[Node]:
    depths, waiting = {graph.focus: 0}, deque([graph.focus])
    while waiting:
        node = waiting.popleft()
        neighbours = list(_neighbours(scope, node, near, far))
        if len(neighbours) > _MOST_LINKS:
            graph.cut_off.append(node)
        for other, file, step in neighbours:
            if other not in depths:
                if len(depths) > limits.LINEAGE_NODES or depths[node] >= limits.LINEAGE_DEPTH:
                    graph.cut_off.append(node)
                    continue
                depths[other] = depths[node] + 1
                waiting.append(other)
            graph.links.append(Link(node, other, file, step) if near == "source" else Link(other, node, file, step))
    return list(depths)[1:]


def _neighbours(scope: Scope, node: Node, near: str, far: str) -> Iterator[tuple[Node, str, str]]:
    flows, fields = scope.rows(Flow).filter(**{near: node.dataset}), ["file", "step", far]
    if node.column:
        flows = flows.filter(**{f"{near}_column__in": [node.column, ""]})
        fields.append(f"{far}_column")
    for file, step, *other in (
        flows.values_list(*fields).order_by(*fields[2:], *fields[:2]).distinct()[: _MOST_LINKS + 1]
    ):
        if Node(*other) != node:
            yield Node(*other), file, step
