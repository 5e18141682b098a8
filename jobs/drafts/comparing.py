"""What differs between two versions of a file, on the graph and as text."""

import difflib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from engine.definitions.document import Step
from engine.definitions.node import Node
from engine.definitions.parsing import Definition, parse_definition
from engine.errors import HopError
from engine.masking import Mask
from jobs import limits
from jobs.graph.svg import draw
from jobs.models import Draft

_NOT_SETTINGS = ("name", "gui", "xloc", "yloc")
_SORTS_OF_LINE = {"+": "added", "-": "removed", "@": "place"}


@dataclass
class Comparison:
    path: str
    # The sort and the text of each line of a unified diff, without passwords.
    lines: list[tuple[str, str]]
    is_cut: bool
    graph: str = ""
    # Added, removed, changed, renamed or moved, and what was.
    changes: list[tuple[str, str]] = field(default_factory=list)


def compare(draft: Draft, before: bytes, after: bytes) -> Comparison:
    """Of two versions of the draft's file. Either may be empty."""
    old, new = (_shown(each, is_definition=bool(draft.kind)).splitlines() for each in (before, after))
    diff = list(islice(difflib.unified_diff(old, new, lineterm=""), 2, limits.DIFF_LINES + 3))
    lines = [(_SORTS_OF_LINE.get(line[:1], ""), line) for line in diff[: limits.DIFF_LINES]]
    comparison = Comparison(draft.path, lines, is_cut=len(diff) > len(lines))
    if draft.kind and after:
        with suppress(HopError):  # The text still shows what someone has broken.
            _draw_changes(comparison, parse_definition(before) if before else None, parse_definition(after))
    return comparison


def _draw_changes(comparison: Comparison, before: Definition | None, after: Definition) -> None:
    old_steps = {step.name: step for step in (before.steps if before else ())}
    gone = {name: step for name, step in old_steps.items() if all(name != each.name for each in after.steps)}
    marks: dict[str, str] = {}
    new_names: dict[str, str] = {}
    for step in after.steps:
        in_its_place = (each for each in gone.values() if (each.type, each.x, each.y) == (step.type, step.x, step.y))
        old = old_steps.get(step.name) or next(in_its_place, None)
        if old and gone.pop(old.name, None):
            new_names[old.name] = step.name
            comparison.changes.append(("renamed", f"{old.name} to {step.name}"))
        if mark := _mark_of(old, step):
            marks[step.name] = mark
    marks |= dict.fromkeys(gone, "removed")
    comparison.changes += ((mark, name) for name, mark in marks.items())

    renamed = (
        replace(hop, source=new_names.get(hop.source, hop.source), target=new_names.get(hop.target, hop.target))
        for hop in (before.hops if before else ())
    )
    old_hops, hops = ({(hop.source, hop.target): hop for hop in each} for each in (renamed, after.hops))
    hop_marks = {
        ends: "added" if ends not in old_hops else "changed" if ends in hops else "removed"
        for ends in old_hops | hops
        if old_hops.get(ends) != hops.get(ends)
    }
    comparison.changes += ((mark, f"hop {source} → {target}") for (source, target), mark in hop_marks.items())

    if before is None or before.kind == after.kind:
        after.steps.extend(gone.values())  # type: ignore[arg-type]
        after.hops.extend(hop for ends, hop in old_hops.items() if ends not in hops)  # type: ignore[misc]
    marks = dict.fromkeys(new_names.values(), "changed") | marks
    comparison.graph = draw(after, marks=marks, hop_marks=hop_marks) if after.steps else ""


def _mark_of(old: Step | None, new: Step) -> str:
    if old is None:
        return "added"
    if _settings_of(old) != _settings_of(new):
        return "changed"
    return "moved" if (old.x, old.y) != (new.x, new.y) else ""


def _settings_of(step: Step) -> list[Node]:
    return [node for node in step.source.children if node.name.lower() not in _NOT_SETTINGS]


def _shown(content: bytes, *, is_definition: bool) -> str:
    from jobs.drafts.hiding import without_secrets

    if is_definition:
        with suppress(HopError):
            return without_secrets(content)
    return Mask().written(content.decode(errors="replace"))
