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

# For options of which not every text or number is valid.
CHOICES = {
    "Condition.function_code": ["=", "IS NULL"],
    "XmlInputStreamOptions.columns": [{"xmlPathField": "path"}, {"rowNumberField": "n", "filenameField": "file"}],
}


def every_type():
    """The role, the id that a new step gets, and the class of options."""
    for role in STEP_TYPES:
        for cls in dict.fromkeys(class_of(role, plugin_id) for plugin_id in known_types(role)):
            yield role, STEP_TYPES[role].name_of(cls), options_class(cls)


def filled(kind, turn, name="", depth=0, choices=CHOICES):
    """From one turn to the next, every value changes. Numbers stand in for texts, as Hop reads many as numbers."""
    if name in choices:
        return choices[name][turn % len(choices[name])]
    if get_origin(kind) in (list, tuple):
        count = 0 if depth > 2 else 2 + turn % 2
        return get_origin(kind)(filled(get_args(kind)[0], turn + 5 * n, "", depth + 1, choices) for n in range(count))
    if dataclasses.is_dataclass(kind):
        values = {}
        for at, (option, inner) in enumerate(declared_options(kind)):
            owner = next(each for each in kind.__mro__ if option.name in each.__annotations__)
            values[option.name] = filled(inner, turn + at, f"{owner.__name__}.{option.name}", depth, choices)
        return kind(**values)
    if issubclass(kind, Enum):
        return list(kind)[turn % len(kind)]
    return bool(turn % 2) if kind is bool else kind(turn + 1)


def holding(role, plugin_id, *options):
    """A definition with a new step for each of the options."""
    step = TransformStep if role == "transform" else ActionStep
    steps = [step(name=f"Step {at}", type=plugin_id, options=each) for at, each in enumerate(options)]
    return PipelineDefinition(transforms=steps) if role == "transform" else WorkflowDefinition(actions=steps)
