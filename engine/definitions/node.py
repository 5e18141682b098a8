"""One tree for Hop's XML and JSON, in which names match in any letter case."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lxml import etree

from engine.definitions.xml_limits import passed_limit
from engine.errors import DefinitionError


@dataclass(slots=True)
class Node:
    name: str = ""
    text: str = ""
    children: list["Node"] = field(default_factory=list)
    # Whether anything has asked for it by its path. A tag that nothing asks for is one that we do not know.
    asked_for: bool = field(default=False, compare=False, repr=False)

    def all(self, path: str) -> list["Node"]:
        """The nodes at a path such as `fields/field`; `.` is this node."""
        nodes = [self]
        for step in path.lower().split("/"):
            if step != ".":
                nodes = [child for node in nodes[:1] for child in node.children if child.name.lower() == step]
        for node in nodes:
            node.asked_for = True
        return nodes

    def finder(self) -> Callable[[str], list["Node"]]:
        """Does what `all` does, but is quicker for many paths. It does not see later changes."""
        by_name: dict[str, list[Node]] = {}
        for child in self.children:
            by_name.setdefault(child.name.lower(), []).append(child)

        def find(path: str) -> list[Node]:
            if "/" in path or path == ".":
                return self.all(path)
            nodes = by_name.get(path.lower(), [])
            for node in nodes:
                node.asked_for = True
            return nodes

        return find

    def first(self, path: str) -> "Node | None":
        return next(iter(self.all(path)), None)

    def get(self, path: str, default: str = "") -> str:
        node = self.first(path)
        return default if node is None else node.text

    def set(self, path: str, text: str) -> None:
        self.reach(path).text = text

    def reach(self, path: str) -> "Node":
        """The first node at a path, which is made if there is none."""
        node = self
        for name in path.split("/"):
            if not (child := node.first(name)):
                node.text = ""
                node.children.append(child := Node(name))
            node = child
        return node

    def put(self, path: str, nodes: list["Node"]) -> None:
        """Makes these the nodes at a path. Other tags that stand between the present ones stay where they are."""
        above, _, name = path.rpartition("/")
        parent = self.reach(above or ".")
        present, wanted = {id(node) for node in parent.all(name)}, {id(node) for node in nodes}
        # Each node that is there already takes a place of those that stay, and the new ones follow it.
        runs: list[list[Node]] = [[]]
        for node in nodes:
            if id(node) in present:
                runs.append([])
            runs[-1].append(node)
        children: list[Node] = []
        first, later = runs[0], iter(runs[1:])
        for child in parent.children:
            if id(child) in present:
                children += first + (next(later) if id(child) in wanted else [])
                first = []
            else:
                children.append(child)
        parent.children = children + first
        parent.text = "" if parent.children else parent.text

    def copy(self) -> "Node":
        return Node(self.name, self.text, [child.copy() for child in self.children])


def parse_xml(content: bytes, name: str) -> Node:
    """`name` says in errors which file this is."""
    # huge_tree stays off, so the parser also bounds nesting and the size of one text.
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        cause = passed_limit(error) or f"is not well-formed XML: {error.msg}"
        raise DefinitionError(f"{name} {cause}") from None
    if root.getroottree().docinfo.doctype:  # type: ignore[union-attr]
        raise DefinitionError(f"{name} has a DOCTYPE, which Hop's files never have. Entities are not expanded")
    return _from_element(root)


def to_xml(root: Node) -> bytes:
    try:
        return etree.tostring(_to_element(root), xml_declaration=True, encoding="UTF-8", pretty_print=True)
    except ValueError as error:
        raise DefinitionError(f"A value cannot be part of a {root.name}: {error}") from None


def parse_json(content: bytes, name: str) -> dict[str, Any]:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise DefinitionError(f"{name} is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise DefinitionError(f"{name} should hold one JSON object")
    return document


def from_json(value: Any, name: str = "") -> Node:
    """An array becomes one child for each item, all named after its key, just as XML repeats a tag."""
    if not isinstance(value, dict):
        return Node(name, value if isinstance(value, str) else json.dumps(value))
    children = [
        from_json(item, key)
        for key, member in value.items()
        for item in (member if isinstance(member, list) else [member])
        if item is not None
    ]
    return Node(name, "", children)


def _from_element(element: etree._Element) -> Node:
    children = list(map(_from_element, element.iterchildren(etree.Element))) if len(element) else []
    return Node(element.tag, "" if children else element.text or "", children)


def _to_element(node: Node) -> etree._Element:
    element = etree.Element(node.name)
    element.text = None if node.children else node.text or None
    element.extend(map(_to_element, node.children))
    return element
