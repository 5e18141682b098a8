"""Steps and notes as the text that Hop GUI copies and pastes. Their tags travel as they are, known or not."""

import re
from collections.abc import Collection

from engine.definitions.node import Node, parse_xml, to_xml
from engine.definitions.parsing import Definition, parse_definition
from engine.definitions.rewriting import rewrite
from engine.definitions.writing import write_definition
from engine.editing import steps
from engine.editing.graph import error_handling_in, find_step, step_named
from engine.editing.hops import refuse_loop
from engine.editing.mentions import mentions_of
from engine.errors import DefinitionError

_ROOTS = {"pipeline": "pipeline-transforms", "workflow": "workflow-actions"}
_NOTES = "notepads/notepad"
_ERRORS = "transform_error_handling/error"
# For each part of the definition: its path on the clipboard, and in a file.
_PARTS = {
    "pipeline": {
        "steps": ("transforms/transform", "transform"),
        "hops": ("order/hop", "order/hop"),
        "notes": (_NOTES, _NOTES),
        "error_handling": (_ERRORS, _ERRORS),
    },
    "workflow": {"steps": ("actions/action",) * 2, "hops": ("hops/hop",) * 2, "notes": (_NOTES, _NOTES)},
}
_START = re.compile(rf"[\ufeff\s]*+(?:<\?xml[^>]*+>\s*+)?(?=<({'|'.join(_ROOTS.values())})\b)")


def copied(definition: Definition, root: Node, names: Collection[str], notes: Collection[int]) -> Node:
    """With the hops between those steps. `root` has the tags of the definition's file."""
    chosen = [*(step_named(definition, name) for name in names), *(steps.note_at(definition, at) for at in notes)]
    inside = {name.lower() for name in names}
    links = (*definition.hops, *error_handling_in(definition))
    between = (link for link in links if {link.source.lower(), link.target.lower()} <= inside)
    wanted = {id(each) for each in (*chosen, *between)}
    clipboard = Node(_ROOTS[definition.kind])
    for part, (path, in_file) in _PARTS[definition.kind].items():
        pairs = zip(getattr(definition, part), root.all(in_file), strict=True)
        clipboard.put(path, [node for item, node in pairs if id(item) in wanted])
    return clipboard


def holds_steps(text: str) -> bool:
    return bool(_START.match(text))


def paste(content: bytes, text: str, x: int, y: int) -> bytes:
    """Any other text becomes a note, as in Hop GUI."""
    definition = parse_definition(content)
    if not (start := _START.match(text)):
        if not text.strip():
            raise DefinitionError("There is no text on the clipboard")
        steps.add_note(definition, text.replace("\r\n", "\n"), x, y)
        return write_definition(definition)
    if start[1] != _ROOTS[definition.kind]:
        raise DefinitionError(
            f"These are {start[1].partition('-')[2]}, which cannot be pasted into a {definition.kind}"
        )
    pasted = _as_definition(parse_xml(text[start.end() :].encode(errors="replace"), "The clipboard"), definition.kind)
    _fit(pasted, definition)
    things = [*pasted.steps, *pasted.notes]
    left, top = min((each.x for each in things), default=0), min((each.y for each in things), default=0)
    steps.shift(things, x - left, y - top)

    content = write_definition(definition)
    root, additions = parse_xml(content, "The file"), parse_xml(write_definition(pasted), "The clipboard")
    for _, path in _PARTS[definition.kind].values():
        if nodes := additions.all(path):
            root.put(path, [*root.all(path), *nodes])
    return rewrite(content, root)


def _as_definition(clipboard: Node, kind: str) -> Definition:
    root = Node(kind)
    for path, in_file in _PARTS[kind].values():
        root.put(in_file, clipboard.all(path))
    return parse_definition(to_xml(root))


def _fit(pasted: Definition, definition: Definition) -> None:
    """Leaves it with no name that the file has, and none of a step that stayed behind."""
    links = (*pasted.hops, *error_handling_in(pasted))
    named = [end for link in links for end in (link.source, link.target)]
    named += [mention.name for step in pasted.steps for mention in mentions_of(pasted, step)]
    for name in dict.fromkeys(named):
        if name and not find_step(pasted, name):
            steps.forget(pasted, name)
    for hop in pasted.hops:
        refuse_loop(pasted, hop)
    for at, step in enumerate(pasted.steps):
        steps.refuse_second_start(definition, step)
        others = [*definition.steps, *pasted.steps[:at], *pasted.steps[at + 1 :]]
        steps.rename(pasted, step.name, steps.free_name(step.name, [each.name for each in others]))
        steps.drop_stray_links(definition, step.name)
