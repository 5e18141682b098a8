"""Validates documents against XML schemas and DTDs."""

import io
import re
from enum import Enum
from typing import Any
from urllib.parse import urljoin

from lxml import etree

from engine.connectors.files.listing import existing_file
from engine.errors import HopError
from engine.formats.xml.parsing import BadXml, Element, local_file, parse_with_parts
from engine.locations import Location

_INSTANCE = "{http://www.w3.org/2001/XMLSchema-instance}"


class SchemaSource(Enum):
    FILE = "filename"
    FIELD = "fieldname"
    DOCUMENT = "noneed"


class Schemas:
    """Compiles each schema once."""

    def __init__(self) -> None:
        self._compiled: dict[Location, etree.XMLSchema] = {}

    def validate(self, root: Element, schema: Location | None, *, allow_external: bool = True) -> None:
        """Without a schema, against the one that the document names. Raises BadXml."""
        if not allow_external and (not schema or root.getroottree().docinfo.internalDTD is not None):
            raise BadXml("A DOCTYPE, or a schema that the document names, needs the option to allow external entities")
        schema = schema or _named_schema(root)
        if schema not in self._compiled:
            try:
                self._compiled[schema] = etree.XMLSchema(parse_with_parts(schema))
            except etree.XMLSchemaParseError as error:
                raise BadXml(f"{schema} is not a usable schema: {error}") from None
        _check(self._compiled[schema], root)


def validate_with_dtd(root: Element, dtd: Location | None) -> None:
    """Without a DTD, against the one that the document holds or names. Raises BadXml."""
    about: Any = root.getroottree().docinfo
    if not dtd and about.system_url:
        dtd = local_file(urljoin(root.base or "", about.system_url))
    if not dtd and about.internalDTD is None:
        raise BadXml("The document has no DTD")
    _check(_load_dtd(dtd) if dtd else about.internalDTD, root)


def validate_as_declared(root: Element, schemas: Schemas) -> None:
    if any(name.startswith(_INSTANCE) and name.endswith("Location") for name in map(str, root.keys())):
        schemas.validate(root, None)
    else:
        validate_with_dtd(root, None)


def _load_dtd(file: Location) -> etree.DTD:
    content = existing_file(file).read_bytes()
    if re.search(rb"<!ENTITY\s[^>]*?\b(SYSTEM|PUBLIC)\b", content.replace(b"\0", b"")):
        raise HopError(f"The DTD {file} declares external entities, which are never read")
    try:
        return etree.DTD(io.BytesIO(content))
    except etree.DTDParseError as error:
        raise HopError(f"{file} is not a usable DTD: {error}") from None


def _named_schema(root: Element) -> Location:
    pairs = root.get(f"{_INSTANCE}schemaLocation", "").split()
    locations: dict[Any, str | None] = {
        None: root.get(f"{_INSTANCE}noNamespaceSchemaLocation"),
        **dict(zip(pairs[::2], pairs[1::2], strict=False)),
    }
    if not (location := locations.get(etree.QName(root).namespace)):
        raise BadXml("The document names no schema")
    return local_file(urljoin(root.base or "", location))


def _check(validator: etree.XMLSchema | etree.DTD, root: Element) -> None:
    if validator.validate(root):
        return
    log: Any = validator.error_log
    for fault in log:
        # lxml treats every DTD as an external one, which a standalone document must not depend on.
        if fault.type_name != "DTD_STANDALONE_WHITE_SPACE":
            raise BadXml(f"Line {fault.line}: {fault.message}")
