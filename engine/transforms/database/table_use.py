"""Notices that a pipeline reads tables that it also writes. In doubt, it takes two names for the same table."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.databases.indirect_names import names_that_read_others, tables_with_triggers
from engine.databases.session import Session
from engine.databases.statements import Statement
from engine.runtime.pipeline import PipelineRun
from engine.runtime.transform import Transform

# For SQL or a table's name that comes with the rows.
ANY_TABLE = ""
# Smaller batches cost much time, and Hop's own transforms are further apart than this.
_SHORTEST_STEP = 100


@dataclass
class _Declared:
    """What the transforms of a pipeline and of its mappings have declared, for one kind of database."""

    uses: list["TableUse"] = field(default_factory=list)
    names: dict[tuple[str, Callable[[Session], list[str]]], set[str]] = field(default_factory=dict)


class TableUse:
    """Of one copy of a transform, which declares it in `open` and asks its questions once it runs.

    Tables are given as SQL, or by their name without a schema.
    """

    def __init__(self, transform: Transform[Any], session: Session) -> None:
        self._session, self._pipeline = session, transform.pipeline
        self._is_sqlite = session.dialect.driver_module == "sqlite3"
        # The words that name tables. An empty set stands for any table.
        self._read: set[str] | None = None
        self._written: set[str] | None = None
        self._reads_per_row = self._empties = False
        self._commit_size = 1
        # The others that use this database, and those of them that write what this one reads.
        self._neighbours: set[TableUse] = set()
        self._writers: set[TableUse] = set()
        outermost = transform.pipeline
        while outermost.call.streams and isinstance(outermost.parent, PipelineRun):
            outermost = outermost.parent
        self._outermost = outermost
        self._declared: _Declared = outermost.shared.setdefault((TableUse, session.dialect.driver_module), _Declared())
        self._place = _place_of(session)
        self._declared.uses.append(self)

    def reads(self, tables: str, *, per_row: bool = True) -> None:
        self._read, self._reads_per_row = _words(tables), per_row
        self._meet_the_others()

    def writes(self, tables: str, commit_size: int = 1, *, empties: bool = False) -> None:
        self._written, self._commit_size, self._empties = _words(tables), commit_size, empties
        self._meet_the_others()

    @property
    def reads_what_others_write(self) -> bool:
        return bool(self._writers)

    @property
    def read_blocks_others(self) -> bool:
        """Whether a writer may have to wait as long as this one has a result open."""
        return self._has_writing_neighbour if self._is_sqlite else any(writer._empties for writer in self._writers)

    @property
    def transaction_blocks_others(self) -> bool:
        """Whether another writer may wait for this one's commit, while this one waits for rows that cannot come."""
        return self._has_writing_neighbour and (self._is_sqlite or self._is_in_step)

    @property
    def truncation_blocks_others(self) -> bool:
        return not self._is_sqlite and any(
            self in other._writers and other._reads_per_row for other in self._neighbours
        )

    @property
    def _has_writing_neighbour(self) -> bool:
        return any(other._written is not None for other in self._neighbours)

    @property
    def _is_in_step(self) -> bool:
        return bool(self._outermost.shared.get(TableUse))

    def _meet_the_others(self) -> None:
        for other in tuple(self._declared.uses):
            if other is self or (self._written is None and other._written is None) or self._place != other._place:
                continue
            self._neighbours.add(other)
            other._neighbours.add(self)
            for reader, writer in ((self, other), (other, self)):
                if self._may_meet(reader._read, writer._written):
                    reader._writers.add(writer)
                    if reader._reads_per_row:
                        self._keep_in_step(reader, writer)

    def _keep_in_step(self, reader: "TableUse", writer: "TableUse") -> None:
        self._outermost.shared[TableUse] = True
        for pipeline in (reader._pipeline, writer._pipeline, self._outermost):
            pipeline.exchange.keep_in_step(max(writer._commit_size, _SHORTEST_STEP))

    def _may_meet(self, read: set[str] | None, written: set[str] | None) -> bool:
        if read is None or written is None:
            return False
        if not read or not written or read & written:
            return True
        return any(
            name <= words
            for words, listing in (
                (read, names_that_read_others),
                (written, names_that_read_others),
                (written, tables_with_triggers),
            )
            for name in map(_words, self._names(listing))
        )

    def _names(self, listing: Callable[[Session], list[str]]) -> set[str]:
        known = self._declared.names
        key = self._session.dialect.settings.name, listing
        if key not in known:
            known[key] = set(listing(self._session))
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
