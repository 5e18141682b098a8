"""Writes injected values into the tags of a transform, from which its options are then read as usual.

injection_keys.jsonl has the tags that each of Hop's injection keys stands for, and newer_injection_keys.jsonl
those that Hop 2.20 adds. In a path, `*` marks the tag that is repeated for each injected row, and `<xml>` a value
that is XML itself.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

from engine.definitions.node import Node, parse_xml
from engine.errors import UnsupportedError
from engine.values.java_regex import compile_pattern, split


@dataclass(frozen=True)
class Injected:
    """A null leaves the template's own value."""

    values: Sequence[str | None]
    is_constant: bool = False

    def at(self, row: int) -> str | None:
        if self.is_constant:
            return self.values[0]
        return self.values[row] if row < len(self.values) else None


def inject(transform: Node, injections: Mapping[str, Injected]) -> list[str]:
    """Returns the keys that the transform's type does not have."""
    plugin_id = transform.get("type")
    known = _types().get(plugin_id.lower())
    if known is None:
        raise UnsupportedError(f"Nothing can be injected into transform '{transform.get('name')}' of type {plugin_id}")
    lists: dict[str, dict[str, Injected]] = {}
    for key, given in injections.items():
        codes = known["spellings"].get(key, {})
        injected = Injected([text and codes.get(text.lower(), text) for text in given.values], given.is_constant)
        paths = known["keys"].get(key, ())
        if listed := next((path for path in paths if "*" in path), None):
            items, _, path = listed.partition("*")
            lists.setdefault(items, {})[path.lstrip("/")] = injected
        else:
            for path in paths:
                _set(transform, path, injected.at(0))
    for items, columns in lists.items():
        _fill(transform, items, columns)
    if plugin_id.lower() == "datagrid":
        _split_grid_lines(transform)
    return [key for key in injections if key not in known["keys"]]


@cache
def _types() -> dict[str, Any]:
    types: dict[str, Any] = defaultdict(lambda: {"keys": {}, "spellings": {}})
    for name in ("injection_keys.jsonl", "newer_injection_keys.jsonl"):
        for entry in map(json.loads, resources.files(__package__).joinpath(name).read_bytes().splitlines()):
            for part, known in types[entry["id"].lower()].items():
                known.update(entry.get(part, {}))
    return types


def _fill(transform: Node, path: str, columns: Mapping[str, Injected]) -> None:
    """The list gets one item for each row. The template's own items keep the tags that are not injected."""
    above, _, tag = path.rpartition("/")
    parent = transform.reach(above or ".")
    count = max(len(column.values) for column in columns.values())
    items = parent.all(tag)[:count]
    items += [Node(tag) for _ in range(count - len(items))]
    parent.children = [*(child for child in parent.children if child.name.lower() != tag.lower()), *items]
    for row, item in enumerate(items):
        for inner, column in columns.items():
            _set(item, inner, column.at(row))


def _set(node: Node, path: str, text: str | None) -> None:
    if text is None:
        return
    if path.endswith("/<xml>"):
        node.reach(path.removesuffix("/<xml>")).children = [parse_xml(text.encode(), "The injected condition")]
    else:
        node.set(path or ".", text)


def _split_grid_lines(grid: Node) -> None:
    """A Data grid is given each line as one text, with the regular expression that separates its items."""
    for line in grid.all("data/line"):
        if line.first("injectionDatalines"):
            items = split(compile_pattern(line.get("splitter") or ","), line.get("injectionDatalines"))
            line.children = [Node("item", item) for item in items]
