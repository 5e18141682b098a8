"""What PostgreSQL's catalog says of a table, to tell whether one statement for many rows does what many do."""

from dataclasses import dataclass

from engine.connectors.databases.session import Session
from engine.connectors.databases.statements import Statement
from engine.values.field import Field
from engine.values.types import Row

# A domain counts as the type that it is over: a cast to the domain itself would cut a value that is too long.
# A composite type counts as a record, as it does for a parameter that is compared with it.
_COLUMNS = """
    WITH RECURSIVE typed (relation, number, type, modifier) AS (
        SELECT attrelid, attnum, atttypid, atttypmod FROM pg_attribute
        WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT relation, number, typbasetype, typtypmod FROM typed JOIN pg_type t ON t.oid = type AND typtype = 'd'
    )
    SELECT attname, CASE base.typtype WHEN 'c' THEN 'record' ELSE format_type(type, -1) END, modifier,
        coalesce(collisdeterministic, true), attidentity = 'a',
        attidentity <> '' OR concat(pg_get_expr(adbin, adrelid), own.typdefault) LIKE '%nextval(%',
        attgenerated <> '',
        EXISTS (
            SELECT FROM pg_index WHERE indrelid = attrelid AND (indisunique OR indisexclusion)
            AND (attnum = ANY (indkey) OR indexprs IS NOT NULL OR indpred IS NOT NULL)
        ),
        EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid AND indkey[0] = attnum AND indpred IS NULL)
    FROM typed
    JOIN pg_type base ON base.oid = type AND base.typtype <> 'd'
    JOIN pg_attribute ON attrelid = relation AND attnum = number
    JOIN pg_type own ON own.oid = atttypid
    LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    LEFT JOIN pg_collation c ON c.oid = attcollation
"""
_UNIQUE_KEYS = """
    SELECT indexrelid, attname FROM pg_index
    JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
    WHERE indrelid = to_regclass(?) AND indisunique AND indisvalid AND indexprs IS NULL AND indpred IS NULL
"""
# Whether nothing on the table or its partitions can tell one statement from many, and whether rows are stored.
_IS_PLAIN = """
    WITH RECURSIVE family (member) AS (
        SELECT to_regclass(?)::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = member
    )
    SELECT bool_and(
        relkind IN ('r', 'p') AND NOT relhasrules AND NOT relrowsecurity
        AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = member AND (tgdeferrable OR NOT tgisinternal))
        AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = member AND confrelid = member)
    ), bool_and(relkind IN ('r', 'p', 'm'))
    FROM family JOIN pg_class ON oid = member
"""


@dataclass(frozen=True)
class ColumnFacts:
    type: str
    modifier: int
    equals_bytewise: bool
    always_generated: bool
    draws_numbers: bool
    is_computed: bool
    is_unique: bool
    leads_an_index: bool

    @property
    def rounds_whole_numbers(self) -> bool:
        """Of a numeric, whose modifier is 4 more than its precision and its scale, a signed number of 11 bits."""
        return self.modifier > 0 and bool((self.modifier - 4) & 0x400)


def columns_of(session: Session, table: str) -> dict[str, ColumnFacts]:
    return {column: ColumnFacts(*facts) for column, *facts in _ask(session, _COLUMNS, table)}


def is_plain_and_stored(session: Session, table: str) -> tuple[bool, bool]:
    [(is_plain, is_stored)] = _ask(session, _IS_PLAIN, table)
    return is_plain, is_stored


def unique_keys(session: Session, table: str) -> list[set[str]]:
    keys: dict[int, set[str]] = {}
    for index, column in _ask(session, _UNIQUE_KEYS, table):
        keys.setdefault(index, set()).add(column)
    return list(keys.values())


def _ask(session: Session, sql: str, table: str) -> list[Row]:
    return Statement(session, sql, [Field("table")]).fetch([table])
