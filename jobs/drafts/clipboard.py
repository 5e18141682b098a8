"""Copying and pasting, with no password on the page: one travels sealed, and opens only for the user who copied it."""

import re
from collections.abc import Collection
from functools import partial
from xml.sax.saxutils import escape

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.contrib.auth.models import User

from engine.definitions.node import Node, parse_xml, to_xml
from engine.definitions.parsing import parse_definition
from engine.editing.clipboard import copied, holds_steps
from engine.masking import hidden_parts, with_hidden_parts
from jobs.drafts.hiding import hidden_tree
from jobs.errors import Refused
from jobs.models.encrypted import cipher

_SEALED = re.compile(r"\[sealed:([\w=-]++)\]")


def copy_text(content: bytes, steps: Collection[str], notes: Collection[int], by: User) -> str:
    root = parse_xml(content, "The file")
    _seal(root, hidden_tree(content), by)
    return to_xml(copied(parse_definition(content), root, steps, notes)).decode()


def unsealed(text: str, by: User) -> str:
    return _SEALED.sub(partial(_opened, by=by), text) if holds_steps(text) else text


def _seal(node: Node, hidden: Node, by: User) -> None:
    def sealed(secret: str) -> str:
        return f"[sealed:{cipher(settings.SECRET_KEY).encrypt(f'{by.pk} {secret}'.encode()).decode()}]"

    if node.text != hidden.text:
        node.text = with_hidden_parts(hidden.text, map(sealed, hidden_parts(node.text, hidden.text)))
    for child, hidden_child in zip(node.children, hidden.children, strict=True):
        _seal(child, hidden_child, by)


def _opened(sealed: re.Match[str], by: User) -> str:
    try:
        user, _, secret = cipher(settings.SECRET_KEY).decrypt(sealed[1]).decode().partition(" ")
    except (InvalidToken, ValueError):
        user = secret = ""
    if user != str(by.pk):
        raise Refused("These steps hold a password that was copied by another user, or elsewhere. Copy them again here")
    return escape(secret, {"\r": "&#13;"})
