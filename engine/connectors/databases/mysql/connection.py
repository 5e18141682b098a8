import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from engine.connectors.databases.columns import Column
from engine.connectors.databases.connection import Binder, Connection
from engine.connectors.databases.mysql.connecting import log_in
from engine.connectors.databases.mysql.reading import column_for
from engine.connectors.databases.statements import Statement
from engine.values.field import Field, Layout
from engine.values.moments import to_datetime
from engine.values.types import HopType

if TYPE_CHECKING:
    from engine.connectors.databases.mysql.dialect import MySQL

_LAST_LIMIT = re.compile(r"\blimit\s+\d+\s*((,|offset)\s*\d+\s*)?$", re.IGNORECASE)
_DEADLOCK = 1213
# A bit of the server's status.
_NO_BACKSLASH_ESCAPES = 512


class MySQLConnection(Connection):
    dialect: "MySQL"
    percent_marks = True
    queries_in_a_union = 200

    def __init__(self, dialect: "MySQL", raw: Any) -> None:
        super().__init__(dialect, raw)
        self._follow_sql_mode()

    @contextmanager
    def around(self, sql: str) -> Iterator[None]:
        yield
        self._follow_sql_mode()

    def _follow_sql_mode(self) -> None:
        self.follow_backslashes(not self.raw.server_status & _NO_BACKSLASH_ESCAPES)

    def cancel(self) -> None:
        with closing(log_in(self.dialect, self.raw.host, self.raw.port)) as other:
            other.cursor().execute("KILL QUERY %s", [self.raw.thread_id()])

    def close(self) -> None:
        if self.raw.open:
            self.raw.close()

    def begin(self) -> None:
        # Unlike BEGIN, this outlasts the commit that DDL causes.
        self.raw.autocommit(False)
        self.in_transaction = True

    def fields_without_rows(self, statement: Statement) -> Layout | None:
        # It has to be run, and a function that it calls might write.
        self.command("SET SESSION TRANSACTION READ ONLY")
        self.command("SET SESSION sql_select_limit = 0")
        # A limit of its own would come before the session's.
        unlimited = Statement(statement.session, _LAST_LIMIT.sub("", statement.sql), statement.fields)
        return super().fields_without_rows(unlimited)

    def is_fatal(self, error: Exception) -> bool:
        return not self.raw.open or error.args[:1] == (_DEADLOCK,)

    def explain(self, error: Exception) -> str:
        return str(error.args[-1]) if error.args else str(error)

    def moment_binder(self, field: Field) -> Binder:
        if field.type is HopType.TIMESTAMP:
            return lambda moment: str(to_datetime(moment, field.type, self.dialect.stored_zone))
        bind = super().moment_binder(field)
        return lambda moment: str(bind(moment))

    def changed_rows(self, cursor: Any, statement: Statement) -> int:
        return 0 if cursor.description else super().changed_rows(cursor, statement)

    def drain(self, cursor: Any) -> None:
        super().drain(cursor)
        while cursor.nextset():
            super().drain(cursor)

    @contextmanager
    def cursor(self) -> Iterator[Any]:
        cursor = self.raw.cursor()
        try:
            yield cursor
        except BaseException:
            # Closing a cursor reads what is left of its result, which may be huge.
            if self.raw.open and cursor._result and cursor._result.unbuffered_active:
                self.cancel()
            with suppress(self.error):
                cursor.close()
            raise
        cursor.close()

    def columns(self, cursor: Any, statement: Statement, first_rows: Sequence[Sequence[Any]]) -> list[Column]:
        # Only these, and not the DB-API description, tell binary from text and signed from unsigned.
        return [column_for(described, self.dialect) for described in cursor._result.fields]
