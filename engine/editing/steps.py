"""The edits of steps and notes."""

import re
from collections.abc import Collection, Iterable
from itertools import count

from engine.definitions.document import Note, Step
from engine.definitions.options import STEPS, new_options
from engine.definitions.parsing import Definition
from engine.definitions.pipeline import PipelineDefinition, TransformStep
from engine.definitions.workflow import ActionStep
from engine.editing.graph import error_handling_in, find_step, same, step_named, touches
from engine.editing.log_settings import clear_log_settings, move_log_settings
from engine.editing.mentions import naming, refuse_if_named_unreadably
from engine.errors import DefinitionError
from engine.runtime.participant import options_class
from engine.runtime.plugin_ids import known_types
from engine.runtime.refusals import role_in
from engine.runtime.registry import class_of

# Hop GUI shows nothing left of or above 0.
_FARTHEST = 1_000_000
# Hop GUI makes a note as large as its text needs.
_NOTE_SIZE = 20


def add(definition: Definition, plugin_id: str, x: int, y: int, name: str = "") -> None:
    role = role_in(definition)
    cls = class_of(role, plugin_id)
    plugin_id = next((each for each in known_types(role) if same(each, plugin_id)), plugin_id)
    name = _usable(definition, name or free_name(cls.title, [step.name for step in definition.steps]))
    drop_stray_links(definition, name)
    given = {"name": name, "type": plugin_id, "options": new_options(options_class(cls))}
    if isinstance(definition, PipelineDefinition):
        definition.transforms.append(TransformStep(**given))
    else:
        refuse_second_start(definition, action := ActionStep(**given))
        definition.actions.append(action)
    shift(definition.steps[-1:], x, y)


def rename(definition: Definition, old: str, new: str) -> None:
    step = step_named(definition, old)
    if new == step.name:
        return
    old, new = step.name, _usable(definition, new, step)
    if new == old:
        return
    if not same(old, new):
        drop_stray_links(definition, new)
    near = {end.lower() for hop in definition.hops if touches(hop, old) for end in (hop.source, hop.target)}
    for other in definition.steps:
        if other is not step and other.name.lower() in near:
            refuse_if_named_unreadably(definition, other, old)
        for mention in naming(definition, other, old, *STEPS) if old else ():
            mention.name = new
    for link in (*definition.hops, *error_handling_in(definition)) if old else ():
        link.source, link.target = (new if same(end, old) else end for end in (link.source, link.target))
    move_log_settings(definition, old, new)
    step.name = new


def delete(definition: Definition, names: Iterable[str], notes: Collection[int]) -> None:
    for step in [step_named(definition, name) for name in names]:
        definition.steps[:] = [each for each in definition.steps if each is not step]  # type: ignore[misc]
        # Where two steps had one name, the other keeps the hops.
        if not find_step(definition, step.name):
            forget(definition, step.name)
    gone = [note_at(definition, at) for at in notes]
    definition.notes = [note for note in definition.notes if not any(note is each for each in gone)]


def forget(definition: Definition, name: str) -> None:
    """Takes out all that names a step which is not there."""
    drop_stray_links(definition, name)
    for step in definition.steps:
        for mention in naming(definition, step, name, *STEPS):
            mention.release()


def drop_stray_links(definition: Definition, name: str) -> None:
    """Files keep some of a deleted step, which a new step of that name must not inherit."""
    definition.hops[:] = [hop for hop in definition.hops if not touches(hop, name)]  # type: ignore[misc]
    handlings = error_handling_in(definition)
    handlings[:] = [each for each in handlings if not same(each.source, name)]
    for handling in (each for each in handlings if same(each.target, name)):
        handling.target, handling.enabled = "", False
    clear_log_settings(definition, name)


def move(definition: Definition, names: Iterable[str], notes: Iterable[int], dx: int, dy: int) -> None:
    chosen = [step_named(definition, name) for name in set(names)]
    shift([*chosen, *(note_at(definition, at) for at in set(notes))], dx, dy)


def shift(things: Collection[Step | Note], dx: int, dy: int) -> None:
    """They stop together at the edge, and so keep their shape."""
    dx, dy = _short_of_edge(dx, [each.x for each in things]), _short_of_edge(dy, [each.y for each in things])
    for thing in things:
        thing.x, thing.y = thing.x + dx, thing.y + dy


def add_note(definition: Definition, text: str, x: int, y: int) -> None:
    definition.notes.append(Note(text=text, width=_NOTE_SIZE, height=_NOTE_SIZE))
    shift(definition.notes[-1:], x, y)


def note_at(definition: Definition, position: int) -> Note:
    if not 0 <= position < len(definition.notes):
        raise DefinitionError("That note is not there any more")
    return definition.notes[position]


def free_name(wanted: str, taken: Iterable[str]) -> str:
    """Sort rows, then Sort rows 2, and so on."""
    used = {name.lower() for name in taken}
    if wanted.lower() not in used:
        return wanted
    stem = re.sub(r" \d{1,2}$", "", wanted)
    return next(name for number in count(2) if (name := f"{stem} {number}").lower() not in used)


def refuse_second_start(definition: Definition, step: Step) -> None:
    first = next((each for each in definition.steps if isinstance(each, ActionStep) and each.is_start), None)
    if first and isinstance(step, ActionStep) and step.is_start:
        raise DefinitionError(f"A workflow has only one Start, and this one has '{first.name}'")


def _usable(definition: Definition, name: str, own: Step | None = None) -> str:
    name, role = name.strip(), role_in(definition)
    if len(name.splitlines()) != 1:
        raise DefinitionError(f"The {role} needs a name, on one line")
    if any(same(step.name, name) for step in definition.steps if step is not own):
        raise DefinitionError(f"Another {role} is named '{name}' already")
    return name


def _short_of_edge(distance: int, places: list[int]) -> int:
    return max(min(distance, _FARTHEST - max(places, default=0)), min(-min(places, default=0), 0))
