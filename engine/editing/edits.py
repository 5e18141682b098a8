"""An edit is a JSON object: `do` says what, and `_EDITS` shows which of the other keys it reads."""

from collections.abc import Callable, Mapping
from typing import Any

from engine.definitions.node import Node, from_json
from engine.definitions.options import options, read_options, tag
from engine.definitions.parsing import Definition, parse_definition
from engine.definitions.pipeline import TransformStep
from engine.definitions.writing import write_definition
from engine.editing import hops, steps
from engine.editing.clipboard import paste
from engine.editing.forms import configure
from engine.editing.graph import step_named
from engine.editing.log_settings import clear_log_settings
from engine.errors import DefinitionError


def _pixels(node: Node) -> int:
    try:
        return round(float(node.text))
    except (ValueError, OverflowError):
        raise DefinitionError(f"An edit's {node.name} should be a number, not '{node.text}'") from None


@options
class Edit:
    do: str = ""
    # Steps go by their names, and notes by their places in the outline.
    step: str = ""
    steps: list[str] = tag(factory=list)
    note: int = -1
    notes: list[int] = tag(factory=list)
    source: str = tag("from", default="")
    target: str = tag("to", default="")
    # The id of one of the outline's outlets or inlets.
    kind: str = ""
    enabled: bool = True
    type: str = ""
    name: str = ""
    text: str = ""
    x: int = tag("x", "dx", default=0, parse=_pixels)
    y: int = tag("y", "dy", default=0, parse=_pixels)
    # For `configure`, which applies a step's form.
    values: Any = tag("", default=None)
    seen: str = ""
    # For `set`, which leaves what is not given.
    distribute: bool | None = None
    parallel: bool | None = None
    clear_logging: bool = False


def _detach(definition: Definition, edit: Edit) -> None:
    for name in edit.steps:
        hops.detach(definition, name)


def _change_note(definition: Definition, edit: Edit) -> None:
    steps.note_at(definition, edit.note).text = edit.text


def _set(definition: Definition, edit: Edit) -> None:
    step = step_named(definition, edit.step)
    for name in ("distribute", "parallel"):
        if (value := getattr(edit, name)) is not None:
            if not hasattr(step, name):
                raise DefinitionError(f"A step of a {definition.kind} has no setting '{name}'")
            setattr(step, name, value)
    if edit.distribute is not None and isinstance(step, TransformStep):
        step.custom_distribution = ""
    if edit.clear_logging:
        clear_log_settings(definition, step.name)


_EDITS: dict[str, Callable[[Definition, Edit], object]] = {
    "add": lambda file, edit: steps.add(file, edit.type, edit.x, edit.y, edit.name),
    "move": lambda file, edit: steps.move(file, edit.steps, edit.notes, edit.x, edit.y),
    "rename": lambda file, edit: steps.rename(file, edit.step, edit.name),
    "delete": lambda file, edit: steps.delete(file, edit.steps, edit.notes),
    "set": _set,
    "configure": lambda file, edit: configure(file, edit.step, edit.name, edit.values, edit.seen),
    "detach": _detach,
    "insert": lambda file, edit: hops.insert(file, edit.step, edit.source, edit.target),
    "connect": lambda file, edit: hops.connect(file, edit.source, edit.target, edit.kind),
    "set_kind": lambda file, edit: hops.set_kind(file, edit.source, edit.target, edit.kind),
    "enable": lambda file, edit: hops.enable(file, edit.source, edit.target, edit.enabled),
    "disconnect": lambda file, edit: hops.disconnect(file, edit.source, edit.target),
    "add_note": lambda file, edit: steps.add_note(file, edit.text, edit.x, edit.y),
    "change_note": _change_note,
}


def apply_edit(content: bytes, edit: Mapping[str, Any]) -> bytes:
    """Raises a HopError that says why, if it cannot be done."""
    given = read_options(Edit, from_json({key: value for key, value in edit.items() if key != "values"}))
    given.values = edit.get("values", {})
    if given.do == "paste":
        return paste(content, given.text, given.x, given.y)
    if given.do not in _EDITS:
        raise DefinitionError(f"There is no edit '{given.do}'")
    definition = parse_definition(content)
    _EDITS[given.do](definition, given)
    return write_definition(definition)
