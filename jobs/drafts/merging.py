"""Joins two people's changes of one file tag by tag, so that two new steps are no clash as they would be in git."""

from engine.definitions.node import Node, parse_xml
from engine.definitions.parsing import Definition, parse_definition
from engine.definitions.rewriting import rewrite
from engine.definitions.writing import write_definition
from engine.errors import HopError
from jobs.errors import Refused
from jobs.models import Draft

# The tags by which one of several like elements is known. Any other list is one value.
_KNOWN_BY = {
    "transform": ("name",),
    "action": ("name",),
    "parameter": ("name",),
    "hop": ("from", "to"),
    "error": ("source_transform",),
    "notepad": ("note",),
}
_LONGEST_LABEL = 60

Key = tuple[str, ...]


def merge(draft: Draft, ancestor: bytes, theirs: bytes) -> tuple[bytes, list[str]]:
    """Their file with the draft's changes, and the places where both have changed it. There, theirs holds."""
    mine = bytes(draft.content)
    if not theirs:
        return mine, []
    if not (draft.kind and ancestor):
        return theirs, [f"all of {draft}"]
    clashes: list[str] = []
    try:
        trees = [[parse_xml(each, draft.path)] for each in (ancestor, mine, theirs)]
        joined = parse_definition(rewrite(theirs, _merged(*trees, label="", clashes=clashes)[0]))
        earlier = _loose_hops(parse_definition(mine)) | _loose_hops(parse_definition(theirs))
        loose = _loose_hops(joined) - earlier
        joined.hops[:] = [hop for hop in joined.hops if (hop.source, hop.target) not in loose]  # type: ignore[misc]
        clashes += (f"an end of the hop '{source} to {target}' (which is removed)" for source, target in sorted(loose))
        return write_definition(joined), list(dict.fromkeys(clashes))
    except HopError as error:
        raise Refused(f"Their version cannot be taken in. {error}. Save yours under another name") from None


def _merged(base: list[Node], mine: list[Node], theirs: list[Node], *, label: str, clashes: list[str]) -> list[Node]:
    if mine == base:
        return theirs
    if theirs in (base, mine):
        return mine
    sides = (base, mine, theirs)
    if not all(len(side) == 1 and not side[0].text.strip() for side in sides):
        clashes.append(label or f"<{(mine or theirs)[0].name}>")
        return theirs
    old, my, their = (_parts_of(side[0]) for side in sides)
    children: list[Node] = []
    for key in their | my:
        own = label or (f"the {key[0]} '{' to '.join(key[1:])[:_LONGEST_LABEL]}'" if key[1:] else "")
        nodes = _merged(old.get(key, []), my.get(key, []), their.get(key, []), label=own, clashes=clashes)
        like = (place for place, child in enumerate(children, 1) if child.name.lower() == key[0])
        place = len(children) if key in their else max(like, default=len(children))
        children[place:place] = nodes
    return [Node(theirs[0].name, "", children)]


def _parts_of(node: Node) -> dict[Key, list[Node]]:
    parts: dict[Key, list[Node]] = {}
    for child in node.children:
        tag = child.name.lower()
        parts.setdefault((tag, *map(child.get, _KNOWN_BY.get(tag, ()))), []).append(child)
    return parts


def _loose_hops(definition: Definition) -> set[tuple[str, str]]:
    names = {step.name.lower() for step in definition.steps}
    ends = ((hop.source, hop.target) for hop in definition.hops)
    return {(source, target) for source, target in ends if not {source.lower(), target.lower()} <= names}
