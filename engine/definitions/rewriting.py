"""Makes an XML file say what a changed tree says, and leaves every other byte as it is.

lxml cannot do this: it forgets line ends, CDATA, character references and how an empty tag was spelt.
"""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

from lxml import etree

from engine.definitions.node import Node, parse_xml
from engine.definitions.pairing import Parts, pair_up
from engine.errors import DefinitionError

_REMARK = r"<!--.*?-->|<\?.*?\?>"
_CDATA = r"<!\[CDATA\[.*?]]>"
# Enough for a file that the parser has taken, which is well-formed and has no DOCTYPE.
_MARKUP = re.compile(rf"""{_REMARK}|{_CDATA}|(?P<tag><(?:[^>"']+|"[^"]*"|'[^']*')+>)""", re.DOTALL)
_PIECES = re.compile(f"{_REMARK}|{_CDATA}|[^<]+", re.DOTALL)
_REST_OF_LINE = re.compile(rf"(?>{_REMARK}|[ \t])*+(?=[\r\n])", re.DOTALL)
_INDENT = re.compile(r"[\r\n]([ \t]*)\Z")
_LINE_END = re.compile(r"\r\n?|\n")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def rewrite(content: bytes, root: Node) -> bytes:
    before = parse_xml(content, "The file")
    if root == before:
        return content
    try:
        encoding = encoding_of(content)
        text = content.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise DefinitionError(f"The file cannot be written in its own encoding: {error}") from None
    return _File(text, encoding).rewritten(before, root).encode(encoding, "xmlcharrefreplace")


def encoding_of(content: bytes) -> str:
    """With its byte order, which a file's declaration does not tell."""
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        if content.startswith(("\ufeff".encode(encoding), "<".encode(encoding))):
            return encoding
    if content.startswith(codecs.BOM_UTF8):
        return "utf-8"
    return str(etree.fromstring(content).getroottree().docinfo.encoding)


@dataclass(slots=True)
class _Place:
    """Where an element is in the text."""

    start: int
    inner_start: int
    inner_end: int
    end: int
    children: list["_Place"] = field(default_factory=list)


def _place_of_root(text: str) -> _Place:
    opened = [_Place(0, 0, 0, 0)]
    for found in _MARKUP.finditer(text):
        if not (tag := found["tag"]):
            continue
        if tag.startswith("</"):
            place = opened.pop()
            place.inner_end, place.end = found.span()
        else:
            place = _Place(found.start(), found.end(), found.end(), found.end())
            opened[-1].children.append(place)
            if not tag.endswith("/>"):
                opened.append(place)
    return opened[0].children[0]


