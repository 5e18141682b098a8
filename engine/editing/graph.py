"""Finds a definition's steps and hops by name, and the classes of their types."""

from typing import Any

from engine.definitions.document import Step
from engine.definitions.parsing import Definition
from engine.definitions.pipeline import ErrorHandling, PipelineDefinition, PipelineHop
from engine.definitions.workflow import WorkflowHop
from engine.errors import DefinitionError, UnsupportedError
from engine.runtime.refusals import role_in
from engine.runtime.registry import class_of

Hop = PipelineHop | WorkflowHop


def same(name: str, other: str) -> bool:
    """Hop finds a step by its name in any letter case."""
    return name.lower() == other.lower()


def find_step(definition: Definition, name: str) -> Step | None:
    alike = [step for step in definition.steps if same(step.name, name)]
    return next((step for step in [*(step for step in alike if step.name == name), *alike]), None)


def step_named(definition: Definition, name: str) -> Step:
    if step := find_step(definition, name):
        return step
    raise DefinitionError(f"There is no {role_in(definition)} '{name}'")


def find_hop(definition: Definition, source: str, target: str) -> Hop | None:
    return next((hop for hop in definition.hops if joins(hop, source, target)), None)


def hop_between(definition: Definition, source: str, target: str) -> Hop:
    if hop := find_hop(definition, source, target):
        return hop
    raise DefinitionError(f"There is no hop from '{source}' to '{target}'")


def joins(link: Hop | ErrorHandling, source: str, target: str) -> bool:
    return same(link.source, source) and same(link.target, target)


def touches(hop: Hop, name: str) -> bool:
    return same(hop.source, name) or same(hop.target, name)


def error_handling_in(definition: Definition) -> list[ErrorHandling]:
    return definition.error_handling if isinstance(definition, PipelineDefinition) else []


def class_or_none(definition: Definition, step: Step) -> Any:
    try:
        return class_of(role_in(definition), step.type)
    except UnsupportedError:
        return None
