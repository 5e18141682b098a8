"""Notices that a pipeline reads tables that it also writes. In doubt, it takes two names for the same table."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.connectors.databases.indirect_names import names_that_read_others, tables_with_triggers
from engine.connectors.databases.session import Session
from engine.connectors.databases.statements import Statement
from engine.runtime.pipeline import PipelineRun
from engine.runtime.transform import Transform

# For SQL or a table's name that comes with the rows.
ANY_TABLE = ""
# Smaller batches cost much time, and Hop's own transforms are further apart than this.
_SHORTEST_STEP = 100


Listing = Callable[[Session], list[str]]


@dataclass
class _Declared:
    """What the transforms of a pipeline and of its mappings have declared."""

    uses: list["TableUse"] = field(default_factory=list)
    is_in_step: bool = False
    # For a connection's name and a listing, the words of each name that it gave.
    names: dict[tuple[str, Listing], list[set[str]]] = field(default_factory=dict)


class TableUse:
    """Of one copy of a transform, which declares it in `open` and asks its questions once it runs.

    Tables are given as SQL, or by their name without a schema.
    """

    def __init__(self, transform: Transform[Any], session: Session) -> None:
        self._session, driver = session, session.dialect.driver_module
        self._is_sqlite, self._place = driver == "sqlite3", (driver, _place_of(session))
        # The words that name tables. An empty set stands for any table.
        self._read: set[str] | None = None
        self._written: set[str] | None = None
        self._reads_per_row = self._empties = self._is_read_per_row = False
        self._commit_size = 1
        self._pipelines = [transform.pipeline]
        while self._pipelines[-1].call.streams and isinstance(parent := self._pipelines[-1].parent, PipelineRun):
            self._pipelines.append(parent)
        self._declared: _Declared = self._pipelines[-1].shared.setdefault(TableUse, _Declared())
        self._declared.uses.append(self)

    def reads(self, tables: str, *, per_row: bool = True) -> None:
        self._read, self._reads_per_row = _words(tables), per_row
        for writer in self._other_writers:
            self._keep_in_step_if_needed(self, writer)

    def writes(self, tables: str, commit_size: int = 1, *, empties: bool = False) -> None:
        self._written, self._commit_size, self._empties = _words(tables), commit_size, empties
        for other in self._others:
            self._keep_in_step_if_needed(other, self)

    @property
    def reads_what_others_write(self) -> bool:
        return any(self._may_meet(self, writer) for writer in self._other_writers)

    @property
    def read_blocks_others(self) -> bool:
        """Whether a writer may have to wait as long as this one has a result open."""
        return any(
            self._is_sqlite or (writer._empties and self._may_meet(self, writer)) for writer in self._other_writers
        )

    @property
    def transaction_blocks_others(self) -> bool:
        """Whether another writer may wait for this one's commit, while this one waits for rows that cannot come."""
        return (self._is_sqlite or self._declared.is_in_step) and bool(self._other_writers)

    @property
    def truncation_blocks_readers(self) -> bool:
        return self._is_read_per_row and not self._is_sqlite

    @property
    def _others(self) -> list["TableUse"]:
        return [other for other in self._declared.uses if other is not self and other._place == self._place]

    @property
    def _other_writers(self) -> list["TableUse"]:
        return [other for other in self._others if other._written is not None]

    def _keep_in_step_if_needed(self, reader: "TableUse", writer: "TableUse") -> None:
        if reader._reads_per_row and self._may_meet(reader, writer):
            self._declared.is_in_step = writer._is_read_per_row = True
            for pipeline in (*reader._pipelines, *writer._pipelines):
                pipeline.exchange.keep_in_step(max(writer._commit_size, _SHORTEST_STEP))

    def _may_meet(self, reader: "TableUse", writer: "TableUse") -> bool:
        read, written = reader._read, writer._written
        if read is None or written is None:
            return False
        if not read or not written or read & written:
            return True
        indirect = [(read, names_that_read_others), (written, names_that_read_others), (written, tables_with_triggers)]
        return any(name <= words for words, listing in indirect for name in self._names(listing))

    def _names(self, listing: Listing) -> list[set[str]]:
        known, key = self._declared.names, (self._session.dialect.settings.name, listing)
        if key not in known:
            known[key] = list(filter(None, map(_words, listing(self._session))))
            # Asking has begun a writer's transaction, which on SQLite locks the file.
            self._session.commit()
        return known[key]


def _place_of(session: Session) -> str:
    """Differs only for what surely are different databases: a host has many names, and a pool renames databases."""
    dialect, name = session.dialect, session.dialect.address.database
    if dialect.driver_module == "psycopg":
        [(name,)] = Statement(session, "SELECT current_database()").fetch()
        return str(name)
    is_file = dialect.driver_module in ("sqlite3", "duckdb") and name not in ("", "memory", ":memory:")
    return str(Path(dialect.local_file(name)).resolve()) if is_file else ""


def _words(sql: str) -> set[str]:
    return set(re.findall(r"\w+", sql.lower()))
