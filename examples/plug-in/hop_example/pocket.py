"""A type of database. Python's SQLite driver stands in for a real one, so that it runs anywhere."""

import sqlite3
from collections.abc import Sequence
from typing import Any

from engine.api.plugins import Column, Connection, Dialect, Field, HopType, native_column

_TYPES = {int: HopType.INTEGER, float: HopType.NUMBER, bytes: HopType.BINARY}


class Pocket(Dialect):
    driver_module = "sqlite3"
    version_sql = "SELECT 'Pocket ' || sqlite_version()"
    truncate_sql = "DELETE FROM {}"
    other_types = {HopType.BINARY: "BLOB"}

    @property
    def file(self) -> str:
        return self.local_file(self.address.database)

    def connect(self) -> Connection:
        return PocketConnection(self, sqlite3.connect(self.file, isolation_level=None, check_same_thread=False))

    def number_type(self, field: Field) -> str:
        return "INTEGER" if field.type is HopType.INTEGER else "REAL"

    def text_type(self, length: int) -> str:
        return "TEXT"


class PocketConnection(Connection):
    def columns(self, cursor: Any, statement: Any, first_rows: Sequence[Sequence[Any]]) -> list[Column]:
        """Most drivers tell the types in `cursor.description`. This one leaves them to the values."""
        columns = []
        for position, (name, *_) in enumerate(cursor.description):
            value = next((row[position] for row in first_rows if row[position] is not None), None)
            columns.append(native_column(Field(name, _TYPES.get(type(value), HopType.STRING))))
        return columns

    def cancel(self) -> None:
        self.raw.interrupt()
