"""Finds the text of one field of Get data from XML, starting from a node of the loop."""

import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

from lxml import etree

from engine.definitions.options import options
from engine.errors import HopError
from engine.files.documents import DocumentField
from engine.transforms.xml.xpaths import compiled, compiled_as_text, without_context
from engine.values.text import trim_value

# From a node of the loop, and the texts of the fields before, to a field's text.
Reader = Callable[[Any, list[str]], str]

_ONE_NAME = re.compile(r"@?[^\W\d][\w.-]*")
_TOKEN = re.compile(r"@_([^-]*)-")


@options
class XmlField(DocumentField):
    element_type: str = "node"
    result_type: str = "valueof"


class FieldPath:
    def __init__(self, field: XmlField, path: str, token_fields: Sequence[XmlField] | None, *, from_top: bool) -> None:
        """Tokens name `token_fields`, or are off. `from_top` says that the loop is the document itself."""
        self._as_text = field.result_type.lower() != "singlenode"
        self._token_fields = token_fields or ()
        # The position of the field that each variable in the path stands for.
        self._variables: dict[str, int] = {}
        path = without_context(path).strip() or "."
        if token_fields:
            path = _TOKEN.sub(self._variable_for, path)
        parent, slash, last = path.rpartition("/")
        if field.element_type.lower().startswith("attribut") and re.fullmatch(r"[^\W\d][\w.:-]*|\*", last):
            path = f"{parent}{slash}@{last}"
        self._path = f"/{path}" if from_top and re.match(r"[\w*][^(]*$", path) else path

    def reader(self, has_namespaces: bool) -> Reader:
        path = self._path
        from_element = self._finder(path, has_namespaces)
        # lxml starts only from elements, so from an attribute or a text we start at its element.
        from_parent = self._finder(re.sub(r"^\.\.", ".", path), has_namespaces)

        def read(node: Any, texts: list[str]) -> str:
            values = self._values(texts) if self._variables else {}
            if isinstance(node, etree._Element):
                return from_element(node, **values)
            return str(node) if path == "." else from_parent(node.getparent(), **values)

        # Most paths are one name, which is found several times faster without XPath.
        def read_attribute(node: Any, texts: list[str]) -> str:
            return read(node, texts) if isinstance(node, str) else node.get(path[1:], "")

        def read_child(node: Any, texts: list[str]) -> str:
            for child in () if isinstance(node, str) else node.iterchildren(path):
                return read(node, texts) if len(child) else child.text or ""
            return read(node, texts) if has_namespaces else ""

        if not (self._as_text and _ONE_NAME.fullmatch(path)):
            return read
        return read_attribute if path[0] == "@" else read_child

    def _finder(self, path: str, has_namespaces: bool) -> Callable[..., str]:
        if self._as_text:
            return compiled_as_text(path, self._variables, has_namespaces=has_namespaces)
        find = compiled(path, has_namespaces=has_namespaces)
        return lambda node, **values: _first_as_xml(find(node, **values))

    def _variable_for(self, token: re.Match[str]) -> str:
        names = [each.name.lower() for each in self._token_fields]
        if token[1].lower() not in names:
            raise HopError(f"The token {token[0]} in {token.string} names no field")
        variable = f"token{len(self._variables)}"
        self._variables[variable] = names.index(token[1].lower())
        return f"${variable} "

    def _values(self, texts: list[str]) -> dict[str, str]:
        return {
            variable: trim_value(texts[position], self._token_fields[position].trim) if position < len(texts) else ""
            for variable, position in self._variables.items()
        }


def _first_as_xml(found: Any) -> str:
    if not isinstance(found, list) or not found:
        return ""
    node = found[0]
    if isinstance(node, etree._Element):
        # A copy declares only the namespaces that it uses.
        return etree.tostring(deepcopy(node), encoding="unicode", with_tail=False)
    return f'{etree.QName(node.attrname).localname}="{node}"' if getattr(node, "is_attribute", False) else str(node)
