"""The edits of hops."""

from collections import defaultdict
from dataclasses import replace

from engine.definitions.options import SOURCE, TARGET
from engine.definitions.parsing import Definition
from engine.definitions.pipeline import PipelineDefinition, PipelineHop
from engine.definitions.workflow import ActionStep, WorkflowHop
from engine.editing.graph import Hop, error_handling_in, find_hop, find_step, hop_between, joins, same, step_named
from engine.editing.kinds import end_error_handling, give_kind, is_error_hop, outlets_of
from engine.editing.mentions import naming, refuse_if_named_unreadably
from engine.errors import DefinitionError


def connect(definition: Definition, source: str, target: str, kind: str = "") -> Hop:
    """With no `kind`, it is the usual one, or what the options at its ends say already."""
    first, second = step_named(definition, source), step_named(definition, target)
    _refuse_unless_free(definition, first.name, second.name)
    hop: Hop
    if isinstance(definition, PipelineDefinition):
        definition.hops.append(hop := PipelineHop(source=first.name, target=second.name))
        # An entry that an earlier hop has left would make this one an error hop.
        end_error_handling(definition, hop)
    else:
        definition.hops.append(hop := WorkflowHop(source=first.name, target=second.name))
        kind = kind or outlets_of(definition, first)[0].id
    if kind:
        give_kind(definition, hop, kind)
    refuse_loop(definition, hop)
    return hop


def set_kind(definition: Definition, source: str, target: str, kind: str) -> None:
    give_kind(definition, hop_between(definition, source, target), kind)


def enable(definition: Definition, source: str, target: str, enabled: bool) -> None:
    first = hop_between(definition, source, target)
    # A file may have the same hop twice.
    for link in (*definition.hops, *error_handling_in(definition)):
        if joins(link, source, target):
            link.enabled = enabled
    refuse_loop(definition, first)


def disconnect(definition: Definition, source: str, target: str) -> None:
    end_error_handling(definition, hop_between(definition, source, target))
    for own, other, refers_to in ((source, target, TARGET), (target, source, SOURCE)):
        step = find_step(definition, own)
        for mention in naming(definition, step, other, refers_to) if step else ():
            mention.release()
    _drop(definition, source, target)


def insert(definition: Definition, name: str, source: str, target: str) -> None:
    """The hop keeps its kind at both of its old ends."""
    hop, step = hop_between(definition, source, target), step_named(definition, name)
    _refuse_unless_free(definition, source, step.name)
    connect(definition, step.name, target).enabled = hop.enabled
    _hand_over(definition, step_named(definition, target).name, source, step.name, SOURCE)
    _lead_to(definition, hop, step.name)
    refuse_loop(definition, hop)


def detach(definition: Definition, name: str) -> None:
    """If it had one hop in and one out, the steps at their far ends are joined."""
    step = step_named(definition, name)
    arriving = [hop for hop in definition.hops if same(hop.target, step.name) and find_step(definition, hop.source)]
    leaving = [hop for hop in definition.hops if same(hop.source, step.name) and find_step(definition, hop.target)]
    onward = [hop for hop in leaving if not is_error_hop(definition, hop)]
    if len(arriving) == len(onward) == 1:
        source, target = arriving[0].source, onward[0].target
        if not (same(source, target) or find_hop(definition, source, target)):
            for mention in naming(definition, step, source, SOURCE):
                mention.release()
            _hand_over(definition, target, step.name, source, SOURCE)
            _lead_to(definition, arriving[0], target)
            if not onward[0].enabled:
                enable(definition, source, target, enabled=False)
            arriving = []
    for hop in (*arriving, *leaving):
        if find_hop(definition, hop.source, hop.target):
            disconnect(definition, hop.source, hop.target)


def refuse_loop(definition: Definition, hop: Hop) -> None:
    """Only one through this hop, so that a file with other loops can be mended."""
    if not (isinstance(definition, PipelineDefinition) and hop.enabled):
        return
    onward = defaultdict(list)
    for source, target in definition.links():
        onward[source.name.lower()].append(target.name)
    ways, seen = [[hop.source, hop.target]], set()
    for way in ways:
        if same(way[-1], hop.source):
            raise DefinitionError(f"A pipeline's hops cannot form a loop: {' -> '.join(way)}")
        if way[-1] not in seen:
            seen.add(way[-1])
            ways += [[*way, name] for name in onward[way[-1].lower()]]


def _refuse_unless_free(definition: Definition, source: str, target: str) -> None:
    if same(source, target):
        raise DefinitionError(f"A hop cannot lead from '{source}' to itself")
    if find_hop(definition, source, target):
        raise DefinitionError(f"There is a hop from '{source}' to '{target}' already")
    if isinstance(step := step_named(definition, target), ActionStep) and step.is_start:
        raise DefinitionError(f"No hop can lead to '{target}', as the workflow starts there")


def _lead_to(definition: Definition, hop: Hop, target: str) -> None:
    end_error_handling(definition, replace(hop, target=target))
    _hand_over(definition, hop.source, hop.target, target, TARGET)
    for handling in error_handling_in(definition):
        if joins(handling, hop.source, hop.target):
            handling.target = target
    earlier, hop.target = hop.target, target
    _drop(definition, hop.source, earlier)


def _hand_over(definition: Definition, own: str, old: str, new: str, refers_to: str) -> None:
    """Where the step `own` has named `old` as its neighbour, it now names `new`."""
    step = step_named(definition, own)
    refuse_if_named_unreadably(definition, step, old)
    for mention in naming(definition, step, old, refers_to):
        mention.name = new


def _drop(definition: Definition, source: str, target: str) -> None:
    definition.hops[:] = [hop for hop in definition.hops if not joins(hop, source, target)]  # type: ignore[misc]