class _File:
    def __init__(self, text: str, encoding: str) -> None:
        self._text, self._encoding = text, encoding
        self._root = _place_of_root(text)
        line_end = _LINE_END.search(text, self._root.start) or _LINE_END.search(text)
        self._line_end = line_end[0] if line_end else "\n"
        indent = _INDENT.search(self._gaps(self._root)[0])
        self._step = indent[1] if indent and self._root.children else "  "

    def rewritten(self, old: Node, new: Node) -> str:
        root = self._root
        return self._text[: root.start] + self._element(root, old, new, "") + self._text[root.end :]

    def _element(self, place: _Place, old: Node, new: Node, indent: str) -> str:
        if old == new:
            return self._text[place.start : place.end]
        opening, closing = self._text[place.start : place.inner_start], self._text[place.inner_end : place.end]
        if new.children or (old.children and not new.text):
            inner = self._children(place, old, new, indent)
        else:
            inner = self._changed_text("" if old.children else self._gaps(place)[0], _checked(new))
        if not inner:
            return f"{opening[:-1]}/>"
        return opening + inner + closing if closing else f"{opening[:-2].rstrip()}>{inner}</{old.name}>"

    def _gaps(self, place: _Place) -> list[str]:
        """What stands before each child, and after the last."""
        starts = [place.inner_start, *(child.end for child in place.children)]
        ends = [*(child.start for child in place.children), place.inner_end]
        return [self._text[start:end] for start, end in zip(starts, ends, strict=True)]

    def _children(self, place: _Place, old: Node, new: Node, indent: str) -> str:
        # A child owns the lines above it and the rest of its own line, so its comments move with it.
        rests, leads = zip(*map(_at_line_end, self._gaps(place)), strict=True)
        indents = {at: found[1] for at, lead in enumerate(leads[:-1]) if (found := _INDENT.search(lead))}
        usual = next(iter(indents.values()), indent + self._step)
        pairs = dict(_paired_children(old, new))
        kept = set(pairs.values())

        def comments_from(at: int) -> Iterator[str]:
            """Of the children that are gone."""
            while at < len(old.children) and at not in kept:
                yield (leads[at] + rests[at + 1].lstrip()).rstrip()
                at += 1

        parts = [rests[0], *comments_from(0)]
        for at, child in enumerate(new.children):
            if (was := pairs.get(at)) is None:
                parts += self._new_lines(child, usual)
            else:
                element = self._element(place.children[was], old.children[was], child, indents.get(was, usual))
                parts += (leads[was], element, rests[was + 1], *comments_from(was + 1))
        has_own_line = old.children or _INDENT.search(leads[-1])
        return "".join(parts) + leads[-1] + ("" if has_own_line else self._line_end + indent)

    def _new_lines(self, node: Node, indent: str) -> Iterator[str]:
        start = self._line_end + indent
        if node.children:
            yield f"{start}<{node.name}>"
            for child in node.children:
                yield from self._new_lines(child, indent + self._step)
            yield f"{start}</{node.name}>"
        elif node.text:
            yield f"{start}<{node.name}>{self._escaped(_checked(node))}</{node.name}>"
        else:
            yield f"{start}<{node.name}/>"

    def _changed_text(self, spelt: str, text: str) -> str:
        """Comments and CDATA sections cut a text into pieces. Those before and after the change stay."""
        pieces, head, tail = _PIECES.findall(spelt), "", ""
        while len(pieces) > 1 and text.startswith(meaning := _meaning(pieces[0])):
            head, text = head + pieces.pop(0), text.removeprefix(meaning)
        while len(pieces) > 1 and text.endswith(meaning := _meaning(pieces[-1])):
            tail, text = pieces.pop() + tail, text.removesuffix(meaning)
        remarks = "".join(piece for piece in pieces if piece.startswith(("<!--", "<?")))
        if any(piece.startswith("<![") for piece in pieces) and self._fits_cdata(text):
            body = "<![CDATA[" + text.replace("\n", self._line_end) + "]]>"
        else:
            plain = (piece for piece in pieces if not piece.startswith("<"))
            lines = {_meaning(line): line for piece in plain for line in _lines(piece)}
            body = "".join(lines.get(line) or self._escaped(line) for line in _lines(text))
        return head + body + remarks + tail

    def _escaped(self, text: str) -> str:
        return escape(text, {"\r": "&#xd;"}).replace("\n", self._line_end)

    def _fits_cdata(self, text: str) -> bool:
        is_encodable = text.encode(self._encoding, "ignore").decode(self._encoding) == text
        return is_encodable and "]]>" not in text and "\r" not in text


def _paired_children(old: Node, new: Node) -> Iterator[tuple[int, int]]:
    by_name: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, parent in enumerate((old, new)):
        for at, child in enumerate(parent.children):
            by_name[child.name][side].append(at)
    for olds, news in by_name.values():
        pairs = pair_up([_parts(old.children[at]) for at in olds], [_parts(new.children[at]) for at in news])
        yield from ((news[at], olds[was]) for at, was in pairs.items())


def _parts(node: Node) -> Parts:
    return tuple((child.name, _parts(child)) for child in node.children) or (node.text,)


def _at_line_end(gap: str) -> tuple[str, str]:
    rest = _REST_OF_LINE.match(gap)
    return (rest[0], gap[rest.end() :]) if rest else ("", gap)


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _meaning(spelt: str) -> str:
    return etree.fromstring(f"<a>{spelt}</a>").text or ""


def _checked(node: Node) -> str:
    if found := _NOT_IN_XML.search(node.text):
        raise DefinitionError(f"<{node.name}> holds the character U+{ord(found[0]):04X}, which XML does not allow")
    return node.text
