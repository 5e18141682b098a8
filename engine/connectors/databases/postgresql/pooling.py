"""A session's settings behind a pool such as PgBouncer, which lends each transaction any of its server's sessions.

There, a SET would be lost to us and left to others. So each transaction makes the settings anew, for itself alone.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import psycopg
from psycopg.pq import TransactionStatus

from engine.connectors.databases.errors import ConnectionFailed
from engine.connectors.databases.sql_text import first_word

if TYPE_CHECKING:
    from engine.connectors.databases.postgresql.connection import PlainConnection

# The settings that choose whose tables a name means, and whether they can be changed.
_CHOOSING = re.compile(
    r"SET\s+(?:SESSION\s+)?((?:search_path|schema|role|default_transaction_read_only)\b.*)", re.I | re.S
)
_BEGINNING, _ENDING = ("BEGIN", "START"), ("COMMIT", "END", "ROLLBACK", "ABORT")
_NOT_IN_A_TRANSACTION = (psycopg.errors.ActiveSqlTransaction, psycopg.errors.InvalidTransactionTermination)


class PooledSettings:
    def __init__(self, connection: "PlainConnection", settings: Sequence[str]) -> None:
        """Each setting is what follows SET."""
        self._connection, self._text = connection, connection.dialect.text
        self._settings = list(settings)

    @property
    def begin_sql(self) -> str:
        return f"BEGIN{self._local_sql}"

    @property
    def _local_sql(self) -> str:
        # The default for later transactions does not reach the one that is open.
        local = (re.sub("^default_(?=transaction_)", "", setting, flags=re.IGNORECASE) for setting in self._settings)
        return "".join(f"; SET LOCAL {setting}" for setting in local)

    def take_from(self, script: str) -> str:
        """Keeps such settings of the SQL on connect, and returns the rest of it."""
        matches = {statement: _CHOOSING.fullmatch(statement) for statement in self._text.statements(script)}
        self._settings += [match[1] for match in matches.values() if match]
        return ";\n".join(statement for statement in self._text.statements(script) if not matches[statement])

    def renewed_in(self, sql: str) -> str:
        """Several statements that are sent as one, with the settings again after each end of a transaction."""
        statements = self._text.statements(sql) if self._settings and ";" in sql else []
        if not any(first_word(statement) in _ENDING for statement in statements[:-1]):
            return sql
        renewed = (each + self._local_sql * (first_word(each) in _ENDING) for each in statements[:-1])
        return "; ".join([*renewed, statements[-1]])

    @contextmanager
    def applied_to(self, sql: str) -> Iterator[None]:
        """Gives a statement that would commit by itself a transaction of its own."""
        connection = self._connection
        # VACUUM cannot run in a transaction, and changes no data.
        if not self._settings or connection.status != TransactionStatus.IDLE or first_word(sql) == "VACUUM":
            yield
            return
        try:
            connection.command(self.begin_sql)
            yield
        except _NOT_IN_A_TRANSACTION as error:
            raise ConnectionFailed(
                f"{connection.explain(error)}. Behind a pool, every statement needs a transaction to keep these "
                f"settings: {'; '.join(self._settings)}. Set them with ALTER ROLE instead, or connect past the pool"
            ) from None
        finally:
            is_open = connection.status in (TransactionStatus.INTRANS, TransactionStatus.INERROR)
            if is_open and not connection.in_transaction and not self._opens_a_transaction(sql):
                # After an error, this rolls back.
                connection.command("COMMIT")

    def _opens_a_transaction(self, sql: str) -> bool:
        words = [word for word in map(first_word, self._text.statements(sql)) if word in _BEGINNING + _ENDING]
        return bool(words) and words[-1] in _BEGINNING
