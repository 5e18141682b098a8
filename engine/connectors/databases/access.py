"""Connects a transform or action to a database, and keeps the transactions of transactional runs."""

import os
import re
import threading
from functools import partial
from typing import Any

from engine.connectors.databases.connection import Connection
from engine.connectors.databases.dialect import Dialect
from engine.connectors.databases.errors import ConnectionFailed
from engine.connectors.databases.kinds import find_dialect
from engine.connectors.databases.scripts import Script
from engine.connectors.databases.session import Session
from engine.connectors.databases.shown_sql import shown_sql
from engine.errors import HopError
from engine.runtime.execution import Execution
from engine.runtime.log import Log
from engine.runtime.participant import Participant
from engine.runtime.programs import keep_files_on_disk
from engine.runtime.result import Result
from engine.runtime.usage import usage_of

# Besides queries, a preview may send the first, and as a connection's SQL on connect the second.
_SHOWS = re.compile(r"(show|desc|describe)\s", re.IGNORECASE)
_SETS_UP = re.compile(r"(use|load|alter\s+session|set(?!\s+(global|persist|password)))\s|pragma\s", re.IGNORECASE)


def dialect_of(participant: Participant[Any], name: str) -> Dialect:
    return find_dialect(name, participant.context.project, participant.variables)


def connect(participant: Participant[Any], name: str) -> Session:
    """Close the session when done. A stop of the run breaks off its statements."""
    return start_session(participant, dialect_of(participant, name))


def start_session(participant: Participant[Any], dialect: Dialect) -> Session:
    execution, log = participant.execution, participant.log
    log.detailed(f"Database connection '{dialect.settings.name}': {dialect.target}")
    if dialect.reads_local_files:
        keep_files_on_disk(participant)
    owners = [run for run in execution.lineage() if run.configuration.local.transactional]
    if participant.context.preview:
        session = _session_for_preview(participant, dialect)
    elif owners:
        transaction = owners[-1].shared.setdefault(_RunTransaction, _RunTransaction(owners[-1]))
        session = Session(transaction.connection_to(dialect, log), shared=True, log=log)
    else:
        session = Session(open_connection(dialect, log), log=log)
    session.on_close = execution.on_stop(session.stop)
    if usage := usage_of(participant):
        session.on_statement = partial(usage.ran, participant, dialect)
        session.on_scripted = partial(usage.scripted, participant)
    return session


def _session_for_preview(participant: Participant[Any], dialect: Dialect) -> Session:
    """It sends only queries. What a function that they call changes, the database refuses or is never told to keep."""
    dialect.is_for_preview = True
    dialect.keep_to_reading()
    require_file(dialect)
    session = Session(sign_in(dialect), log=participant.log)

    def admit(sql: str, also: re.Pattern[str] = _SHOWS) -> None:
        for statement in dialect.text.statements(sql):
            if not (also.match(statement) or dialect.text.changes_nothing(statement)):
                participant.refuse_in_preview(
                    f"sends SQL that may change something ({shown_sql(statement, dialect)[:80]})"
                )

    try:
        session.admit = partial(admit, also=_SETS_UP)
        Script(session, session.connection.sql_on_connect).run()
        if not dialect.can_be_read_only:
            with session.running() as connection:
                connection.begin()
    except BaseException:
        session.close()
        raise
    session.admit = admit
    return session


def driver_of(dialect: Dialect) -> Any:
    try:
        return dialect.driver()
    except HopError as error:
        raise type(error)(f"Database connection '{dialect.settings.name}': {error}") from None


def require_file(dialect: Dialect) -> None:
    """Outside a run. The driver would make it, as it does for a job."""
    dialect.settings.require_variables()
    if dialect.file and not os.path.exists(dialect.file):
        raise HopError(f"Database connection '{dialect.settings.name}': the file {dialect.file} does not exist")


def sign_in(dialect: Dialect) -> Connection:
    """Runs none of the user's SQL."""
    dialect.settings.require_variables()
    driver = driver_of(dialect)
    try:
        return dialect.connect()
    except (driver.Error, HopError, OSError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise ConnectionFailed(f"Database connection '{dialect.settings.name}' cannot be opened: {cause}") from None


def open_connection(dialect: Dialect, log: Log | None = None) -> Connection:
    label, connection = f"Database connection '{dialect.settings.name}'", sign_in(dialect)
    try:
        Script(Session(connection, log=log), connection.sql_on_connect).run()
    except HopError as error:
        connection.close()
        raise ConnectionFailed(f"{label}: its SQL on connect failed: {error}") from None
    return connection


class _RunTransaction:
    """The connections of a run and of all that it starts, committed only if it succeeds."""

    def __init__(self, owner: Execution) -> None:
        self._owner = owner
        self._connections: dict[tuple[str, ...], Connection] = {}
        self._lock = threading.Lock()

    def connection_to(self, dialect: Dialect, log: Log) -> Connection:
        # Variables can point one name at different databases.
        address = dialect.address
        place = (address.host, address.port, address.database, dialect.user)
        key = (dialect.settings.name, *place, dialect.options.get("currentschema", ""), str(dialect.is_read_only))
        with self._lock:
            if key not in self._connections:
                connection = open_connection(dialect, log)
                if not self._connections:
                    self._owner.finishers.append(self._finish)
                self._connections[key] = connection
            return self._connections[key]

    def _finish(self, result: Result) -> None:
        succeeded = result.success and not result.errors and not self._owner.stop_requested.is_set()
        try:
            for connection in self._connections.values():
                if succeeded:
                    Session(connection).commit()
                outcome = "committed" if succeeded else "rolled back"
                self._owner.log.basic(f"The transaction on '{connection.dialect.settings.name}' was {outcome}")
        finally:
            for connection in self._connections.values():
                connection.close()
