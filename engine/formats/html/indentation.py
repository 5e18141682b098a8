"""Gives blocks lines of their own, and folds all other white space. Hop's cleaned HTML comes laid out this way."""

import re
from dataclasses import replace

from engine.formats.html.elements import COMMENT, KEEPING_SPACES, SPACES, Element

Child = Element | str

_BLOCKS = re.compile(
    "address|applet|article|aside|blockquote|body|br|caption|center|col|colgroup|d[dlt]|details|dialog|di[rv]|fieldset"
    "|figcaption|figure|footer|form|frame|frameset|h[1-6r]|header|hgroup|li|link|listing|main|marquee|menu|meta|nav"
    "|noframes|noscript|[ou]l|p|plaintext|pre|script|search|section|style|table|tbody|t[dhr]|template|tfoot|thead|title"
)
# Blocks whose first text stays on the line of their tag.
_ONE_LINERS = re.compile("address|h[1-6]|li|p|t[dh]")
# A block that starts with so many pieces of text counts as holding only text.
_CHILDREN_LOOKED_AT = 5
_DEEPEST_INDENT = 30


def indented(parent: Element, depth: int = 0) -> Element:
    """With the line breaks as text among its children."""
    if parent.name in KEEPING_SPACES:
        return parent
    starts = _line_starts(parent)
    children: list[Child] = []
    for position, child in enumerate(parent.children):
        if starts[position] and (isinstance(child, Element) or _is_block(parent)):
            children.append(_line_break(depth))
        children.append(indented(child, depth + 1) if isinstance(child, Element) else _folded(parent, position, starts))
    first = next((position for position, child in enumerate(parent.children) if not _is_blank(child)), None)
    if first is not None and starts[first]:
        children.append(_line_break(depth - 1))
    return replace(parent, children=children)


def _is_block(child: Child | None) -> bool:
    return isinstance(child, Element) and bool(_BLOCKS.fullmatch(child.name))


def _line_starts(parent: Element) -> list[bool]:
    is_spread = _is_block(parent) and not _ONE_LINERS.fullmatch(parent.name)
    is_spread = is_spread and any(isinstance(child, Element) for child in parent.children[:_CHILDREN_LOOKED_AT])
    starts, previous = [], None
    for child in parent.children:
        opens = previous is None or _is_comment(previous)
        starts.append(not _is_blank(child) and (_is_block(child) or _is_block(previous) or (is_spread and opens)))
        previous = previous if _is_blank(child) else child
    return starts


def _folded(parent: Element, position: int, starts: list[bool]) -> str:
    siblings = parent.children
    text = re.sub(f"[{SPACES}]+", " ", str(siblings[position]))
    if not _is_block(parent):
        return text
    before = siblings[position - 1] if position else None
    if before is None or _is_block(before) or (_is_comment(before) and starts[position - 1]):
        text = text.lstrip(" ")
    after = siblings[position + 1 : position + 2]
    if not after or (isinstance(after[0], Element) and starts[position + 1]):
        return text.rstrip(" ")
    following = next((siblings[n] for n in range(position + 1, len(siblings)) if not _is_blank(siblings[n])), None)
    return text.rstrip(" ") if isinstance(following, str) and following[0] in SPACES else text


def _is_comment(child: Child | None) -> bool:
    return isinstance(child, Element) and child.name == COMMENT


def _is_blank(child: Child) -> bool:
    return isinstance(child, str) and not child.strip(SPACES)


def _line_break(depth: int) -> str:
    return "\n" + " " * min(depth, _DEEPEST_INDENT)
