"""Options of any class with every one of them filled in, for tests that hold for every type."""

import dataclasses
from enum import Enum
from typing import get_args, get_origin

from engine.definitions.options import declared_options
from engine.definitions.pipeline import PipelineDefinition, TransformStep
from engine.definitions.workflow import ActionStep, WorkflowDefinition
from engine.runtime.participant import options_class
from engine.runtime.plugin_ids import STEP_TYPES, known_types
from engine.runtime.registry import class_of


def every_type():
    """The role, the id that a new step gets, and the class of options."""
    for role in STEP_TYPES:
        for cls in dict.fromkeys(class_of(role, plugin_id) for plugin_id in known_types(role)):
            yield role, STEP_TYPES[role].name_of(cls), options_class(cls)


def _choices(option, kind, without=()):
    if get_origin(kind) is dict:
        return [{key: f"{key}1"} for key in option.metadata["offers"]]
    if issubclass(kind, Enum):
        return [each for each in kind if each.name not in without]
    offers = option.metadata.get("offers", "")
    offers = offers() if callable(offers) else offers
    return [] if isinstance(offers, str) or kind is not str else [each for each in offers if each not in without]


def filled(kind, turn, without=(), option=None, depth=0):
    """From one turn to the next, every value changes. Numbers stand in for texts, as Hop reads many as numbers.

    `without` names choices to leave out.
    """
    if get_origin(kind) in (list, tuple):
        turns = range(turn, turn + (0 if depth > 2 else 2 + turn % 2))
        return get_origin(kind)(filled(get_args(kind)[0], each, without, option, depth + 1) for each in turns)
    if dataclasses.is_dataclass(kind):
        declared = enumerate(declared_options(kind))
        return kind(**{it.name: filled(inner, turn + at, without, it, depth) for at, (it, inner) in declared})
    if choices := _choices(option, kind, without):
        return choices[turn % len(choices)]
    return bool(turn % 2) if kind is bool else kind(turn + 1)


def turns(cls, above=()):
    """How many it takes until each choice has been made."""
    counts = [2]
    for option, kind in declared_options(cls):
        kind = get_args(kind)[0] if get_origin(kind) in (list, tuple) else kind
        if not dataclasses.is_dataclass(kind):
            counts.append(len(_choices(option, kind)))
        elif kind not in above:
            counts.append(turns(kind, (*above, kind)))
    return max(counts)


def holding(role, plugin_id, *options):
    """A definition with a new step for each of the options."""
    step = TransformStep if role == "transform" else ActionStep
    steps = [step(name=f"Step {at}", type=plugin_id, options=each) for at, each in enumerate(options)]
    return PipelineDefinition(transforms=steps) if role == "transform" else WorkflowDefinition(actions=steps)
