"""Keeps only the elements and attributes of a safelist."""

import html
import re
from collections.abc import Iterator
from enum import Enum
from itertools import groupby

from engine.formats.html.elements import SPACES, Element
from engine.formats.html.indentation import indented


class Safelist(Enum):
    NONE = "none"
    SIMPLE_TEXT = "simpleText"
    BASIC = "basic"
    BASIC_WITH_IMAGES = "basicWithImages"
    RELAXED = "relaxed"


def _elements(plain: str, **with_attributes: str) -> dict[str, list[str]]:
    return {name: [] for name in plain.split()} | {name: text.split() for name, text in with_attributes.items()}


_SIMPLE = _elements("b em i strong u")
_BASIC = _SIMPLE | _elements(
    "br cite code dd dl dt li ol p pre small span strike sub sup ul", a="href", blockquote="cite", q="cite"
)
_WITH_IMAGES = _BASIC | _elements("", img="align alt height src title width")
_RELAXED = _WITH_IMAGES | _elements(
    "caption div h1 h2 h3 h4 h5 h6 tbody tfoot thead tr",
    a="href title",
    col="span width",
    colgroup="span width",
    ol="start type",
    table="summary width",
    td="abbr axis colspan rowspan width",
    th="abbr axis colspan rowspan scope width",
    ul="type",
)
_ALLOWED = dict(zip(Safelist, ({}, _SIMPLE, _BASIC, _WITH_IMAGES, _RELAXED), strict=True))
_SCHEMES = {"href": "ftp|https?|mailto", "src": "https?", "cite": "https?"}
_WITHOUT_END_TAG = ("br", "col", "img")


def cleaned(body: Element, safelist: Safelist) -> str:
    # Hop lays the page out before it is cleaned too, which leaves a space where a block was.
    safe = Element("body", children=list(_safe_children(indented(body), safelist)))
    return "".join(map(_markup, indented(safe).children)).strip(SPACES)


def _safe_children(parent: Element, safelist: Safelist) -> Iterator[Element | str]:
    """An element that is not allowed gives way to its content."""
    for is_text, run in groupby(parent.children, lambda child: isinstance(child, str)):
        children = list(run)
        if is_text and (text := "".join(map(str, children))):
            yield text
        for child in children:
            if isinstance(child, Element) and child.name in _ALLOWED[safelist]:
                yield Element(child.name, _safe_attributes(child, safelist), list(_safe_children(child, safelist)))
            elif isinstance(child, Element):
                yield from _safe_children(child, safelist)


def _safe_attributes(element: Element, safelist: Safelist) -> dict[str, str]:
    safe = {}
    for name, value in element.attributes.items():
        if name not in _ALLOWED[safelist][element.name]:
            continue
        if name not in _SCHEMES:
            safe[name] = value
        elif url := re.fullmatch(f"({_SCHEMES[name]})(:.*)", value.strip(SPACES), re.IGNORECASE | re.DOTALL):
            safe[name] = url[1].lower() + url[2]
    return safe | {"rel": "nofollow"} if element.name == "a" and safelist is not Safelist.RELAXED else safe


def _markup(child: Element | str) -> str:
    if isinstance(child, str):
        return _escaped(child)
    attributes = "".join(f' {name}="{_attribute_text(value)}"' for name, value in child.attributes.items())
    rest = "" if child.name in _WITHOUT_END_TAG else f"{''.join(map(_markup, child.children))}</{child.name}>"
    return f"<{child.name}{attributes}>{rest}"


def _attribute_text(value: str) -> str:
    return _escaped(value).replace('"', "&quot;")


def _escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("\xa0", "&nbsp;")
