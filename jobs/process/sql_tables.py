"""The tables in the SQL that a job sends. The warm process has sqlglot loaded, so a statement takes a millisecond."""

import re
from functools import lru_cache

import sqlglot

from engine.connectors.databases.dialect import Dialect
from engine.connectors.databases.sql_reading import read_sql
from engine.values.datasets import Dataset
from jobs import limits

_VALUE = re.compile(r"""("[^"]*"|`[^`]*`|\[[^\]]*\])|'[^']*'|\b\d+\b""")
_CHANGES_ROWS = re.compile(r"\s*(insert|update|delete|merge|replace|truncate|load)\s", re.IGNORECASE)
_READS_NO_ROW = re.compile(r"SELECT .* WHERE 1 = 0")
# What the engine asks or makes for its own sake.
_NO_DATA = re.compile(
    r"(information_schema|pg_catalog|sys)\..*|sqlite_(master|schema)|all_(triggers|views|objects)|hop_copy_\w{32}"
    r"|pg_(attr\w+|class|collation|constraint|index|inherits|namespace|proc|trigger|type)",
    re.IGNORECASE,
)


def load_grammars() -> None:
    for name in ("postgres", "mysql", "sqlite", "tsql", "oracle", "duckdb"):
        sqlglot.Dialect.get_or_raise(name)


@lru_cache(maxsize=32)
def shape_of(sql: str) -> str:
    """The same for statements that differ only in their values."""
    return _VALUE.sub(r"\1", sql)


class SqlTables:
    def __init__(self) -> None:
        self.has_left_out = False
        self._room = limits.JOB_SQL_CHARACTERS
        self._known: dict[tuple[str, str, str], list[tuple[Dataset, bool]]] = {}

    def tables_in(self, sql: str, dialect: Dialect) -> list[tuple[Dataset, bool]]:
        """Each with whether it is written."""
        key = (dialect.settings.name, dialect.target, shape_of(sql))
        if key in self._known:
            return self._known[key]
        if len(sql) > self._room:
            self.has_left_out = True
            return []
        self._room -= len(sql)
        found = self._known[key] = []
        if not _READS_NO_ROW.fullmatch(sql):
            facts = read_sql(sql, dialect.settings.name, dialect, single=True)
            tables = [*((each, False) for each in facts.reads), *((each.dataset, True) for each in facts.writes)]
            self.has_left_out |= bool(_CHANGES_ROWS.match(sql)) and not facts.writes
            found += (each for each in tables if not _NO_DATA.fullmatch(each[0].name))
        return found
