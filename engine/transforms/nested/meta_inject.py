from collections.abc import Mapping

from engine.definitions.node import Node, parse_xml, to_xml
from engine.definitions.options import DEFINITION, PATH, RUN_CONFIGURATION, SOURCE, options, tag
from engine.definitions.parsing import Definition, parse_definition
from engine.runtime.description import Description, Given, Write
from engine.runtime.parameters import pipeline_call
from engine.runtime.transform import Transform
from engine.transforms.nested.injection import Injected, inject
from engine.transforms.nested.streamed_pipeline import StreamedPipeline
from engine.values.batch import Batch
from engine.values.field import Layout, OpenLayout
from engine.values.types import HopType


@options
class InjectionMapping:
    transform: str = tag("target_transform_name", default="", label="Target transform")
    key: str = tag("target_attribute_key", default="", label="Injection key")
    source: str = tag("source_transform", default="", refers_to=SOURCE, label="Source transform")
    # The value itself, where there is no source.
    field: str = tag("source_field", default="", label="Source field")


@options
class MetaInjectOptions:
    filename: str = tag(default="", refers_to=DEFINITION, label="Pipeline")
    run_configuration: str = tag(default="", offers=RUN_CONFIGURATION)
    mappings: list[InjectionMapping] = tag("mappings/mapping", factory=list)
    output_of: str = tag("source_transform", default="", label="Transform to read from")
    stream_from: str = tag("stream_source_transform", default="", refers_to=SOURCE, label="Streaming source transform")
    stream_to: str = tag("stream_target_transform", default="", label="Streaming target transform")
    target_file: str = tag(default="", refers_to=PATH)
    create_parent_folder: bool = False
    no_execution: bool = False
    allows_empty_source: bool = tag("allow_empty_stream_on_execution", default=False, label="Allow empty stream to run")


class MetaInject(Transform[MetaInjectOptions]):
    title = "ETL metadata injection"
    category = "Transform"

    @classmethod
    def describe(cls, options: MetaInjectOptions, given: Given) -> Description:
        """What the template reads, writes and gives out rests on the rows that are injected."""
        sources = {name: given.info(name) for name in given.sources if name != options.stream_from.lower()}
        uses = [
            sources[each.source.lower()][each.field]
            for each in options.mappings
            if each.source and each.source.lower() in sources
        ]
        writes = [Write(given.file(options.target_file))] if given.text(options.target_file) else []
        gives_rows = options.output_of and not options.no_execution
        return Description(OpenLayout() if gives_rows else given.presumed(Layout()), uses=uses, writes=writes)

    def open(self) -> None:
        streaming = self.options.stream_from
        self._template = self.load_pipeline(self.options.filename)
        self._stream = self.info_stream(streaming) if streaming else None
        self._sources = {name: self.info_stream(name) for name in self.copy.incoming if name != streaming.lower()}

    def run(self) -> None:
        rows = {name: inlet.read_all() for name, inlet in self._sources.items()}
        filled = [name for name, batch in rows.items() if len(batch)]
        if (self.copy.incoming and not filled) or (len(filled) < len(rows) and not self.options.allows_empty_source):
            self.log.basic("The template is not run, since there are no rows to inject")
            return
        root, with_secrets = self._injected(rows)
        injected = to_xml(root)
        if self.resolve(self.options.target_file) and not self.context.preview:
            self._save(injected)
        if not self.options.no_execution:
            definition = parse_definition(injected, self._template.uri)
            if with_secrets:
                _replace_texts(root, with_secrets)
                definition.masked_content = to_xml(root)
            self._execute(definition)

    def _injected(self, rows: Mapping[str, Batch]) -> tuple[Node, dict[str, str]]:
        """Also gives the injected texts that hold a secret, each with its masked form."""
        by_transform: dict[str, dict[str, Injected]] = {}
        for mapping in self.options.mappings:
            if not mapping.source:
                values = Injected([self.resolve(mapping.field) or None], is_constant=True)
            elif source := rows.get(mapping.source.lower()):
                values = Injected(_texts(source, mapping.field))
            else:
                continue
            by_transform.setdefault(mapping.transform.lower(), {})[mapping.key] = values
        texts = {text for keys in by_transform.values() for each in keys.values() for text in each.values if text}
        mask = self.execution.context.secrets
        with_secrets = {text: mask(text) for text in texts if any(secret in text for secret in mask.spellings)}
        root = parse_xml(self._template.content, self._template.uri)
        for transform in root.all("transform"):
            if injections := by_transform.pop(transform.get("name").lower(), None):
                for key in inject(transform, injections):
                    self.log.error(f"Transform '{transform.get('name')}' has no injection key {key}")
        for name in by_transform:
            self.log.error(f"The template has no transform named '{name}'")
        return root, with_secrets

    def _save(self, injected: bytes) -> None:
        target = self.locate(self.options.target_file)
        if self.options.create_parent_folder:
            target.parent.make_folders()
        with target.open("wb") as file:
            file.write(injected)

    def _execute(self, definition: Definition) -> None:
        call = pipeline_call(definition, self.variables, (), pass_all=True)
        call.run_configuration = self.options.run_configuration
        streamed = StreamedPipeline(self, definition, call)
        if self._stream:
            streamed.feed(self.options.stream_to, self._stream.with_layout())
        if self.options.output_of:
            streamed.tap(streamed.child.copies_of(self.options.output_of)[0], self.emit)
        lines = streamed.run().lines
        self.counters.read, self.counters.written, self.counters.rejected = lines.read, lines.written, lines.rejected
        self.counters.input, self.counters.output, self.counters.updated = lines.input, lines.output, lines.updated


def _replace_texts(node: Node, replacements: Mapping[str, str]) -> None:
    node.text = replacements.get(node.text, node.text)
    for child in node.children:
        _replace_texts(child, replacements)


def _texts(rows: Batch, field: str) -> list[str | None]:
    """Whole numbers without their mask, which may pad or group them."""
    column = rows.column(field).cast(str) if rows.layout[field].type is HopType.INTEGER else rows.text(field)
    return column.to_list()
