from engine.connectors.files.schema import SCHEMA, SchemaField, schema_fields
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.convert import convert
from engine.values.field import Field, Layout
from engine.values.types import HopType, repeated


@options
class FieldMapping:
    stream_field: str = tag("fieldStream", default="")
    schema_field: str = tag("fieldSchemaDefinition", default="")


@options
class SchemaMappingOptions:
    schema: str = tag("schemaName", default="", refers_to=SCHEMA)
    mappings: list[FieldMapping] = tag("mappings/mapping", factory=list)


class SchemaMapping(BatchTransform[SchemaMappingOptions]):
    title = "Schema mapping"

    def open(self) -> None:
        schema = Layout(map(_field, schema_fields(self, self.options.schema)))
        self._sources: dict[int, str] = {}
        for mapping in self.options.mappings:
            if mapping.schema_field not in schema:
                raise HopError(f"The schema '{self.options.schema}' has no field '{mapping.schema_field}'")
            if mapping.stream_field:
                self._sources[schema.position(mapping.schema_field)] = mapping.stream_field
        self._layout = Layout(
            field.but(origin="" if position in self._sources else self.name) for position, field in enumerate(schema)
        )

    def process(self, batch: Batch) -> Batch:
        # As in Hop, a field that is mapped twice is converted both times with the formats of the later mapping.
        sources: dict[str, Field] = {}
        for position, source in self._sources.items():
            sources[source] = _formatted_as(sources.get(source, batch.layout[source]), self._layout[position])
        columns = []
        for position, target in enumerate(self._layout):
            if name := self._sources.get(position):
                values = convert(batch.carried(name), sources[name], target.type)
                columns.append((target.but(is_long=sources[name].is_long), values))
            else:
                columns.append((target, repeated(None, target.type, len(batch))))
        return Batch.of(columns, len(batch))


def _field(declared: SchemaField) -> Field:
    """Only the settings that suit the field's type count."""
    field = Field(declared.name, declared.type, declared.length, declared.precision, trim=declared.trim)
    if field.type.is_numeric or field.type.is_temporal:
        field = field.but(mask=declared.format, rounding=declared.rounding or field.rounding)
    if field.type in (HopType.NUMBER, HopType.BIG_NUMBER):
        field = field.but(decimal=declared.decimal, group=declared.group, currency=declared.currency)
    return field.but(comments=declared.comment)


def _formatted_as(source: Field, target: Field) -> Field:
    return source.but(
        mask=target.mask or source.mask,
        decimal=target.decimal or source.decimal,
        group=target.group or source.group,
        currency=target.currency or source.currency,
    )
