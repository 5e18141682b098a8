"""Turns rows into the text of one XML document, following a tree of nodes."""

from collections.abc import Iterator, Mapping

from engine.definitions.options import options, tag
from engine.formats.xml.parsing import Element, parse_fragment, without_declaration
from engine.formats.xml.writing import Woodstox, checked_name, written_attributes, written_name
from engine.formats.xml.xml_tree import Kind, TreeNode

# One row's text for each node that has a field, by the node's id.
Texts = Mapping[int, str | None]

_JAVA_BLANKS = "".join(map(chr, range(33)))


@options
class TreeOptions:
    root: TreeNode = tag("tree", factory=TreeNode, label="XML tree")
    compact: bool = tag("compact_file", default=False)
    trim: bool = tag("trim_values", default=False, label="Trim leading/trailing whitespace")
    empty_elements: bool = tag("create_empty_element", default=False, label="Emit empty elements")
    null_attributes: bool = tag("create_attr_if_null", default=False, label="Emit attribute when value is null")
    unmapped_attributes: bool = tag(
        "create_attr_if_unmapped", default=False, label="Emit attribute when no field is mapped"
    )


class TreeWriter:
    def __init__(self, options: TreeOptions, xml: Woodstox) -> None:
        self._options, self._xml = options, xml
        self.line_end = "" if options.compact else "\n"
        *self._ancestors, self._loop = options.root.path_to_loop()
        for *_, node in options.root.paths():
            if node.kind is not Kind.FRAGMENT:
                checked_name(node.name)
        # For each ancestor that is open, the key of its group.
        self._open_keys: list[str | None] = []

    def row(self, texts: Texts) -> str:
        keys = [texts.get(id(node)) if node.group_by else None for node in self._ancestors]
        changes = (level for level, pair in enumerate(zip(keys, self._open_keys, strict=False)) if pair[0] != pair[1])
        kept = next(changes, len(self._open_keys))
        text = self.closed(kept) + "".join(self._opening(level, texts) for level in range(kept, len(keys)))
        self._open_keys = keys
        return text + self._subtree(self._loop, texts) + self.line_end

    def closed(self, kept: int = 0) -> str:
        """Ends the open elements, but for so many outer ones."""
        ended = self._ancestors[kept : len(self._open_keys)]
        del self._open_keys[kept:]
        return "".join(f"</{node.name}>{self.line_end}" for node in reversed(ended))

    def _opening(self, level: int, texts: Texts) -> str:
        node, onward = [*self._ancestors, self._loop][level : level + 2]
        own = self._text(node, {} if node.group_by else texts) or ""
        others = "".join(self._subtree(child, texts) for child in node.children if child is not onward)
        return self._xml.start(node.name, self._attributes(node, texts)) + own + others + self.line_end

    def _subtree(self, node: TreeNode, texts: Texts) -> str:
        if node.kind is Kind.ATTRIBUTE:
            return ""
        if node.kind is Kind.FRAGMENT:
            return self._fragment(texts.get(id(node)) or "", node.unwrap)
        own = self._text(node, texts)
        if not (node.children or own is not None or node.forced or self._options.empty_elements):
            return ""
        inside = "".join(self._subtree(child, texts) for child in node.children)
        content = None if own is None and not inside else (own or "") + inside
        return self._xml.element(node.name, self._attributes(node, texts), content)

    def _text(self, node: TreeNode, texts: Texts) -> str | None:
        text = texts.get(id(node))
        text = node.default or None if text is None else text
        return None if text is None else self._xml.content.text(self._trimmed(text))

    def _attributes(self, node: TreeNode, texts: Texts) -> Iterator[tuple[str, str]]:
        if node.namespace:
            yield "xmlns", node.namespace
        for each in node.of_kind(Kind.ATTRIBUTE):
            if (text := texts.get(id(each))) is not None:
                yield each.name, self._trimmed(text)
            elif each.forced or (self._options.null_attributes if each.field else self._options.unmapped_attributes):
                yield each.name, each.default

    def _trimmed(self, text: str) -> str:
        return text.strip(_JAVA_BLANKS) if self._options.trim else text

    def _fragment(self, text: str, unwrap: bool) -> str:
        """It may have several elements, and text between them. Blanks there are only layout."""
        whole = parse_fragment(f"<all>{without_declaration(text)}</all>")
        first = next(whole.iterchildren("*"), None)
        written = self._unless_blank(whole.text)
        for top in whole:
            if isinstance(top.tag, str):
                written += self._inside(top) if unwrap and top is first else self._copied(top, {})
            written += self._unless_blank(top.tail)
        return written

    def _unless_blank(self, text: str | None) -> str:
        return self._xml.content.text(text) if text and text.strip() else ""

    def _copied(self, element: Element, inherited: dict[str | None, str]) -> str:
        attributes = written_attributes(element, inherited)
        return self._xml.element(written_name(element), attributes, self._inside(element, element.nsmap) or None)

    def _inside(self, element: Element, inherited: dict[str | None, str] | None = None) -> str:
        text = self._xml.content.text(element.text or "")
        for child in element:
            copied = self._copied(child, inherited or {}) if isinstance(child.tag, str) else ""
            text += copied + self._xml.content.text(child.tail or "")
        return text
