"""Finds the tags of a transform or action that are set, and that are neither read nor known to be harmless."""

from collections.abc import Iterator
from functools import cache

from engine.definitions.harmless_tags import EVERY_TYPE, HARMLESS
from engine.definitions.node import Node

# What Hop saves for an option that was left alone.
_NOT_SET = ("", "n", "false", "0", "-1", "none")


def unknown_tags(plugin_id: str, source: Node) -> list[str]:
    """Their paths. The options must have been read from the source by now."""
    return list(dict.fromkeys(_unread(source, "", _harmless_in(plugin_id.lower()))))


def _unread(parent: Node, above: str, harmless: frozenset[str]) -> Iterator[str]:
    for node in parent.children:
        if node.children or not (node.asked_for or node.text.strip().lower() in _NOT_SET):
            path = above + node.name
            if path.lower() not in harmless:
                yield from _unread(node, f"{path}/", harmless) if node.children else [path]


@cache
def _harmless_in(plugin_id: str) -> frozenset[str]:
    return frozenset(
        path
        for by_type in HARMLESS.values()
        for each, paths in by_type.items()
        if each.lower() in (plugin_id, EVERY_TYPE)
        for path in paths.lower().split()
    )
