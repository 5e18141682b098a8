import re
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from typing import Any

import polars as pl
from lxml import etree

from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.files.documents import Document, DocumentField, DocumentOptions, DocumentReader, Record
from engine.locations import Location
from engine.transforms.xml.parsing import SAFE, Element, overriding_encoding, parse_file, parse_text, reporting_faults
from engine.transforms.xml.validation import Schemas, validate_as_declared
from engine.transforms.xml.writing import written_name
from engine.transforms.xml.xpaths import compiled
from engine.values.convert import convert
from engine.values.field import Field, Trim
from engine.values.text import trim_value
from engine.values.types import HopType

# From a node of the loop, and the texts of the fields before, to a field's text.
Reader = Callable[[Any, list[str]], str]

_ONE_NAME = re.compile(r"@?[^\W\d][\w.-]*")
_TOKEN = re.compile(r"@_([^-]*)-")


@options
class XmlField(DocumentField):
    element_type: str = "node"
    result_type: str = "valueof"


@options
class GetXmlDataOptions(DocumentOptions):
    fields: list[XmlField] = tag("fields/field", factory=list)  # type: ignore[assignment]
    loop_path: str = tag("loopxpath", default="")
    prune_path: str = tag("prunePath", default="")
    encoding: str = ""
    validating: bool = False
    ignore_comments: bool = tag("ignorecomments", default=False)
    use_tokens: bool = tag("usetoken", default=False)


class GetXmlData(DocumentReader[GetXmlDataOptions]):
    title = "Get data from XML"
    document_error_code = "GetXMLData002"
    value_error_code = "GetXMLData001"
    rejects_whole_rows = True

    def open(self) -> None:
        super().open()
        options = self.options
        self._trims = {field.name: field.trim for field in self.fields}
        self.fields = [field.but(trim=Trim.NONE) for field in self.fields]
        if not (loop := self.resolve(options.loop_path).strip()):
            raise HopError("The loop XPath is not set")
        self._loop = loop if loop[0] in "/(" else f"/{loop}"
        prune = "/" + self.resolve(options.prune_path).strip().removeprefix("/")
        streams = not (options.from_field or options.validating or overriding_encoding(options.encoding))
        self._prune = prune if streams and f"{self._loop}/".startswith(f"{prune}/") and "//" not in prune else ""
        self._parser_options = {**SAFE, "remove_comments": options.ignore_comments, "strip_cdata": False}
        self._loops = {each: compiled(self._loop, has_namespaces=each) for each in (False, True)}
        self._readers = {each: [self._reader(field, each) for field in options.fields] for each in (False, True)}
        self._has_namespaces = etree.XPath("boolean(//*[namespace-uri()])")
        self._schemas = Schemas()

    def records(self, document: Document) -> Iterator[Record]:
        try:
            for nodes, has_namespaces in self._loop_nodes(document):
                readers = self._readers[has_namespaces]
                for node in nodes:
                    texts: list[str] = []
                    for read in readers:
                        texts.append(read(node, texts))
                    yield texts
        except etree.XPathEvalError as error:
            raise HopError(f"An XPath cannot be evaluated: {error}") from None

    def column(self, found: Sequence[Any], field: Field) -> pl.Series:
        return convert(
            pl.Series(found, dtype=pl.String), field.but(type=HopType.STRING, trim=self._trims[field.name]), field.type
        )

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
        """The elements at the prune path, each of which is forgotten before the next."""
        steps = self._prune.split("/")[:0:-1]
        with file.open("rb") as stream, reporting_faults(file):
            for _, element in etree.iterparse(
                stream, tag=f"{{*}}{steps[0].rpartition(':')[2]}", **self._parser_options
            ):
                names = [written_name(each) for each in (element, *element.iterancestors())]
                if len(names) == len(steps) and all(
                    step in ("*", name, name.rpartition(":")[2]) for step, name in zip(steps, names, strict=True)
                ):
                    yield element
                    if (parent := element.getparent()) is not None:
                        element.clear()
                        parent.remove(element)

    def _reader(self, field: XmlField, has_namespaces: bool) -> Reader:
        path, tokens = self._path_of(field)
        as_text = field.result_type.lower() != "singlenode"
        find = compiled(path, has_namespaces=has_namespaces, as_text=as_text)
        # lxml starts only from elements, so from an attribute or a text we start at its element.
        from_parent = compiled(re.sub(r"^\.\.", ".", path), has_namespaces=has_namespaces, as_text=as_text)

        def read(node: Any, texts: list[str]) -> str:
            values = (
                {
                    name: trim_value(texts[n], self.options.fields[n].trim) if n < len(texts) else ""
                    for name, n in tokens.items()
                }
                if tokens
                else {}
            )
            found: Any
            if not isinstance(node, str):
                found = find(node, **values)
            elif path == ".":
                return str(node)
            else:
                found = from_parent(node.getparent(), **values)  # type: ignore[attr-defined]
            return found if as_text else _first_as_xml(found)

        # Most paths are one name, which is found several times faster without XPath.
        def read_attribute(node: Any, texts: list[str]) -> str:
            return read(node, texts) if isinstance(node, str) else node.get(path[1:], "")

        def read_child(node: Any, texts: list[str]) -> str:
            for child in () if isinstance(node, str) else node.iterchildren(path):
                return read(node, texts) if len(child) else child.text or ""
            return read(node, texts) if has_namespaces else ""

        if not (as_text and _ONE_NAME.fullmatch(path)):
            return read
        return read_attribute if path[0] == "@" else read_child

    def _path_of(self, field: XmlField) -> tuple[str, dict[str, int]]:
        """With a variable in place of each token, and the position of the field that each stands for."""
        path = self.resolve(field.path).strip() or "."
        tokens: dict[str, int] = {}
        names = [each.name.lower() for each in self.options.fields]

        def variable(token: re.Match[str]) -> str:
            if token[1].lower() not in names:
                raise HopError(f"The token {token[0]} in {path} names no field")
            tokens[name := f"token{len(tokens)}"] = names.index(token[1].lower())
            return f"${name} "

        if self.options.use_tokens:
            path = _TOKEN.sub(variable, path)
        parent, slash, last = path.rpartition("/")
        if field.element_type.lower().startswith("attribut") and re.fullmatch(r"[^\W\d][\w.:-]*|\*", last):
            path = f"{parent}{slash}@{last}"
        return f"/{path}" if self._loop == "/" and re.match(r"[\w*][^(]*$", path) else path, tokens


def _first_as_xml(found: Any) -> str:
    if not isinstance(found, list) or not found:
        return ""
    node = found[0]
    if isinstance(node, str):
        return f'{etree.QName(node.attrname).localname}="{node}"' if node.is_attribute else str(node)  # type: ignore[attr-defined]
    # A copy declares only the namespaces that it uses.
    return etree.tostring(deepcopy(node), encoding="unicode", with_tail=False)
