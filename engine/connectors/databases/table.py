"""A table, and the inserts, updates and deletes that transforms make for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from engine.connectors.databases.dialect import Dialect
from engine.connectors.databases.session import Session
from engine.connectors.databases.statements import Statement
from engine.errors import HopError, RowError
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import Value

if TYPE_CHECKING:
    from engine.connectors.databases.bulk import BulkAccess

EQUAL_OR_BOTH_NULL = "= ~NULL"
NULL_OR_AT_MOST = "NULL OR <="


class Parameter(NamedTuple):
    """A value that is stored in a column, or compared with it."""

    column: str
    field: Field


@dataclass(frozen=True)
class Condition:
    column: str
    operator: str
    # One for each `?` in its SQL.
    fields: tuple[Field, ...]

    def sql(self, dialect: Dialect) -> str:
        column = dialect.quote(self.column)
        if self.operator == EQUAL_OR_BOTH_NULL:
            return f"({column} = ? OR ({column} IS NULL AND {dialect.null_test_sql}))"
        if self.operator == NULL_OR_AT_MOST:
            return f"({column} IS NULL OR {column} <= ?)"
        return f"{column} {self.operator} {' AND '.join('?' * len(self.fields))}"


class Table:
    # Whether a statement fails if it names the table twice.
    is_named_only_once = False

    def __init__(self, session: Session, schema: str, name: str) -> None:
        if not name.strip():
            raise HopError("No table name is set")
        self.session, self.quote = session, session.dialect.quote
        self.name = session.dialect.table(schema, name)

    @classmethod
    def temporary(cls, session: Session, name: str) -> "Table":
        """One that has no schema, even where the connection prefers one."""
        table = cls(session, "", name)
        table.name = name
        return table

    @cached_property
    def bulk(self) -> "BulkAccess | None":
        return self.session.connection.bulk_table(self.session, self.name)

    def layout(self) -> Layout:
        return self.session.table_layout(self.name)

    def where(self, conditions: Sequence[Condition]) -> str:
        if not conditions:
            raise HopError("No key fields are set")
        return " AND ".join(condition.sql(self.session.dialect) for condition in conditions)


class Change:
    """Its values are those of its assignments, then those of its conditions."""

    def __init__(
        self, table: Table, assignments: Sequence[Parameter] = (), conditions: Sequence[Condition] = ()
    ) -> None:
        self.table, self.assignments, self.conditions = table, assignments, conditions
        self.columns = [table.quote(assignment.column) for assignment in assignments]
        self.parameters = [*assignments, *parameters_of(conditions)]
        self.statement = Statement(table.session, self.sql(), [parameter.field for parameter in self.parameters])
        self.statement.stores_in(table.name, self.columns)
        self.layout = Layout(self.statement.fields)

    def sql(self) -> str:
        raise NotImplementedError

    def execute_all(self, rows: Batch) -> None:
        """Unless they are inserted, the caller knows that no two rows touch the same row of the table."""
        bulk = self.table.bulk
        if bulk and bulk.is_plain and bulk.knows(self.parameters):
            bulk.apply(self, rows)
        else:
            with self.table.session.running(self.statement.sql) as connection:
                connection.insert_all(self.statement, rows)

    def keeps(self, key: Parameter) -> bool:
        """Whether a row that it writes has in the key's column the value that was searched for."""
        assigned = [field for column, field in self.assignments if column.lower() == key.column.lower()]
        return assigned == [key.field] or not (assigned or isinstance(self, Insert))


class Insert(Change):
    def sql(self) -> str:
        if not self.columns:
            raise HopError(f"There are no fields to insert into {self.table.name}")
        return (
            f"INSERT INTO {self.table.name} ({', '.join(self.columns)}) VALUES ({', '.join('?' * len(self.columns))})"
        )

    def execute_for_key(self, values: Sequence[Value], option: str, key: str = "") -> int:
        """Returns the key that the database made for `option`, from the column `key` or else from the table's first."""
        with self.table.session.running(self.statement.sql) as connection:
            made = connection.insert_for_key(self.statement, self.statement.bind(values), key and self.table.quote(key))
        if not str(made).lstrip("-").isdigit():
            column = f"column '{key}'" if key else f"first column, '{self.table.layout().names[0]}',"
            got = "nothing" if made is None else f"[{made}]"
            raise RowError(
                f'"{option}" is on, but the {column} of {self.table.name} got {got} from the database and not a whole '
                "number. Make it a column that numbers the rows, or switch that option off"
            )
        return int(made)


class Update(Change):
    def sql(self) -> str:
        settings = ", ".join(f"{column} = ?" for column in self.columns)
        return f"UPDATE {self.table.name} SET {settings} WHERE {self.table.where(self.conditions)}"


class Delete(Change):
    def sql(self) -> str:
        return f"DELETE FROM {self.table.name} WHERE {self.table.where(self.conditions)}"


def parameters_of(conditions: Sequence[Condition]) -> list[Parameter]:
    return [Parameter(condition.column, field) for condition in conditions for field in condition.fields]
