"""The content types and relationships that tie the parts of an xlsx file together."""

import posixpath
import uuid
from copy import deepcopy
from itertools import count

from lxml import etree

from engine.formats.spreadsheets.package import Element, Package, parse_part

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
RELATION_ID = f"{{{RELATIONS}}}id"
SPREADSHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"

_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPES = "[Content_Types].xml"
_EMPTY = {
    _TYPES: f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension="xml" ContentType="application/xml"/>'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/></Types>'
}


def add(parent: Element, tag: str, attributes: dict[str, str] | None = None, /, **more: object) -> Element:
    """A new last child, in the parent's namespace."""
    named = {name: str(value) for name, value in more.items()}
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), {**(attributes or {}), **named})


def child_in_order(parent: Element, tag: str, order: list[str]) -> Element:
    """The child with this tag. A new one goes where the schema's order of tags wants it."""
    child = parent.find(f"{{*}}{tag}")
    if child is None:
        earlier = [each for name in order[: order.index(tag)] for each in parent.iterchildren(f"{{*}}{name}")]
        child = add(parent, tag)
        parent.insert(max(map(parent.index, earlier), default=-1) + 1, child)
    return child


class XlsxPackage(Package):
    """The source of a relationship is a part's name, or "" for the package itself."""

    def __init__(self, content: bytes | None) -> None:
        super().__init__(content or _EMPTY)

    def related(self, source: str, kind: str) -> dict[str, str]:
        """The parts of a kind, such as `worksheet`, by the id of the relationship."""
        return {
            each.get("Id", ""): self._target(source, each)
            for each in self._relationships(source)
            if each.get("Type", "").endswith(f"/{kind}")
        }

    def relate(self, source: str, kind: str, target: str, **attributes: str) -> str:
        """Returns the new relationship's id."""
        relationships = self._own_relationships(source)
        identifier = f"r{uuid.uuid4().hex}"
        add(relationships, "Relationship", attributes, Id=identifier, Type=f"{RELATIONS}/{kind}", Target=target)
        return identifier

    def create(self, source: str, kind: str, name: str, content_type: str, content: str | bytes) -> str:
        """Adds a part under this name or a similar one, and returns the id of its relationship."""
        name = self._register(name, content_type, content.encode() if isinstance(content, str) else content)
        return self.relate(source, kind, posixpath.relpath(f"/{name}", f"/{posixpath.dirname(source)}"))

    def set_content_type(self, name: str, content_type: str) -> None:
        self[_TYPES][:] = [each for each in self[_TYPES] if each.get("PartName") != f"/{name}"]
        add(self[_TYPES], "Override", PartName=f"/{name}", ContentType=content_type)

    def unrelate(self, source: str, identifier: str) -> None:
        """Removes a part, with what belongs to it alone."""
        relationships = self._own_relationships(source)
        relationship = next(each for each in relationships if each.get("Id") == identifier)
        relationships.remove(relationship)
        if self._is_owned(relationship):
            name = self._target(source, relationship)
            for each in self._relationships(name):
                self.unrelate(name, each.get("Id", ""))
            self.discard(name)
            self.discard(_relationships_name(name))
            self[_TYPES][:] = [each for each in self[_TYPES] if each.get("PartName") != f"/{name}"]

    def copy_relationships(self, source: str, target: str) -> None:
        """Gives `target` its own copies of the drawings, charts and comments of `source`."""
        for relationship in map(deepcopy, self._relationships(source)):
            if relationship.get("Type", "").endswith(("/table", "/pivotTable")):
                continue
            if self._is_owned(relationship):
                original = self._target(source, relationship)
                types = [each.get("ContentType") for each in self[_TYPES] if each.get("PartName") == f"/{original}"]
                copy = self._register(original, types[0] if types else None, self.content(original))
                relationship.set("Target", posixpath.relpath(f"/{copy}", f"/{posixpath.dirname(target)}"))
                self.copy_relationships(original, copy)
            self._own_relationships(target).append(relationship)

    def _register(self, name: str, content_type: str | None, content: bytes) -> str:
        stem, extension = posixpath.splitext(name)
        if name in self:
            name = next(each for n in count(1) if (each := f"{stem.rstrip('0123456789')}{n}{extension}") not in self)
        self[name] = content
        if content_type:
            add(self[_TYPES], "Override", PartName=f"/{name}", ContentType=content_type)
        return name

    def _relationships(self, source: str) -> list[Element]:
        return list(self[name]) if (name := _relationships_name(source)) in self else []

    def _own_relationships(self, source: str) -> Element:
        """The part that lists them, which is made if there is none."""
        name = _relationships_name(source)
        if name not in self:
            self[name] = parse_part(f'<Relationships xmlns="{_PACKAGE}/relationships"/>')
        return self[name]

    @staticmethod
    def _is_owned(relationship: Element) -> bool:
        shared = relationship.get("Type", "").endswith(("/image", "/pivotCacheDefinition"))
        return not shared and relationship.get("TargetMode") != "External"

    @staticmethod
    def _target(source: str, relationship: Element) -> str:
        return posixpath.normpath(posixpath.join("/", posixpath.dirname(source), relationship.get("Target", "")))[1:]


def _relationships_name(source: str) -> str:
    folder, name = posixpath.split(source)
    return posixpath.join(folder, "_rels", f"{name}.rels")
