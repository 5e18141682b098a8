"""Puts typed options back into the tags that they are read from."""

import dataclasses
from collections.abc import Collection, Sequence
from enum import Enum
from typing import Any

from engine.definitions.node import Node
from engine.definitions.options import chosen_spelling, read_value, readings
from engine.definitions.pairing import Parts, pair_up
from engine.errors import DefinitionError

_UNREADABLE = object()


def write_options(declared: Any, node: Node, before: Any = None, preferred: Collection[str] = ()) -> None:
    """Writes those that differ from `before`. Without it, all are written, so no reader's default has a say.

    An option goes where it was read, and also to the one of its spellings that is `preferred`, in lower case. With
    neither, it gets its first.
    """
    cls: Any = type(declared)
    for option, (name, paths, parse, kind, item_kind) in zip(dataclasses.fields(cls), readings(cls), strict=True):
        value, earlier = getattr(declared, name), getattr(before, name, _UNREADABLE)
        if paths == ("",) or value == earlier or (kind is Node and paths == (".",)):
            continue
        spellings = {path: nodes for path in paths if (nodes := node.all(path))}
        found = chosen_spelling(list(spellings.values())) if spellings else []
        targets = [path for path in paths if spellings.get(path) is found or path.lower() in preferred] or paths[:1]
        for path in targets:
            below = preferred if path == "." else _below(path, preferred)
            writer = _Writer(item_kind or kind, parse, option.metadata.get("write"), below)
            if item_kind:
                writer.write_list(value, node, path)
            elif value is not None:
                writer.write(value, node.reach(path), earlier if spellings.get(path) is found else _UNREADABLE)
            elif path in spellings:
                node.put(path, [])
        if before is not None and not any(each.text or each.children for each in node.all(targets[0])[:1]):
            # Another spelling would now be read in its place.
            for other in spellings.keys() - {*targets, "."}:
                node.put(other, [])


def write_list(kind: type, values: Sequence[Any], parent: Node, path: str) -> None:
    """For a `write` that has to work out the path of a list."""
    _Writer(kind).write_list(values, parent, path)


def write_number(text: str, node: Node) -> None:
    """A `write` for text that Hop reads as a number, and so cannot open if it is empty."""
    node.text = text.strip() or "0"


def text_of(value: Any) -> str:
    if isinstance(value, Enum):
        return str(value.value)
    return ("Y" if value else "N") if isinstance(value, bool) else str(value)


@dataclasses.dataclass
class _Writer:
    """Of one option, or of each item if that is a list."""

    kind: Any
    parse: Any = None
    own_way: Any = None
    preferred: Collection[str] = ()

    def write(self, value: Any, node: Node, before: Any) -> None:
        if self.own_way:
            self.own_way(value, node)
        elif isinstance(value, Node):
            node.text, node.children = value.text, value.copy().children
        elif isinstance(value, str | int | float | Enum):
            node.text, node.children = text_of(value), []
        elif dataclasses.is_dataclass(value) and not self.parse:
            write_options(value, node, None if before is _UNREADABLE else before, self.preferred)
        else:
            raise DefinitionError(f"option <{node.name}> cannot be saved, as its tag() has no `write`")

    def write_list(self, values: Sequence[Any], parent: Node, path: str) -> None:
        """An item keeps its node, and so the tags that we do not read."""
        nodes = parent.all(path)
        earlier = list(map(self._read, nodes))
        pairs = pair_up(list(map(_parts, earlier)), list(map(_parts, values)))
        items = [nodes[pairs[at]] if at in pairs else Node(path.rpartition("/")[2]) for at in range(len(values))]
        for at, (value, item) in enumerate(zip(values, items, strict=True)):
            before = earlier[pairs[at]] if at in pairs else _UNREADABLE
            if value != before:
                self.write(value, item, before)
        parent.put(path, items)

    def _read(self, node: Node) -> Any:
        try:
            return self.parse(node) if self.parse else read_value(self.kind, node)
        except DefinitionError:
            return _UNREADABLE


def _below(path: str, paths: Collection[str]) -> list[str]:
    start = f"{path.lower()}/"
    return [each.removeprefix(start) for each in paths if each.startswith(start)]


def _parts(value: Any) -> Parts:
    if not dataclasses.is_dataclass(value):
        return (repr(value),)
    return tuple((option.name, repr(getattr(value, option.name))) for option in dataclasses.fields(value))
