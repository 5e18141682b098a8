"""A file's text without its passwords, for the page. Importing this loads the engine's types."""

import dataclasses
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from engine.analysis.settings import Setting, settings_of
from engine.definitions.document import Step
from engine.definitions.node import Node, parse_xml
from engine.definitions.parsing import parse_definition
from engine.definitions.rewriting import encoding_of, rewrite
from engine.masking import MASK, Mask, hidden_parts, names_a_credential, with_hidden_parts
from engine.runtime.refusals import role_in
from jobs.errors import Refused

_NO_SECRET = re.compile(r"\s*(\$\{[^{}]*\}|%%\w+%%|[YN]|Encrypted)?\s*")


def without_secrets(content: bytes) -> str:
    """It hides at least what a file's page hides. Raises HopError if the file cannot be read."""
    return rewrite(content, hidden_tree(content)).decode(encoding_of(content)).removeprefix("\ufeff")


def hidden_tree(content: bytes) -> Node:
    definition, root = parse_definition(content), parse_xml(content, "The file")
    secrets = {text for step in definition.steps for text in _hidden_texts(role_in(definition), step)}
    _hide(root, secrets, Mask())
    return root


def hidden_value(name: str, value: str) -> str:
    return MASK if names_a_credential(name) and not _NO_SECRET.fullmatch(value) else Mask().written(value)


def restored(typed: str, shown: str, stored: str, field: str) -> str:
    """What a user has made of a text that was shown with masks, with the secrets in their place again."""
    if shown == stored or MASK not in typed:
        return typed
    if typed.count(MASK) != shown.count(MASK):
        raise Refused(f"Keep each {MASK}, or type the hidden texts in place of them all", field=field)
    return with_hidden_parts(typed, hidden_parts(stored, shown))


def _hidden_texts(role: str, step: Step) -> set[str]:
    shown = set(_texts_in(settings_of(role, step, Mask())))
    if not any(MASK in text for text in shown):
        return set()
    return set(_texts_in(step.source if step.options is None else step.options)) - shown - {step.name, step.type}


def _texts_in(value: Any) -> Iterator[str]:
    match value:
        case str():
            yield value
        case Node(text=text, children=parts) | Setting(text=text, parts=parts):
            yield from _texts_in([text, *parts])
        case list() | tuple():
            for each in value:
                yield from _texts_in(each)
        case dict():
            yield from _texts_in(list(value.values()))
        case _:
            with suppress(TypeError):
                yield from _texts_in([getattr(value, each.name) for each in dataclasses.fields(value)])


def _hide(parent: Node, secrets: set[str], mask: Mask) -> None:
    is_named_as_one = names_a_credential(parent.get("name"))
    for node in parent.children:
        if node.children:
            _hide(node, secrets, mask)
        elif not _NO_SECRET.fullmatch(node.text):
            masked = mask.written(node.text)
            is_secret = names_a_credential(node.name) or (is_named_as_one and node.name.lower().endswith("value"))
            node.text = MASK if is_secret or (node.text in secrets and masked == node.text) else masked
