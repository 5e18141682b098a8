from collections.abc import Iterator

from engine.connectors.databases.settings import ConnectionOptions
from engine.connectors.databases.statements import Statement
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.transform import RowTransform
from engine.transforms.database.connected import Connected
from engine.values.batch import Batch
from engine.values.convert import convert_value
from engine.values.field import Field, Layout
from engine.values.types import HopType, Row

_TEXT_LENGTH = 500


@options
class GetTableNamesOptions(ConnectionOptions):
    schema: str = tag("schemaname", default="")
    schema_in_field: bool = tag("dynamicSchema", default=False)
    schema_field: str = tag("schemaNameField", "schenameNameField", default="")
    name_field: str = tag("tablenamefieldname", default="")
    kind_field: str = tag("objecttypefieldname", default="")
    is_system_field: str = tag("issystemobjectfieldname", default="")
    sql_field: str = tag("sqlcreationfieldname", default="")
    add_schema: bool = tag("addSchemaInOutput", default=False)
    catalogs: bool = tag("includeCatalog", default=False)
    schemas: bool = tag("includeSchema", default=False)
    tables: bool = tag("includeTable", default=False)
    views: bool = tag("includeView", default=False)
    procedures: bool = tag("includeProcedure", default=False)
    synonyms: bool = tag("includeSynonym", default=False)

    @property
    def kinds(self) -> list[str]:
        names = ("CATALOG", "SCHEMA", "TABLE", "VIEW", "PROCEDURE", "SYNONYM")
        chosen = (self.catalogs, self.schemas, self.tables, self.views, self.procedures, self.synonyms)
        return [name for name, is_chosen in zip(names, chosen, strict=True) if is_chosen]


class GetTableNames(Connected[GetTableNamesOptions], RowTransform[GetTableNamesOptions]):
    title = "Get table names"
    supports_error_hop = True

    def open(self) -> None:
        declared = self.options
        if not declared.name_field:
            raise HopError("No field is set for the names")
        if not declared.kinds:
            raise HopError("No kind of object is chosen to be listed")
        self._fields = [
            Field(self.resolve(declared.name_field), length=_TEXT_LENGTH),
            Field(self.resolve(declared.kind_field), length=_TEXT_LENGTH),
            Field(self.resolve(declared.is_system_field), HopType.BOOLEAN),
            Field(self.resolve(declared.sql_field), length=_TEXT_LENGTH),
        ]
        super().open()

    def run(self) -> None:
        if self.options.schema_in_field:
            super().run()
            return
        layout = Layout(field for field in self._fields if field.name)
        self.emit(Batch.from_rows(layout, list(self._objects(self.resolve(self.options.schema)))))

    def output_layout(self, layout: Layout) -> Layout:
        self._position, self._field = layout.position(self.options.schema_field), layout[self.options.schema_field]
        return layout.plus(*(field for field in self._fields if field.name))

    def process_row(self, row: Row) -> Iterator[Row]:
        schema = convert_value(row[self._position], self._field, HopType.STRING) or ""
        return (row + found for found in self._objects(schema))

    def _objects(self, only_schema: str) -> Iterator[Row]:
        dialect = self.session.dialect
        for kind in self.options.kinds:
            found = Statement(self.session, sql).fetch() if (sql := dialect.catalog_sql.get(kind)) else []
            if kind == "SCHEMA" and only_schema:
                found = [(only_schema, only_schema)]
            is_relation = kind in ("TABLE", "VIEW", "SYNONYM")
            named = [
                (dialect.table(schema if self.options.add_schema else "", name) if is_relation else name, schema, name)
                for schema, name in found
                if not is_relation or not only_schema or schema in (only_schema, "")
            ]
            for shown, schema, name in sorted(named, key=lambda each: each[0].lower()):
                creation = self._creation(shown, schema, name) if kind == "TABLE" and self.options.sql_field else None
                values = (shown, kind, dialect.is_system_table(name), creation)
                yield tuple(value for value, field in zip(values, self._fields, strict=True) if field.name)

    def _creation(self, shown: str, schema: str, name: str) -> str:
        dialect = self.session.dialect
        keys = Statement(self.session, dialect.primary_key_sql, [Field("schema"), Field("table")]).fetch([schema, name])
        constraints = [f"PRIMARY KEY ({', '.join(dialect.quote(key) for (key,) in keys)})"] if keys else []
        exact = ".".join(dialect.quote_exactly(part) for part in (schema, name) if part)
        return dialect.create_table_sql(shown, self.session.table_layout(exact), *constraints) + ";"
