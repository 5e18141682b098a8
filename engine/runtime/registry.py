"""Finds the class of a transform or action by Hop's plugin id, importing only what a file uses."""

from typing import Any

from engine.definitions.document import Step
from engine.definitions.options import read_options
from engine.definitions.unknown_tags import unknown_tags
from engine.errors import UnsupportedError
from engine.runtime.participant import options_class
from engine.runtime.plugin_ids import STEP_TYPES


def class_of(role: str, plugin_id: str) -> Any:
    if cls := STEP_TYPES[role].find(plugin_id):
        return cls
    raise UnsupportedError(f"the type '{plugin_id}' is not supported")


def options_of(role: str, step: Step) -> Any:
    if step.options is None:
        with STEP_TYPES[role].blaming(step.type):
            declared = read_options(options_class(class_of(role, step.type)), step.source)
        step.unknown_tags = unknown_tags(step.type, step.source)
        step.options = declared  # Last, since runs on other threads may share the step.
    return step.options
