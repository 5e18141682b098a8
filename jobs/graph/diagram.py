"""What the graph shows: a definition's steps and hops, marked with the state of one run."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from engine.definitions.document import Step
from engine.definitions.parsing import Definition
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.workflow import WorkflowDefinition, WorkflowHop
from jobs.graph.labels import wrap_names

# What `Execution.snapshot` returns.
Snapshot = Mapping[str, Any]


@dataclass(frozen=True)
class Node:
    step: Step
    # Its name as it is shown, line by line.
    label: list[str]
    # waiting, running, paused, completed, failed, stopped or skipped
    state: str = "waiting"
    caption: str = ""
    copies: int = 1
    is_bottleneck: bool = False


@dataclass(frozen=True)
class Link:
    source: Node
    target: Node
    # rows, error, unconditional, success, failure or disabled
    kind: str


@dataclass(frozen=True)
class Diagram:
    nodes: list[Node]
    links: list[Link]


def diagram_of(definition: Definition, snapshot: Snapshot | None = None) -> Diagram:
    if isinstance(definition, PipelineDefinition):
        nodes = _transform_nodes(definition, snapshot or {})
        hops = [
            (hop.source, hop.target, _row_hop_kind(definition, hop.source, hop.target, hop.enabled))
            for hop in definition.hops
        ]
    else:
        nodes = _action_nodes(definition, snapshot or {})
        hops = [(hop.source, hop.target, _action_hop_kind(hop)) for hop in definition.hops]
    named = {node.step.name.lower(): node for node in nodes}
    links = [
        Link(named[source.lower()], named[target.lower()], kind)
        for source, target, kind in hops
        if source.lower() in named and target.lower() in named
    ]
    return Diagram(nodes, links)


def state_of_copies(copies: Sequence[Snapshot]) -> str:
    if any(copy["errors"] for copy in copies):
        return "failed"
    statuses = {copy["status"] for copy in copies}
    states = {"Paused": "paused", "Running": "running", "Stopped": "stopped", "Halted": "stopped"}
    done = "completed" if statuses == {"Finished"} else "waiting"
    return next((state for status, state in states.items() if status in statuses), done)


def state_of_visit(visit: Snapshot, run: Snapshot) -> str:
    result = visit["result"]
    if result and result["success"]:
        return "completed"
    if not result:
        return "stopped" if run["ended_at"] else "paused" if run.get("status") == "Paused" else "running"
    # An action that a stop broke off is false, and has no reason to give.
    return "failed" if result["reason"] else "stopped"


def _transform_nodes(definition: PipelineDefinition, snapshot: Snapshot) -> list[Node]:
    copies = defaultdict(list)
    for copy in snapshot.get("transforms", ()):
        copies[copy["name"]].append(copy)
    labels, bottleneck = wrap_names(definition.transforms), snapshot.get("bottleneck")
    return [
        Node(step, labels[step.name], state_of_copies(own), _rows_caption(own), len(own), step.name == bottleneck)
        if (own := copies.get(step.name))
        else Node(step, labels[step.name], "skipped" if copies else "waiting")
        for step in definition.transforms
    ]


def _rows_caption(copies: Sequence[Snapshot]) -> str:
    read, written = (sum(copy[counter] for copy in copies) for counter in ("read", "written"))
    rows = written or read
    return f"{read:,} → {written:,}" if read and read != rows else f"{rows:,} row{'' if rows == 1 else 's'}"


def _action_nodes(definition: WorkflowDefinition, snapshot: Snapshot) -> list[Node]:
    visits = defaultdict(list)
    for visit in snapshot.get("actions", ()):
        visits[visit["name"]].append(visit)
    labels = wrap_names(definition.actions)
    return [
        Node(step, labels[step.name], state_of_visit(own[-1], snapshot), f"{len(own):,} times" if len(own) > 1 else "")
        if (own := visits.get(step.name))
        else Node(step, labels[step.name], "skipped" if snapshot.get("ended_at") else "waiting")
        for step in definition.actions
    ]


def _row_hop_kind(definition: PipelineDefinition, source: str, target: str, enabled: bool) -> str:
    if not enabled:
        return "disabled"
    handling = definition.error_hop_of(source)
    return "error" if handling and handling.target.lower() == target.lower() else "rows"


def _action_hop_kind(hop: WorkflowHop) -> str:
    if not hop.enabled:
        return "disabled"
    if hop.unconditional:
        return "unconditional"
    return "success" if hop.on_success else "failure"
