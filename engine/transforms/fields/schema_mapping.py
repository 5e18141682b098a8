from engine.connectors.files.schema import SCHEMA, SchemaField, schema_fields
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given, Surroundings
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.convert import convert
from engine.values.field import Field, Layout
from engine.values.types import HopType, repeated


@options
class FieldMapping:
    stream_field: str = tag("fieldStream", default="", offers=FIELD)
    schema_field: str = tag("fieldSchemaDefinition", default="")


@options
class SchemaMappingOptions:
    schema: str = tag("schemaName", default="", refers_to=SCHEMA, label="Schema definition")
    mappings: list[FieldMapping] = tag("mappings/mapping", factory=list, label="Map schema fields to stream fields")


class SchemaMapping(BatchTransform[SchemaMappingOptions]):
    title = "Schema mapping"
    category = "Mapping"

    @classmethod
    def describe(cls, options: SchemaMappingOptions, given: Given) -> Description:
        schema, sources = _mapped(options, given)
        layout, fields = given.input, [field.but(origin=given.name) for field in schema]
        for position, name in sources.items():
            source = layout[name]
            fields[position] = schema[position].but(origin="", is_long=source.is_long).made_from(source)
        return Description(Layout(fields))

    def open(self) -> None:
        _, self._sources = _mapped(self.options, self)

    def process(self, batch: Batch) -> Batch:
        # As in Hop, a field that is mapped twice is converted both times with the formats of the later mapping.
        sources: dict[str, Field] = {}
        for position, source in self._sources.items():
            sources[source] = _formatted_as(sources.get(source, batch.layout[source]), self.outgoing[position])
        columns = []
        for position, target in enumerate(self.outgoing):
            if name := self._sources.get(position):
                columns.append(convert(batch.carried(name), sources[name], target.type))
            else:
                columns.append(repeated(None, target.type, len(batch)))
        return Batch.from_columns(self.outgoing, columns, len(batch))


def _mapped(options: SchemaMappingOptions, owner: Surroundings) -> tuple[Layout, dict[int, str]]:
    """The schema's fields, and by their positions the names of the stream's fields that fill them."""
    schema, sources = Layout(map(_field, schema_fields(owner, options.schema))), {}
    for mapping in options.mappings:
        if mapping.schema_field not in schema:
            raise HopError(f"The schema '{options.schema}' has no field '{mapping.schema_field}'")
        if mapping.stream_field:
            sources[schema.position(mapping.schema_field)] = mapping.stream_field
    return schema, sources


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
