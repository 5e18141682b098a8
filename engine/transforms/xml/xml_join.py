import re
from functools import lru_cache
from typing import Any

from lxml import etree

from engine.connectors.files.details import with_constant
from engine.definitions.options import ENCODING, FIELD, SOURCE, options, tag
from engine.errors import HopError
from engine.formats.xml.parsing import Element, parse_fragment
from engine.formats.xml.writing import SaxonSerializer
from engine.formats.xml.xpaths import compiled
from engine.runtime.description import Description, Given, Surroundings
from engine.runtime.transform import Transform
from engine.values.field import Field
from engine.values.java_text import java_text

_QUOTED_MARK = re.compile(r"""'\?'|"\?\"""")
_PLACES_KEPT = 1024


@options
class XmlJoinOptions:
    target: str = tag(
        "targetXmlTransform", default="", refers_to=SOURCE, hop="target XML", label="Target XML transform"
    )
    target_field: str = tag("targetXmlField", default="", label="Target XML field", offers=f"{FIELD}:target")
    source: str = tag(
        "sourceXmlTransform", default="", refers_to=SOURCE, hop="source XML", label="Source XML transform"
    )
    source_field: str = tag("sourceXmlField", default="", label="Source XML field", offers=f"{FIELD}:source")
    path: str = tag("targetXPath", default="", label="XPath statement")
    is_complex: bool = tag("complexJoin", default=False, label="Complex join")
    compare_field: str = tag("joinCompareField", default="", label="Join comparison field", offers=f"{FIELD}:source")
    value_field: str = tag("valueXmlField", default="", label="Result XML field")
    encoding: str = tag(default="UTF-8", offers=ENCODING)
    omit_declaration: bool = tag("omitXmlHeader", default=False, label="Omit XML header")
    omit_empty: bool = tag("omitNullValues", default=False, label="Omit null values from XML result")

    def result_field(self, around: Surroundings) -> Field:
        return Field(around.resolve(self.value_field))


class XmlJoin(Transform[XmlJoinOptions]):
    """Puts the XML of every source row into the XML of the first target row."""

    title = "XML join"
    category = "Joins"

    @classmethod
    def describe(cls, options: XmlJoinOptions, given: Given) -> Description:
        target, source = given.info(options.target), given.info(options.source)
        parts = target[given.resolve(options.target_field)], source[given.resolve(options.source_field)]
        uses = [source[given.resolve(options.compare_field)]] if options.is_complex else []
        return Description(target.plus(options.result_field(given).made_from(*parts)), uses=uses)

    def open(self) -> None:
        self._targets = self.info_stream(self.options.target)
        self._sources = self.info_stream(self.options.source)
        self._path = self.resolve(self.options.path)

    def run(self) -> None:
        options = self.options
        result = options.result_field(self)
        targets = self._targets.read_all()
        target = targets.slice(0, 1)
        if not len(target):
            self.log.basic("The target stream has no row")
            self.emit(with_constant(target, result, None))
            return
        if targets.text(self.resolve(options.target_field)).n_unique() > 1:
            raise HopError(
                f"'{options.target}' gives {len(targets):,} rows with different XML, and only the first is used. "
                "The target must be one row: join the others into it first"
            )
        root = parse_fragment(target.text(self.resolve(options.target_field))[0])
        place_for = lru_cache(_PLACES_KEPT)(lambda key: self._place(root, key))
        if not options.is_complex:
            place_for(None)
        for batch in self._sources:
            keys: Any = [None] * len(batch)
            if options.is_complex:
                name = self.resolve(options.compare_field)
                keys = java_text(batch.carried(name), batch.layout[name].type).fill_null("")
            for text, key in zip(batch.text(self.resolve(options.source_field)), keys, strict=True):
                self.raise_if_stopped()
                place_for(key).append(parse_fragment(text))
        if options.omit_empty:
            _remove_empty(root)
        writer = SaxonSerializer(self.resolve(options.encoding), with_declaration=not options.omit_declaration)
        self.emit(with_constant(target, result, writer.document(root)))

    def _place(self, root: Element, key: str | None) -> Element:
        path = self._path
        if key is not None:
            # A quoted mark stands for a value, whatever quotes that holds. Any other stands for a piece of the path.
            path = _QUOTED_MARK.sub("$key", path).replace("?", key)
        find = compiled(path if path.startswith(("/", "(")) else f"/{path}", has_namespaces=True)
        try:
            found = find(root, key=key or "")
        except etree.XPathEvalError as error:
            raise HopError(f"The XPath {path} cannot be evaluated: {error}") from None
        if not (isinstance(found, list) and found and isinstance(found[0], Element)):
            shown = self._path if key is None else self._path.replace("?", key)
            raise HopError(f"The target XML has no element at {shown}")
        return found[0]


def _remove_empty(element: Element) -> None:
    for child in list(element.iterchildren("*")):
        _remove_empty(child)
        if child.text or len(child) or child.attrib or child.nsmap.items() - element.nsmap.items():
            continue
        # lxml removes the text after an element with it.
        if child.tail and (before := child.getprevious()) is not None:
            before.tail = (before.tail or "") + child.tail
        elif child.tail:
            element.text = (element.text or "") + child.tail
        element.remove(child)
