"""An HTML fragment as a tree in which each piece of text is a child of its own."""

import re
from dataclasses import dataclass, field

from lxml import etree

COMMENT = "#comment"
SPACES = " \t\n\f\r"
# Their content is no text.
DATA_ELEMENTS = ("script", "style", "iframe", "noembed", "noframes", "xmp")
KEEPING_SPACES = ("pre", "textarea", "title", "plaintext")
# jsoup ends these at the next tag, where other parsers take all the rest of the page for their text.
_UNCLOSED = re.compile(r"(<(title|textarea)\b[^<>]*>[^<]*+)(?!.*?</\2)", re.IGNORECASE | re.DOTALL)


@dataclass
class Element:
    name: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element | str"] = field(default_factory=list)


def parse(html: str, *, comments: bool) -> etree._Element:
    # Hop reads a fragment of a body, in which these end nothing.
    fragment = re.sub(r"</(?:body|html)\s*>", "", html, flags=re.IGNORECASE)
    # jsoup keeps a carriage return, which other parsers drop.
    fragment = re.sub(r"(<[^<>]*>)|\r", lambda found: found[1] or "&#13;", fragment)
    fragment = _UNCLOSED.sub(r"\1</\2>", fragment)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=not comments, remove_pis=True, huge_tree=True)
    return etree.fromstring(f"<body>{fragment}".encode(), parser)


def parse_body(html: str) -> Element:
    return _element(parse(html, comments=True)[0])


def _element(node: etree._Element) -> Element:
    if not isinstance(node.tag, str):
        return Element(COMMENT)
    text = "" if node.tag in DATA_ELEMENTS else node.text or ""
    children: list[Element | str] = [text.removeprefix("\n") if node.tag == "pre" else text]
    for child in node:
        children += [_element(child), child.tail or ""]
    children = list(filter(None, children))
    attributes = {str(name): str(value) for name, value in node.items()}
    return Element(node.tag, attributes, _with_table_bodies(children) if node.tag == "table" else children)


def _with_table_bodies(children: list[Element | str]) -> list[Element | str]:
    """HTML puts rows into a tbody even if the page has none."""
    grouped: list[Element | str] = []
    body = None
    for child in children:
        if isinstance(child, Element) and child.name != COMMENT and (child.name == "tr") != bool(body):
            body = Element("tbody") if child.name == "tr" else None
            grouped += filter(None, [body])
        (body.children if body else grouped).append(child)
    return grouped
