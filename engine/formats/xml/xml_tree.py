"""The tree of nodes that XML output (advanced) fills with each row, and the schema that describes it."""

from collections.abc import Iterator
from enum import Enum

from engine.definitions.field_options import FieldOptions
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.formats.xml.writing import Woodstox
from engine.values.field import Layout
from engine.values.types import HopType

_SCHEMA_TYPES = {
    HopType.INTEGER: "long",
    HopType.NUMBER: "decimal",
    HopType.BIG_NUMBER: "decimal",
    HopType.DATE: "dateTime",
    HopType.TIMESTAMP: "dateTime",
    HopType.BOOLEAN: "boolean",
    HopType.BINARY: "base64Binary",
}
_REPEATED = [("minOccurs", "0"), ("maxOccurs", "unbounded")]


class Kind(Enum):
    ELEMENT = "Element"
    ATTRIBUTE = "Attribute"
    FRAGMENT = "DocumentFragment"


@options
class TreeNode(FieldOptions):
    kind: Kind = Kind.ELEMENT
    namespace: str = ""
    field: str = tag("mapped_field", default="", offers=FIELD)
    default: str = tag("default_value", default="")
    forced: bool = tag("force_create", default=False)
    loop: bool = False
    group_by: bool = False
    unwrap: bool = tag("strip_outer_fragment_element", default=False)
    children: list["TreeNode"] = tag("children/node", factory=list)

    shown_first = ("name", "kind", "field", "loop", "group_by", "children")

    def of_kind(self, kind: Kind) -> list["TreeNode"]:
        return [child for child in self.children if child.kind is kind]

    def paths(self) -> Iterator[list["TreeNode"]]:
        """To each node of the tree, from this one."""
        yield [self]
        yield from ([self, *path] for child in self.children for path in child.paths())

    def path_to_loop(self) -> list["TreeNode"]:
        paths = [path for path in self.paths() if path[-1].loop]
        if len(paths) != 1 or any(node.kind is not Kind.ELEMENT for node in paths[0]):
            raise HopError("Exactly one element of the XML tree must be the loop")
        if keyless := [node.name for node in paths[0] if node.group_by and not node.field]:
            raise HopError(f"The element '{keyless[0]}' groups rows, but has no field to group them by")
        return paths[0]


def schema_text(root: TreeNode, layout: Layout, xml: Woodstox) -> str:
    def simple_type(node: TreeNode) -> tuple[str, str]:
        return "type", f"xs:{_SCHEMA_TYPES.get(layout[node.field].type, 'string') if node.field else 'string'}"

    def declared(node: TreeNode) -> str:
        about = [("name", node.name), *(_REPEATED if node is not root and (node.loop or node.group_by) else [])]
        if not node.children:
            return xml.element("xs:element", [*about, simple_type(node)], None)
        inside = "".join(map(declared, node.of_kind(Kind.ELEMENT)))
        inside += '<xs:any processContents="skip" minOccurs="0"/>' * len(node.of_kind(Kind.FRAGMENT))
        content = inside and xml.element("xs:sequence", [], inside)
        for each in node.of_kind(Kind.ATTRIBUTE):
            use = "required" if each.forced else "optional"
            content += xml.element("xs:attribute", [("name", each.name), simple_type(each), ("use", use)], None)
        mixed = [("mixed", "true")] if (node.field or node.default) and not node.group_by else []
        return xml.element("xs:element", about, xml.element("xs:complexType", mixed, content))

    about = [("xmlns:xs", "http://www.w3.org/2001/XMLSchema")]
    if root.namespace:
        about += [("targetNamespace", root.namespace), ("elementFormDefault", "qualified"), ("xmlns", root.namespace)]
    return f"{xml.declaration}\n{xml.element('xs:schema', about, declared(root))}"
