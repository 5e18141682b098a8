"""Finds the text of one field by its XPath, starting from the node that makes a row."""

import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

from lxml import etree

from engine.errors import HopError
from engine.formats.xml.outward_paths import anchors_of, is_call, nearest_sibling, with_variables
from engine.formats.xml.remembering import Finder, NearestSibling, Remembered
from engine.formats.xml.xpaths import compiled, compiled_as_text, without_context
from engine.values import settings
from engine.values.field import Field
from engine.values.text import trim_value

# From a node of the loop, and the texts of the fields before, to a field's text.
Reader = Callable[[Any, list[str | None]], str | None]

_ONE_NAME = re.compile(r"@?[^\W\d][\w.-]*")
_NIL = "{http://www.w3.org/2001/XMLSchema-instance}nil"
_TOKEN = re.compile(r"@_([^-]*)-")


class FieldPath:
    def __init__(
        self, path: str, token_fields: Sequence[Field], *, as_text: bool, is_attribute: bool, from_top: bool
    ) -> None:
        """Tokens name `token_fields`, and are off without any. `from_top` says that the loop is the document itself."""
        self._as_text, self._token_fields = as_text, token_fields
        # The position of the field that each variable in the path stands for.
        self._variables: dict[str, int] = {}
        path = without_context(path).strip() or "."
        if token_fields:
            path = _TOKEN.sub(self._variable_for, path)
        parent, slash, last = path.rpartition("/")
        if is_attribute and re.fullmatch(r"[^\W\d][\w.:-]*|\*", last):
            path = f"{parent}{slash}@{last}"
        self._path = f"/{path}" if from_top and re.match(r"[\w*][^(]*$", path) else path
        self._missing = None if settings.current().empty_differs_from_null else ""
        self._remembered: list[Remembered] = []
        self.is_streamed = False

    def needs_other_rows(self, name: str) -> bool:
        """Whether it may look at other elements of this name, which streaming forgets or has yet to read."""
        test = rf"(?:\*|node\(|(?:[\w.-]+:)?{re.escape(name)}(?![\w.-]))"
        if re.search(rf"following(?:-sibling)?::|preceding::|preceding-sibling::{test}", self._path):
            return True
        leads_out = re.search(r"\.\.|(?:ancestor|parent)\S*::|(?:^|[\s(,=\[])/", self._path)
        return bool(leads_out and re.search(f"/{test}", self._path[leads_out.start() :]))

    def end_document(self) -> None:
        """Raises HopError if a value was taken from a streamed document too early."""
        for each in self._remembered:
            each.forget()

    def reader(self, has_namespaces: bool) -> Reader:
        path = self._path
        from_element: Callable[..., str | None] = self._finder(path, has_namespaces)
        # lxml starts only from elements, so from an attribute or a text we start at its element.
        from_parent: Callable[..., str | None] = self._finder(re.sub(r"^\.\.", ".", path), has_namespaces)

        def read(node: Any, texts: list[str | None]) -> str | None:
            values = self._values(texts) if self._variables else {}
            if isinstance(node, etree._Element):
                return from_element(node, **values)
            return str(node) if path == "." else from_parent(node.getparent(), **values)

        # Most paths are one name, which is found several times faster without XPath.
        def read_attribute(node: Any, texts: list[str | None]) -> str | None:
            return read(node, texts) if isinstance(node, str) else node.get(path[1:], self._missing)

        def read_child(node: Any, texts: list[str | None]) -> str | None:
            for child in () if isinstance(node, str) else node.iterchildren(path):
                text = None if len(child) else child.text or self._missing
                return read(node, texts) if text is None else text
            return read(node, texts) if has_namespaces else self._missing

        if not (self._as_text and _ONE_NAME.fullmatch(path)):
            return read
        return read_attribute if path[0] == "@" else read_child

    def _finder(self, path: str, has_namespaces: bool) -> Finder:
        if anchors := anchors_of(path):
            return self._remembering(self._plain_finder(path, has_namespaces), anchors, has_namespaces)
        if sibling := nearest_sibling(path):
            looks_back, name, rest = sibling
            find = self._plain_finder(rest, has_namespaces)
            return NearestSibling(find, name, looks_back=looks_back, missing=self._missing)
        parts: dict[str, str] = {}
        inner = with_variables(path, parts) if self._as_text else path
        if not parts:
            return self._plain_finder(path, has_namespaces)
        whole = compiled_as_text(inner, [*self._variables, *parts], has_namespaces=has_namespaces)
        finders = {name: self._part_finder(part, has_namespaces) for name, part in parts.items()}

        def combined(node: Any, **values: str) -> Any:
            found = {name: find(node, **values) for name, find in finders.items()}
            return whole(node, **values, **{name: "" if each is None else each for name, each in found.items()})

        return combined

    def _part_finder(self, part: str, has_namespaces: bool) -> Finder:
        if not is_call(part):
            return self._finder(part, has_namespaces)
        # A number or a truth value has to stay one.
        return self._remembering(compiled(part, has_namespaces=has_namespaces), anchors_of(part) or [], has_namespaces)

    def _remembering(self, find: Finder, anchors: list[str], has_namespaces: bool) -> Remembered:
        streamed_path = self._path if self.is_streamed else ""
        self._remembered.append(Remembered(find, anchors, has_namespaces=has_namespaces, streamed_path=streamed_path))
        return self._remembered[-1]

    def _plain_finder(self, path: str, has_namespaces: bool) -> Finder:
        find = compiled(path, has_namespaces=has_namespaces)
        if not self._as_text:
            return lambda node, **values: _first_as_xml(find(node, **values)) or self._missing
        text_of = compiled_as_text(path, self._variables, has_namespaces=has_namespaces)
        if self._missing is not None:
            return text_of
        return lambda node, **values: text_of(node, **values) or (None if _is_null(find(node, **values)) else "")

    def _variable_for(self, token: re.Match[str]) -> str:
        names = [each.name.lower() for each in self._token_fields]
        if token[1].lower() not in names:
            raise HopError(f"The token {token[0]} in {token.string} names no field")
        variable = f"token{len(self._variables)}"
        self._variables[variable] = names.index(token[1].lower())
        return f"${variable} "

    def _values(self, texts: list[str | None]) -> dict[str, str]:
        return {
            variable: trim_value(texts[position] or "", self._token_fields[position].trim)
            if position < len(texts)
            else ""
            for variable, position in self._variables.items()
        }


def _is_null(found: Any) -> bool:
    if not isinstance(found, list):
        return False
    return not found or (isinstance(found[0], etree._Element) and found[0].get(_NIL) in ("true", "1"))


def _first_as_xml(found: Any) -> str:
    if not isinstance(found, list) or not found:
        return ""
    node = found[0]
    if isinstance(node, etree._Element):
        # A copy declares only the namespaces that it uses.
        return etree.tostring(deepcopy(node), encoding="unicode", with_tail=False)
    return f'{etree.QName(node.attrname).localname}="{node}"' if getattr(node, "is_attribute", False) else str(node)
