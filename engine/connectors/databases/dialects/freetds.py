"""A connection on pymssql's lower module, `_mssql`, and so on FreeTDS.

The upper module cannot break off a query, and its cursor runs on from one result's rows into the next one's.
"""

import os
import re
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from pymssql import DatabaseError, _mssql

from engine.errors import RowError

# A result whose one column has this name tells how many rows the statement before it changed.
COUNT_COLUMN = "hop_control_count"

# FreeTDS takes some settings only from a file that the environment names, and that is one for all threads.
_VARIABLE = "FREETDSCONF"
_connecting = threading.Lock()
_NOISE = re.compile(r"DB-Lib error message \d+, severity \d+:\n(General SQL Server error: .*)?")


class TdsConnection:
    def __init__(self, settings: dict[str, str], *, login_seconds: int, query_seconds: int, **login: Any) -> None:
        """`settings` are those of freetds.conf, and `login` the arguments of `_mssql.connect`."""
        with _errors(), _configured(settings), _watching_sockets() as sockets:
            _mssql.login_timeout = login_seconds
            self._server = _mssql.connect(**login)
            self._server.query_timeout = query_seconds
            self._socket = socket.socket(fileno=os.dup(sockets[threading.get_ident()]))
        self._is_busy = self._was_cut = False
        self._cutting = threading.Lock()

    @contextmanager
    def cursor(self) -> Iterator["TdsCursor"]:
        cursor = TdsCursor(self._server)
        self._is_busy = True
        try:
            yield cursor
        finally:
            with self._cutting:
                self._is_busy = False
            if not self._was_cut:
                cursor.close()
        if self._was_cut:
            raise DatabaseError("The statement was broken off")

    def cancel(self) -> None:
        """Ends the connection, and with it the statement. The driver's own cancel can hang in another thread."""
        with self._cutting, suppress(OSError):
            if self._is_busy:
                self._was_cut = True
                self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._server.close()
        self._socket.close()


class TdsCursor:
    description: tuple[tuple[Any, ...], ...] | None = None
    rowcount = -1

    def __init__(self, server: Any) -> None:
        self._server = server
        self._rows: Iterator[tuple[Any, ...]] = iter(())

    def execute(self, sql: str) -> None:
        if "\0" in sql:
            # The driver would send only what comes before it.
            raise RowError("The SQL holds the character U+0000. Bind the value that has it as a parameter")
        with _errors():
            self._server.execute_query(sql)
            self.rowcount = self._server.rows_affected
            self._start_result()

    def nextset(self) -> bool:
        """Passes over the rows that are left of this result."""
        if not self.description:
            return False
        with _errors():
            for _ in self._rows:
                pass
            return self._start_result()

    def fetchone(self) -> tuple[Any, ...] | None:
        return next(self._rows, None)

    def fetchmany(self, size: int) -> list[tuple[Any, ...]]:
        return list(islice(self._rows, size))

    def fetchall(self) -> list[tuple[Any, ...]]:
        return list(self._rows)

    def close(self) -> None:
        """A query that was left unread must not keep its locks."""
        if self.description and self._server.connected:
            with _errors():
                self._server.cancel()

    def _start_result(self) -> bool:
        self.description = self._server.get_header()
        self._rows = self._read() if self.description else iter(())
        if self.description and self.description[0][0] == COUNT_COLUMN:
            ((self.rowcount,),) = self._rows
            return self._start_result()
        return bool(self.description)

    def _read(self) -> Iterator[tuple[Any, ...]]:
        with _errors():
            yield from self._server.get_iterator(_mssql.ROW_FORMAT_TUPLE)


@contextmanager
def _errors() -> Iterator[None]:
    try:
        yield
    except _mssql.MSSQLDatabaseException as error:
        lines = _NOISE.sub("\n", error.args[0][1].decode(errors="replace")).splitlines()
        raise DatabaseError(" ".join(dict.fromkeys(filter(None, lines)))) from None
    except _mssql.MSSQLDriverException as error:
        raise DatabaseError(str(error)) from None


@contextmanager
def _watching_sockets() -> Iterator[dict[int, int]]:
    """For each thread, the socket on which the driver last waited. It has no other way to tell."""
    sockets: dict[int, int] = {}
    _mssql.set_wait_callback(lambda number: sockets.update({threading.get_ident(): number}))
    try:
        yield sockets
    finally:
        _mssql.set_wait_callback(None)


@contextmanager
def _configured(settings: dict[str, str]) -> Iterator[None]:
    with _connecting:
        if not settings:
            yield
            return
        earlier = os.environ.get(_VARIABLE, "")
        with tempfile.NamedTemporaryFile("w") as file:
            lines = [f"{name} = {' '.join(value.splitlines())}\n" for name, value in settings.items()]
            file.writelines(["[global]\n", *lines])
            file.flush()
            os.environ[_VARIABLE] = file.name
            try:
                yield
            finally:
                os.environ[_VARIABLE] = earlier
