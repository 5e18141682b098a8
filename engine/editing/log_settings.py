"""A step's custom logging, which Hop keeps among the file's attributes under the step's name."""

from collections.abc import Mapping

from engine.definitions.document import Document
from engine.definitions.node import Node

_GROUP = "debug_plugin"
_BETWEEN = " : "

LEVEL_KEYS = {"pipeline": "log_level", "workflow": "action_log_level"}


def log_settings_of(definition: Document, step: str) -> dict[str, str]:
    return {_split(entry)[1]: entry.get("value") for entry in _entries(definition, step)}


def set_log_settings(definition: Document, step: str, settings: Mapping[str, str]) -> None:
    """Those that are not named stay."""
    entries = {_split(entry)[1]: entry for entry in _entries(definition, step)}
    if not (group := _group(definition)):
        definition.attributes.put("group", [*definition.attributes.all("group"), group := Node("group")])
        group.set("name", _GROUP)
    for key, value in settings.items():
        if not (entry := entries.get(key)):
            group.children.append(entry := Node("attribute"))
            entry.set("key", step + _BETWEEN + key)
        entry.set("value", value)


def clear_log_settings(definition: Document, step: str) -> None:
    if group := _group(definition):
        group.children = [entry for entry in group.children if not _is_of(entry, step)]


def move_log_settings(definition: Document, old: str, new: str) -> None:
    clear_log_settings(definition, new)
    for entry in _entries(definition, old):
        entry.set("key", new + _BETWEEN + _split(entry)[1])


def _group(definition: Document) -> Node | None:
    return next((node for node in definition.attributes.all("group") if node.get("name") == _GROUP), None)


def _entries(definition: Document, step: str) -> list[Node]:
    group = _group(definition)
    return [entry for entry in group.children if _is_of(entry, step)] if group else []


def _is_of(entry: Node, step: str) -> bool:
    return bool(entry.children) and _split(entry)[0] == step


def _split(entry: Node) -> tuple[str, str]:
    step, _, key = entry.get("key").rpartition(_BETWEEN)
    return step, key
