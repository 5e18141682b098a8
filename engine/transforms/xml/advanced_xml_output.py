from engine.connectors.files.document_options import Operation
from engine.definitions.options import ENCODING, options, tag
from engine.errors import HopError, RowError
from engine.formats.xml.tree_writer import TreeOptions, TreeWriter
from engine.formats.xml.writing import Woodstox
from engine.formats.xml.xml_tree import TreeNode, schema_text
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.xml.output_files import XmlFile, XmlFiles
from engine.values.batch import Batch
from engine.values.compare import is_null
from engine.values.convert import convert
from engine.values.field import Field, Layout
from engine.values.rowwise import only
from engine.values.types import HopType, repeated


@options
class AdvancedXmlOptions:
    tree: TreeOptions = tag(".", factory=TreeOptions)
    file: XmlFile = tag(factory=XmlFile)
    operation: Operation = tag("operation_type", default=Operation.FILE, label="Output")
    value_field: str = tag("output_xml_field", default="outputXml", label="XML output field")
    keep_input_fields: bool = tag(
        "include_input_fields_in_output", default=True, label="Include input fields in output"
    )
    encoding: str = tag(default="UTF-8", offers=ENCODING)
    line_after_declaration: bool = tag(
        "blank_line_after_xml_decl", default=False, label="Blank line after XML declaration"
    )
    decimal: str = tag("default_decimal_separator", default="", label="Default decimal separator")
    group: str = tag("default_grouping_separator", default="", label="Default grouping separator")
    generate_xsd: bool = tag(default=False, label="Generate sibling XSD file")
    doctype_root: str = tag(default="", label="DOCTYPE root element")
    doctype_system: str = tag(default="", label="DOCTYPE system identifier")
    doctype_public: str = tag(default="", label="DOCTYPE public identifier")
    stylesheet: str = tag("xsl_stylesheet_href", default="", label="XSL stylesheet href")
    stylesheet_type: str = tag("xsl_stylesheet_type", default="", label="XSL stylesheet type")

    shown_first = ("operation", "file.name", "file.extension", "value_field", "tree.root.name", "tree.root.children")

    def filled_nodes(self) -> list[TreeNode]:
        return [node for *_, node in self.tree.root.paths() if node.field]

    def formatted(self, field: Field, node: TreeNode) -> Field:
        shown = field.but(
            mask=node.format or field.mask,
            decimal=node.decimal or self.decimal or field.decimal,
            group=node.group or self.group or field.group,
            currency=node.currency or field.currency,
        )
        is_sized = node.length > 0 or node.precision > 0
        return shown.but(length=node.length, precision=node.precision) if is_sized else shown


