"""XML text as Java's two kinds of writer make it: Woodstox for files, and Saxon for fields."""

import re
from collections.abc import Iterable, Iterator, Mapping

import polars as pl
from lxml import etree

from engine.errors import HopError, RowError
from engine.formats.xml.parsing import Element
from engine.values.encodings import codec
from engine.values.rowwise import map_texts, patch

_NAME = re.compile(r"[^\W\d][\w.:\u00b7-]*")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_SAXON_SPELLINGS = {**_ENTITIES, '"': "&#34;", "\t": "&#x9;", "\n": "&#xA;", "\r": "&#xD;"}
_SUSPECT = re.compile(r'[<>&"]|[^ -~]')
_ILLEGAL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Woodstox has writers of their own for these.
_NARROW_CODECS = ("iso8859-1", "ascii")
_XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"


class Escaper:
    def __init__(self, escaped: str, reference: str, encoding: str, spellings: Mapping[str, str] = _ENTITIES) -> None:
        """`escaped` is a pattern. A character that the encoding lacks is escaped too."""
        self._reference, self._spellings, self._codec = reference, spellings, codec(encoding or "UTF-8")
        self._escaped = re.compile(escaped)

    def text(self, text: str) -> str:
        if not _SUSPECT.search(text):
            return text
        if illegal := _ILLEGAL.search(text):
            raise RowError(f"XML cannot hold the character U+{ord(illegal[0]):04X}, in the text {text[:100]!r}")
        text = self._pattern_for(text).sub(lambda found: "".join(map(self._spelled, found[0])), text)
        if self._codec.startswith("utf"):
            return text
        return "".join(each if each.encode(self._codec, "ignore") else self._spelled(each) for each in text)

    def _pattern_for(self, text: str) -> re.Pattern[str]:
        return self._escaped

    def _spelled(self, character: str) -> str:
        return self._spellings.get(character) or self._reference.format(ord(character))

    def column(self, texts: pl.Series) -> pl.Series:
        """Raises BadRows."""
        rows = texts.str.contains(_SUSPECT.pattern).arg_true()
        return patch(texts, rows, lambda: map_texts(self.text, texts.gather(rows)))


class _WoodstoxContent(Escaper):
    """It escapes ">" only where it cannot see that no "]]" came before."""

    _FORGETFUL = re.compile(r"[<&\r\x7f-\x9f]>*|(?<![^\]])>+")

    def __init__(self, encoding: str) -> None:
        super().__init__(r"[<&\r\x7f-\x9f]|(?<![^\]])>", "&#x{:x};", encoding)

    def _pattern_for(self, text: str) -> re.Pattern[str]:
        # A text of 12 characters or more takes another way through it, which sees no further back than the last escape.
        return self._FORGETFUL if len(text) >= 12 and self._codec not in _NARROW_CODECS else self._escaped


class Woodstox:
    def __init__(self, encoding: str) -> None:
        self.declaration = f"<?xml version='1.0' encoding='{encoding or 'UTF-8'}'?>"
        is_narrow = codec(encoding or "UTF-8") in _NARROW_CODECS
        self.content = _WoodstoxContent(encoding)
        self.attribute = Escaper(r'[<&"\t\n\r\x7f-\x9f]' if is_narrow else r'[<&"\t\n\r]', "&#x{:x};", encoding)

    def element(self, name: str, attributes: Iterable[tuple[str, str]], content: str | None) -> str:
        """`content` is XML already."""
        start = self.start(name, attributes)
        return f"{start[:-1]}/>" if content is None else f"{start}{content}</{name}>"

    def start(self, name: str, attributes: Iterable[tuple[str, str]]) -> str:
        return f"<{name}" + "".join(f' {key}="{self.attribute.text(value)}"' for key, value in attributes) + ">"


class SaxonSerializer:
    def __init__(self, encoding: str, *, with_declaration: bool) -> None:
        declaration = f'<?xml version="1.0" encoding="{encoding or "UTF-8"}"?>'
        self.declaration = declaration if with_declaration else ""
        self.content = Escaper(r"[<>&\r\x7f-\x9f]", "&#{};", encoding, _SAXON_SPELLINGS)
        self.attribute = Escaper(r'[<>&"\t\n\r\x7f-\x9f]', "&#{};", encoding, _SAXON_SPELLINGS)

    def document(self, root: Element) -> str:
        nodes = [*reversed(list(root.itersiblings(preceding=True))), root, *root.itersiblings()]
        return self.declaration + "".join(part for node in nodes for part in self._parts(node, {}))

    def _parts(self, node: Element, inherited: dict[str | None, str]) -> Iterator[str]:
        if not isinstance(node.tag, str):
            yield etree.tostring(node, encoding="unicode", with_tail=False)
            return
        name, namespaces = written_name(node), node.nsmap
        yield f"<{name}"
        for key, value in sorted(written_attributes(node, inherited), key=lambda each: attribute_order(each[0])):
            yield f' {key}="{self.attribute.text(value)}"'
        if not (node.text or len(node)):
            yield "/>"
            return
        yield ">" + self.content.text(node.text or "")
        for child in node:
            yield from self._parts(child, namespaces)
            yield self.content.text(child.tail or "")
        yield f"</{name}>"


def attribute_order(name: str) -> tuple[bool, str]:
    """Java's DOM keeps attributes sorted, and namespaces are written first."""
    return not name.startswith("xmlns"), name


def written_name(element: Element) -> str:
    local = element.tag.rpartition("}")[2]
    return f"{element.prefix}:{local}" if element.prefix else local


def written_attributes(element: Element, inherited: dict[str | None, str]) -> Iterator[tuple[str, str]]:
    """With the namespaces that the element declares."""
    prefixes = {_XML_NAMESPACE: "xml"}
    for prefix, uri in element.nsmap.items():
        if prefix:
            prefixes[uri] = prefix
        if inherited.get(prefix) != uri:
            yield f"xmlns:{prefix}" if prefix else "xmlns", uri
    for key, value in element.items():
        uri, _, local = str(key).removeprefix("{").rpartition("}")
        yield f"{prefixes[uri]}:{local}" if uri else local, str(value)


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise HopError(f"'{name}' cannot be the name of an XML element or attribute")
    return name


def joined(parts: Iterable[pl.Series], count: int) -> pl.Series:
    """Row by row, where null adds nothing."""
    return pl.select(pl.concat_str([pl.repeat("", count, eager=True), *parts], ignore_nulls=True)).to_series()


def elements(name: str, attributes: pl.Series, content: pl.Series) -> pl.Series:
    """Each is closed in its start tag if its content is null."""
    return f"<{name}" + attributes + (">" + content + f"</{name}>").fill_null("/>")
