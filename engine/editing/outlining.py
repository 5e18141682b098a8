"""All that the canvas draws, and the types that can be added to it."""

from contextlib import suppress
from typing import Any

from engine.definitions.document import Step
from engine.definitions.parsing import Definition, parse_definition
from engine.definitions.pipeline import TransformStep
from engine.definitions.workflow import ActionStep
from engine.editing.graph import class_or_none
from engine.editing.kinds import ERROR, Kind, inlets_of, kinds_of, outlets_of
from engine.editing.log_settings import LEVEL_KEYS, log_settings_of
from engine.errors import UnsupportedError
from engine.masking import Mask
from engine.runtime.plugin_ids import STEP_TYPES, known_types
from engine.runtime.registry import class_of


def outline(content: bytes) -> dict[str, Any]:
    """The kinds that a hop from A to B may take are A's `outlets` and B's `inlets`.

    A hop's `kinds` are those that it has. Its `style` is main, true, false, target, info, error, always, success or
    failure. Like Hop, this passes over a hop that names a deleted step.
    """
    definition, mask = parse_definition(content), Mask()
    offers = [(step, outlets_of(definition, step), inlets_of(definition, step)) for step in definition.steps]
    named = {offer[0].name.lower(): offer for offer in reversed(offers)}
    hops: dict[tuple[str, str], dict[str, Any]] = {}
    for hop in definition.hops:
        if hop.source.lower() in named and hop.target.lower() in named:
            (source, outlets, _), (target, _, inlets) = named[hop.source.lower()], named[hop.target.lower()]
            drawn = hops.setdefault((source.name, target.name), {"from": source.name, "to": target.name})
            if not drawn.get("enabled"):
                drawn |= {"enabled": hop.enabled, **_look_of(kinds_of(definition, hop, outlets, inlets))}
    return {
        "kind": definition.kind,
        "name": definition.name,
        "steps": [_step(definition, *offer) for offer in offers],
        "hops": list(hops.values()),
        "notes": [
            {"text": mask.written(note.text), "x": note.x, "y": note.y, "width": note.width, "height": note.height}
            for note in definition.notes
        ],
    }


def palette(kind: str) -> list[dict[str, str]]:
    """For a pipeline or a workflow, by category and title. It imports every type."""
    role = "transform" if kind == "pipeline" else "action"
    plugin_ids: dict[Any, str] = {}
    for plugin_id in (*known_types(role), *STEP_TYPES[role].added_names()):
        with suppress(UnsupportedError):  # `hopcontrol check` tells of a plug-in that cannot be loaded.
            plugin_ids.setdefault(class_of(role, plugin_id), plugin_id)
    types = [{"type": plugin_id, "title": cls.title, "category": cls.category} for cls, plugin_id in plugin_ids.items()]
    return sorted(types, key=lambda each: (each["category"], each["title"].lower()))


def _step(definition: Definition, step: Step, outlets: list[Kind], inlets: list[Kind]) -> dict[str, Any]:
    cls = class_or_none(definition, step)
    return {
        "name": step.name,
        "type": step.type,
        "title": cls.title if cls else step.type,
        "known": cls is not None,
        "description": Mask().written(step.description),
        "x": step.x,
        "y": step.y,
        "copies": (step.copies.strip() or "1") if isinstance(step, TransformStep) else "1",
        "distributes": isinstance(step, TransformStep) and step.distribute,
        "copies_rows": isinstance(step, TransformStep) and not step.distribute,
        "partitioned": isinstance(step, TransformStep) and step.partitioning.active,
        "parallel": isinstance(step, ActionStep) and step.parallel,
        "serial": isinstance(step, ActionStep) and not step.parallel,
        "is_start": isinstance(step, ActionStep) and step.is_start,
        "log_level": log_settings_of(definition, step.name).get(LEVEL_KEYS[definition.kind], ""),
        "can_handle_errors": ERROR in outlets,
        "outlets": [{"id": kind.id, "label": kind.label} for kind in outlets],
        "inlets": [{"id": kind.id, "label": kind.label} for kind in inlets],
    }


def _look_of(kinds: list[Kind]) -> dict[str, Any]:
    caption = ", ".join(kind.caption for kind in kinds if kind.caption)
    return {"style": kinds[0].style, "caption": caption, "kinds": [kind.id for kind in kinds]}
