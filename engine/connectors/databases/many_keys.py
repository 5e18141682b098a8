"""One statement that runs a query for several keys, where a database takes no arrays.

Its rows end with the number of their key, so that an ORDER BY can still give a column's position.
"""

from collections.abc import Sequence
from typing import NamedTuple

from engine.connectors.databases.columns import native_column
from engine.connectors.databases.statements import Statement
from engine.values.field import Field
from engine.values.types import HopType, Row, Value

_NUMBER = Field("row", HopType.INTEGER)


class ForManyKeys(NamedTuple):
    statement: Statement
    # Whether it takes every key's first value, then every key's second, and so on.
    by_column: bool

    def fetch(self, keys: Sequence[Row]) -> list[Row]:
        groups: Sequence[Sequence[Value]] = list(zip(*keys, strict=True)) if self.by_column else keys
        return self.statement.fetch([value for group in groups for value in group])


def as_a_union(single: Statement, returns: str, count: int) -> ForManyKeys:
    """`returns` is the query's list of columns."""
    rest = single.sql.removeprefix(f"SELECT {returns}")
    sql = " UNION ALL ".join(f"(SELECT {returns}, {n}{rest})" for n in range(count))
    return ForManyKeys(_numbered(single, sql, [*single.fields] * count), by_column=False)


def as_a_join(single: Statement, count: int) -> ForManyKeys | None:
    """For MySQL's temporary tables, which a statement may name only once.

    Unlike a column, a CASE of constants takes on the collation of what it is compared with, as a single value does.
    """
    if any(field.type not in (HopType.STRING, HopType.INTEGER) for field in single.fields):
        return None
    value = f"CASE hop_row {' '.join(f'WHEN {n} THEN ?' for n in range(count))} END"
    each = value.join(single.session.dialect.text.around_marks(single.sql))
    numbers = " UNION ALL ".join(f"SELECT {n} hop_row" for n in range(count))
    sql = f"SELECT hop_match.*, hop_row FROM ({numbers}) hop_rows, LATERAL ({each}) hop_match"
    fields = [field for field in single.fields for _ in range(count)]
    return ForManyKeys(_numbered(single, sql, fields), by_column=True)


def _numbered(single: Statement, sql: str, fields: list[Field]) -> Statement:
    statement = Statement(single.session, sql, fields)
    statement.columns = [*single.columns, native_column(_NUMBER)]
    return statement
