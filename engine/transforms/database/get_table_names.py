from collections.abc import Callable, Iterator

from engine.connectors.databases.settings import ConnectionOptions
from engine.connectors.databases.statements import Statement
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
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
    schema_in_field: bool = tag("dynamicSchema", default=False, label="Get schema from field")
    schema_field: str = tag("schemaNameField", "schenameNameField", default="", offers=FIELD, when="schema_in_field")
    name_field: str = tag("tablenamefieldname", default="", label="Table name field")
    kind_field: str = tag("objecttypefieldname", default="", label="Object type field")
    is_system_field: str = tag("issystemobjectfieldname", default="", label="Is system object field")
    sql_field: str = tag("sqlcreationfieldname", default="", label="Creation SQL field")
    add_schema: bool = tag("addSchemaInOutput", default=False, label="Add schema in object name")
    catalogs: bool = tag("includeCatalog", default=False, label="Include catalogs")
    schemas: bool = tag("includeSchema", default=False, label="Include schemas")
    tables: bool = tag("includeTable", default=False, label="Include tables")
    views: bool = tag("includeView", default=False, label="Include views")
    procedures: bool = tag("includeProcedure", default=False, label="Include procedures")
    synonyms: bool = tag("includeSynonym", default=False, label="Include synonyms")

    @property
    def kinds(self) -> list[str]:
        names = ("CATALOG", "SCHEMA", "TABLE", "VIEW", "PROCEDURE", "SYNONYM")
        chosen = (self.catalogs, self.schemas, self.tables, self.views, self.procedures, self.synonyms)
        return [name for name, is_chosen in zip(names, chosen, strict=True) if is_chosen]

    def fields(self, resolve: Callable[[str], str]) -> list[Field]:
        """One without a name is left out of the rows."""
        return [
            Field(resolve(self.name_field), length=_TEXT_LENGTH),
            Field(resolve(self.kind_field), length=_TEXT_LENGTH),
            Field(resolve(self.is_system_field), HopType.BOOLEAN),
            Field(resolve(self.sql_field), length=_TEXT_LENGTH),
        ]


class GetTableNames(Connected[GetTableNamesOptions], RowTransform[GetTableNamesOptions]):
    title = "Get table names"
    category = "Input"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: GetTableNamesOptions, given: Given) -> Description:
        layout = given.input if options.schema_in_field else Layout()
        uses = [layout[options.schema_field]] if options.schema_in_field else []
        return Description(layout.plus(*(field for field in options.fields(given.resolve) if field.name)), uses=uses)

    def open(self) -> None:
        declared = self.options
        if not declared.name_field:
            raise HopError("No field is set for the names")
        if not declared.kinds:
            raise HopError("No kind of object is chosen to be listed")
        self._fields = declared.fields(self.resolve)
        super().open()

    def run(self) -> None:
        if self.options.schema_in_field:
            super().run()
            return
        self.emit(Batch.from_rows(self.description().output, list(self._objects(self.resolve(self.options.schema)))))

    def prepare(self, layout: Layout) -> None:
        super().prepare(layout)
        self._position, self._field = layout.position(self.options.schema_field), layout[self.options.schema_field]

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
