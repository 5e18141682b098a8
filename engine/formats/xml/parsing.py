"""Parses users' XML. External entities and DTDs are never read, and libxml2 refuses entities that multiply."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any
from urllib.parse import unquote, urlsplit

from lxml import etree

from engine.connectors.files.listing import existing_file
from engine.connectors.files.text import read_text
from engine.definitions.xml_limits import passed_limit
from engine.errors import HopError
from engine.locations import LocalLocation, Location
from engine.values.encodings import codec

Element = etree._Element

SAFE: dict[str, Any] = {"resolve_entities": "internal", "no_network": True, "load_dtd": False, "huge_tree": True}
_CHUNK_BYTES = 32 << 10
_DECLARATION = re.compile(r"\ufeff?\s*(<\?xml\s[^>]*>)?")


class BadXml(HopError):
    """A document is not well-formed, or not valid."""


@contextmanager
def reporting_faults(source: object = "The text") -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        if limit := passed_limit(error, deepest=2048, longest="1 GB"):
            raise BadXml(f"{source} {limit}") from None
        hint = ". External entities and DTDs are never read" if "Entity '" in error.msg else ""
        raise BadXml(f"{source} is not well-formed XML: {error.msg}{hint}") from None


def overriding_encoding(option: str) -> str | None:
    """UTF-8 is what Hop's dialogs fill in, so it gives way to what a file says of itself."""
    return option if option and codec(option) != "utf-8" else None


def without_declaration(text: str) -> str:
    return _DECLARATION.sub("", text, count=1)


def parse_text(text: str | None, parser: etree.XMLParser | None = None) -> Element:
    if not (text := without_declaration(text or "")):
        raise BadXml("The field holds no XML")
    with reporting_faults():
        return etree.fromstring(text, parser or etree.XMLParser(**SAFE))


def parse_file(file: Location, parser: etree.XMLParser | None = None, encoding: str = "") -> Element:
    content = without_declaration(read_text(file, encoding)) if overriding_encoding(encoding) else file.read_bytes()
    with reporting_faults(file):
        return etree.fromstring(content, parser or etree.XMLParser(**SAFE), base_url=file.uri)


def ended_elements(stream: IO[bytes], parser: Any) -> Iterator[Element]:
    """From a pull parser. Unlike `iterparse`, it gives all that came before a fault."""
    try:
        while chunk := stream.read(_CHUNK_BYTES):
            parser.feed(chunk)
            yield from (element for _, element in parser.read_events())
        parser.close()
    except etree.XMLSyntaxError:
        yield from (element for _, element in parser.read_events())
        raise
    yield from (element for _, element in parser.read_events())


def parse_fragment(text: str | None) -> Element:
    """Allows prefixes that only the document that it will be part of declares."""
    parser = etree.XMLParser(recover=True, **SAFE)
    root = parse_text(text, parser)
    if any(each.domain_name != "NAMESPACE" for each in parser.error_log.filter_from_errors()):
        return parse_text(text)
    return root


def local_file(url: str) -> Location:
    """What a document refers to. It is never fetched from elsewhere."""
    if urlsplit(url).scheme not in ("", "file"):
        raise BadXml(f"{url} is not fetched. Save it as a local file, and refer to that")
    return existing_file(LocalLocation(unquote(url.removeprefix("file://"))))


class _LocalParts(etree.Resolver):
    def resolve(self, url: str, _public_id: str, context: Any) -> Any:  # type: ignore[override]
        return self.resolve_string(etree.tostring(parse_file(local_file(url))), context, base_url=url)


def parse_with_parts(file: Location) -> Element:
    """For a schema or a stylesheet. What it includes is parsed as safely as it is."""
    parser = etree.XMLParser(**SAFE)
    root = parse_file(existing_file(file), parser)
    parser.resolvers.add(_LocalParts())
    return root
