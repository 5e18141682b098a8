"""Table output's changes to a table, to make it fit the stream."""

from engine.connectors.databases.dialect import Dialect
from engine.connectors.databases.statements import Statement
from engine.connectors.databases.table import Table
from engine.definitions.options import options
from engine.runtime.log import Log
from engine.values.field import Field, Layout
from engine.values.types import HopType


@options
class StructureOptions:
    auto_update_table_structure: bool = False
    always_drop_and_recreate: bool = False
    add_columns: bool = False
    drop_columns: bool = False
    change_column_types: bool = False


def fit_table(table: Table, wanted: Layout, allowed: StructureOptions, log: Log) -> None:
    session, dialect = table.session, table.session.dialect

    def run(sql: str) -> None:
        log.basic(" ".join(sql.split()))
        Statement(session, sql).execute()

    def add(field: Field) -> None:
        run(dialect.add_column_sql.format(table.name, dialect.column_definition(field)))

    def drop(field: Field) -> None:
        run(f"ALTER TABLE {table.name} DROP COLUMN {dialect.quote(field.name)}")

    exists = session.can_read(table.name)
    if exists and allowed.always_drop_and_recreate:
        run(f"DROP TABLE {table.name}")
    if not exists or allowed.always_drop_and_recreate:
        run(dialect.create_table_sql(table.name, wanted))
        return
    present = table.layout()
    for field in wanted:
        if field.name not in present:
            if allowed.add_columns:
                add(field)
        elif allowed.change_column_types and _needs_another_type(field, present[field.name], dialect):
            drop(field)
            add(field)
    for field in present:
        if allowed.drop_columns and field.name not in wanted:
            drop(field)


def _needs_another_type(field: Field, column: Field, dialect: Dialect) -> bool:
    # A column that would be made just as it is keeps its values.
    if dialect.column_type(field) == dialect.column_type(column):
        return False
    if field.type is not column.type:
        return True
    if field.type is HopType.STRING:
        return column.length >= 0 and not 0 <= field.length <= column.length
    return field.type in (HopType.NUMBER, HopType.BIG_NUMBER)
