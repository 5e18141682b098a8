from collections import defaultdict

import polars as pl

from engine.definitions.field_options import FieldOptions
from engine.definitions.options import FIELD, options, tag
from engine.formats.xml.writing import SaxonSerializer, attribute_order, checked_name, elements, joined
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.compare import is_null
from engine.values.convert import convert
from engine.values.field import Field
from engine.values.rowwise import only
from engine.values.types import HopType

_JAVA_NUMBER_MASK = "#,##0.###"


@options
class NodeField(FieldOptions):
    name: str = tag(default="", offers=FIELD)
    element: str = tag(default="", label="Element name")
    is_attribute: bool = tag("attribute", default=False, label="Attribute")
    parent: str = tag("attributeParentName", default="", label="Attribute parent name")
    if_null: str = tag("nullif", default="", label="Null")

    shown_first = ("name", "element", "type", "format", "is_attribute")


@options
class AddXmlOptions:
    value_field: str = tag("valueName", default="xmlvaluename", label="Output value")
    root: str = tag("xml_repeat_element", default="Row", label="Root XML element")
    encoding: str = "UTF-8"
    omit_declaration: bool = tag("file/omitXMLheader", default=False, label="Omit XML header")
    omit_nulls: bool = tag("file/omitNullValues", default=False, label="Omit null values from XML result")
    fields: list[NodeField] = tag("fields/field", factory=list)


class AddXml(BatchTransform[AddXmlOptions]):
    title = "Add XML"
    category = "Transform"

    @classmethod
    def describe(cls, options: AddXmlOptions, given: Given) -> Description:
        layout = given.input
        document = Field(options.value_field).made_from(*(layout[each.name] for each in options.fields))
        return Description(layout.plus(document))

    def open(self) -> None:
        options = self.options
        self._writer = SaxonSerializer(self.resolve(options.encoding), with_declaration=not options.omit_declaration)
        self._root = checked_name(options.root)
        self._nodes = [(checked_name(field.element or field.name), field) for field in options.fields]

    def process(self, batch: Batch) -> Batch:
        children: list[tuple[str, pl.Series]] = []
        # By the position of their element among the children, or None for the root.
        attributes: dict[int | None, dict[str, pl.Series]] = defaultdict(dict)
        for name, field in self._nodes:
            texts = self._texts(batch, field)
            if not field.is_attribute:
                children.append((name, self._writer.content.column(texts)))
                continue
            texts = self._writer.attribute.column(texts)
            for position, (child, content) in enumerate(children):
                if child == field.parent != self._root:
                    _set(attributes[position], name, only(texts, content.is_not_null()))
                    texts = only(texts, content.is_null())
            _set(attributes[None], name, texts)

        def element(name: str, position: int | None, content: pl.Series) -> pl.Series:
            own = attributes[position]
            written = joined((f' {key}="' + own[key] + '"' for key in sorted(own, key=attribute_order)), len(batch))
            return elements(name, written, content)

        parts = [
            content if name == self._root else only(element(name, position, content), content.is_not_null())
            for position, (name, content) in enumerate(children)
        ]
        has_content = joined((part.str.head(0) + "." for part in parts), len(batch)) != ""
        documents = self._writer.declaration + element(self._root, None, only(joined(parts, len(batch)), has_content))
        return batch.extended(self.outgoing, documents)

    def _texts(self, batch: Batch, node: NodeField) -> pl.Series:
        """Null where the node is left out."""
        field, column = batch.layout[node.name], batch.carried(node.name)
        present = ~is_null(batch.column(node.name), field)
        if field.type.is_numeric:
            symbols = {"decimal": node.decimal, "group": node.group, "currency": node.currency}
            field = Field(field.name, field.type, mask=node.format or _JAVA_NUMBER_MASK).but(**symbols)
        elif field.type.is_temporal and node.format:
            field = Field(field.name, field.type, mask=node.format)
        texts = only(convert(column, field, HopType.STRING), present)
        return texts if self.options.omit_nulls else texts.fill_null(node.if_null)


def _set(attributes: dict[str, pl.Series], name: str, texts: pl.Series) -> None:
    attributes[name] = texts.fill_null(attributes[name]) if name in attributes else texts
