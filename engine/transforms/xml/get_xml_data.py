from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
from lxml import etree

from engine.connectors.files.document_options import DocumentField, DocumentOptions
from engine.connectors.files.documents import Document, DocumentReader, Record
from engine.connectors.files.listing import FileList, file_list
from engine.definitions.options import ENCODING, options, tag
from engine.errors import HopError
from engine.formats.xml.field_paths import FieldPath
from engine.formats.xml.parsing import (
    SAFE,
    Element,
    ended_elements,
    overriding_encoding,
    parse_file,
    parse_text,
    reporting_faults,
)
from engine.formats.xml.validation import Schemas, validate_as_declared
from engine.formats.xml.writing import written_name
from engine.formats.xml.xpaths import compiled
from engine.locations import Location
from engine.values.convert import convert
from engine.values.field import Field, Trim
from engine.values.types import HopType


@options
class XmlField(DocumentField):
    path: str = tag("path", "xPath", default="", label="XPath")
    element_type: str = tag(default="node", label="Element")
    result_type: str = "valueof"

    shown_first = ("name", "path", "element_type", "type", "format")

    def to_field(self) -> Field:
        """Its text is trimmed as it is read, and not again."""
        return super().to_field().but(trim=Trim.NONE)


@options
class GetXmlDataOptions(DocumentOptions):
    files: FileList = file_list()
    fields: list[XmlField] = tag("fields/field", factory=list)  # type: ignore[assignment]
    loop_path: str = tag("loopxpath", default="", label="Loop XPath")
    prune_path: str = tag("prunePath", default="", label="Prune path to handle large files")
    encoding: str = tag(default="", offers=ENCODING)
    validating: bool = tag(default=False, label="Validate XML")
    ignore_comments: bool = tag("ignorecomments", default=False)
    use_tokens: bool = tag("usetoken", default=False, label="Use token")

    shown_first = ("files.entries", "from_field", "source_field", "names_file", "loop_path", "fields")


class GetXmlData(DocumentReader[GetXmlDataOptions]):
    title = "Get data from XML"
    category = "Input"
    document_error_code = "GetXMLData002"
    value_error_code = "GetXMLData001"
    rejects_whole_rows = True

    def open(self) -> None:
        super().open()
        options = self.options
        self._trims = {field.name: each.trim for field, each in zip(self.fields, options.fields, strict=True)}
        if not (loop := self.resolve(options.loop_path).strip()):
            raise HopError("The loop XPath is not set")
        self._loop = loop if loop[0] in "/(" else f"/{loop}"
        prune = "/" + self.resolve(options.prune_path).strip().removeprefix("/")
        streams = not (options.from_field or options.validating or overriding_encoding(options.encoding))
        self._prune = prune if streams and f"{self._loop}/".startswith(f"{prune}/") and "//" not in prune else ""
        self._parser_options = {**SAFE, "remove_comments": options.ignore_comments, "strip_cdata": False}
        self._loops = {each: compiled(self._loop, has_namespaces=each) for each in (False, True)}
        paths = [self._path_of(each) for each in options.fields]
        if any(path.needs_other_rows(prune.rpartition("/")[2].rpartition(":")[2]) for path in paths):
            self._prune = ""
        for path in paths:
            path.is_streamed = bool(self._prune)
        self._paths = paths
        self._readers = {each: [path.reader(each) for path in paths] for each in (False, True)}
        self._has_namespaces = etree.XPath("boolean(//*[namespace-uri()])")
        self._schemas = Schemas()

    def _path_of(self, field: XmlField) -> FieldPath:
        return FieldPath(
            self.resolve(field.path),
            [Field(each.name, trim=each.trim) for each in self.options.fields if self.options.use_tokens],
            as_text=field.result_type.lower() != "singlenode",
            is_attribute=field.element_type.lower().startswith("attribut"),
            from_top=self._loop == "/",
        )

    def records(self, document: Document) -> Iterator[Record]:
        try:
            for nodes, has_namespaces in self._loop_nodes(document):
                readers = self._readers[has_namespaces]
                for node in nodes:
                    texts: list[str | None] = []
                    for read in readers:
                        texts.append(read(node, texts))
                    yield texts
            for path in self._paths:
                path.end_document()
        except etree.XPathEvalError as error:
            raise HopError(f"An XPath cannot be evaluated: {error}") from None

    def column(self, found: Sequence[Any], field: Field) -> pl.Series:
        as_text = field.but(type=HopType.STRING, trim=self._trims[field.name])
        return convert(pl.Series(found, dtype=pl.String), as_text, field.type)

    def _loop_nodes(self, document: Document) -> Iterator[tuple[Any, bool]]:
        """In portions, each with whether it may have namespaces."""
        if isinstance(document, Location) and self._prune:
            below = compiled("." + self._loop.removeprefix(self._prune), has_namespaces=True)
            yield from ((below(part), True) for part in self._parts(document))
            return
        parser = etree.XMLParser(**self._parser_options)
        if isinstance(document, Location):
            root = parse_file(document, parser, self.options.encoding)
        else:
            root = parse_text(document, parser)
        if self.options.validating:
            validate_as_declared(root, self._schemas)
        has_namespaces = bool(self._has_namespaces(root))
        nodes = [root] if self._loop == "/" else self._loops[has_namespaces](root)
        if not isinstance(nodes, list):
            raise HopError(f"The loop XPath {self._loop} gives a value, not nodes")
        yield nodes, has_namespaces

    def _parts(self, file: Location) -> Iterator[Element]:
        """The elements at the prune path. Each is forgotten once the next one has been read."""
        steps = self._prune.split("/")[:0:-1]
        tag = "{*}" + steps[0].rpartition(":")[2]
        before: Element | None = None
        with file.open("rb") as stream, reporting_faults(file):
            for element in ended_elements(stream, etree.XMLPullParser(tag=tag, **self._parser_options)):
                if _is_at(element, steps):
                    yield element
                    if before is not None and (parent := before.getparent()) is not None:
                        before.clear()
                        parent.remove(before)
                    before = element


def _is_at(element: Element, steps: list[str]) -> bool:
    """`steps` lead from the element up to the root."""
    names = [written_name(each) for each in (element, *element.iterancestors())]
    pairs = zip(steps, names, strict=False)
    return len(names) == len(steps) and all(step in ("*", name, name.rpartition(":")[2]) for step, name in pairs)