class AdvancedXmlOutput(BatchTransform[AdvancedXmlOptions]):
    title = "XML output (advanced)"
    category = "Output"
    side_effect = "writes to a file"
    _files: XmlFiles | None = None

    @classmethod
    def has_side_effect(cls, options: AdvancedXmlOptions) -> bool:
        return options.operation is not Operation.VALUE

    @classmethod
    def describe(cls, options: AdvancedXmlOptions, given: Given) -> Description:
        layout, nodes, writes = given.input, options.filled_nodes(), []
        filling = [layout[node.field] for node in nodes]
        if options.operation is not Operation.VALUE:
            # Nodes in different places of the tree may have one name.
            columns: dict[str, Field] = {}
            for node, field in zip(nodes, filling, strict=True):
                name = node.name or field.name
                columns[name] = field.made_from(field, columns.get(name, field))
            writes = options.file.series(given, columns)
            writes += options.file.series(given, {}, "xsd") if options.generate_xsd else []
        if options.operation is not Operation.FILE:
            document = Field(given.resolve(options.value_field)).made_from(*filling)
            return Description((layout if options.keep_input_fields else Layout()).plus(document), writes=writes)
        # As in Hop, the rows go on with the formats of the tree.
        for node in nodes:
            layout = layout.replaced(node.field, options.formatted(layout[node.field], node).but(read_as=None))
        return Description(layout, writes=writes)

    def open(self) -> None:
        options = self.options
        self._xml = Woodstox(self.resolve(options.encoding))
        self._tree = TreeWriter(options.tree, self._xml)
        self._fills_field = options.operation is not Operation.FILE
        if self._fills_field and not self.resolve(options.value_field):
            raise HopError("The output field has no name")
        if options.operation is not Operation.VALUE:
            self._files = XmlFiles(self, options.file, self.resolve(options.encoding))
        self._nodes = options.filled_nodes()
        self._document: list[str] = []
        self._rows_in_document = 0

    def prepare(self, layout: Layout) -> None:
        self._layout = layout

    def process(self, batch: Batch) -> Batch:
        columns = {id(node): self._texts(batch, node) for node in self._nodes}
        for position in range(len(batch)):
            if not self._rows_in_document:
                self._start_document()
            try:
                self._write(self._tree.row({key: texts[position] for key, texts in columns.items()}))
            except HopError as error:
                self.emit(self._passed_on(batch.slice(0, position)))
                self.reject(batch, {position: RowError(str(error))})
            self._rows_in_document += 1
            if self._rows_in_document == self.options.file.rows_per_file:
                self._end_document(batch.slice(position, 1))
        self.counters.output += len(batch)
        self._last_row = batch.slice(-1)
        return self._passed_on(batch)

    def _passed_on(self, batch: Batch) -> Batch:
        if self._fills_field:
            return self._with_document(batch.slice(0, 0), None)
        for node in self._nodes:
            batch = batch.replace(node.field, batch.column(node.field), self.outgoing[node.field])
        return batch

    def finish(self) -> None:
        file = self.options.file
        if self._rows_in_document:
            self._end_document(self._last_row)
        elif self._files and not (self.counters.output or file.wait_for_rows or file.skip_if_empty):
            self._start_document(is_result=False)
            root = self.options.tree.root
            self._write(self._xml.element(root.name, [("xmlns", root.namespace)] * bool(root.namespace), None))

    def close(self) -> None:
        if self._files:
            self._files.close()

    def _texts(self, batch: Batch, node: TreeNode) -> list[str | None]:
        field = batch.layout[node.field]
        texts = convert(batch.carried(node.field), self.options.formatted(field, node), HopType.STRING)
        return only(texts, ~is_null(batch.column(node.field), field)).to_list()

    def _start_document(self, *, is_result: bool = True) -> None:
        options, line_end = self.options, self._tree.line_end
        if self._files:
            self._files.start(is_result=is_result)
        self._write(self._xml.declaration + line_end * options.line_after_declaration)
        if root := self.resolve(options.doctype_root):
            public, system = self.resolve(options.doctype_public), self.resolve(options.doctype_system)
            kind = " PUBLIC" if public else " SYSTEM" if system else ""
            names = "".join(f' "{name}"' for name in (public, system) if name)
            self._write(f"<!DOCTYPE {root}{kind}{names}>{line_end}")
        if address := self.resolve(options.stylesheet):
            kind = self.resolve(options.stylesheet_type) or "text/xsl"
            self._write(f'<?xml-stylesheet type="{kind}" href="{address}"?>{line_end}')

    def _write(self, text: str) -> None:
        if self._files:
            self._files.write(text.encode())
        if self._fills_field:
            self._document.append(text)

    def _end_document(self, last_row: Batch) -> None:
        self._write(self._tree.closed())
        if self._files:
            self._files.close()
            if self.options.generate_xsd:
                self._files.write_beside("xsd", schema_text(self.options.tree.root, self._layout, self._xml))
        if self._fills_field:
            self.emit(self._with_document(last_row, "".join(self._document)))
        self._document, self._rows_in_document = [], 0

    def _with_document(self, rows: Batch, document: str | None) -> Batch:
        rows = rows if self.options.keep_input_fields else rows.select([])
        return rows.extended(self.outgoing, repeated(document, HopType.STRING, len(rows)))
