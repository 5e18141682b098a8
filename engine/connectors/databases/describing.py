"""What a transform or action can say of its tables and its SQL without running."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property

from engine.connectors.databases.access import require_file, sign_in
from engine.connectors.databases.dialect import Dialect
from engine.connectors.databases.kinds import find_dialect
from engine.connectors.databases.scripts import read_script
from engine.connectors.databases.session import Session
from engine.connectors.databases.settings import METADATA_KEY
from engine.connectors.databases.sql_text import SqlText
from engine.connectors.databases.statements import Statement
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.runtime.description import Description, Given, Write
from engine.values.datasets import Dataset
from engine.values.field import Field, Layout, OpenLayout
from engine.values.types import HopType

# The part of a connection's SQL on connect that tells where tables are found, and can change nothing.
_CHOOSES_A_SCHEMA = re.compile(
    r"use\s|set\s+(session\s+)?(search_path|schema|role)\b|alter\s+session\s+set\s+current_schema\b", re.IGNORECASE
)
_QUOTES = '"`[]'
_UNKNOWN = Field("", HopType.NONE)


class Database:
    """One connection, as far as `given` lets a description look at it. It takes options as they are written."""

    def __init__(self, given: Given, connection: str) -> None:
        self._given, self._connection = given, connection

    @property
    def text(self) -> SqlText:
        return (self._dialect or Dialect).text

    def table(self, schema: str, name: str) -> Dataset:
        given = self._given
        if not given.reads_sql:
            return given.table(self._connection, schema, name)
        from engine.connectors.databases.sql_reading import table_named

        found = table_named(given.text(schema), given.text(name), self._name, self._dialect)
        return found or given.table(self._name, schema, name)

    def write(self, schema: str, table: str, columns: Iterable[tuple[str, Field]] = ()) -> Write:
        return Write(self.table(schema, table), {name.strip(_QUOTES): field for name, field in columns})

    def columns(self, schema: str, table: str, names: Sequence[str]) -> list[Field]:
        """These columns of a table, with their types if the database is asked."""
        fields = [_UNKNOWN] * len(names)
        if self._given.asks_databases and names:
            with self._session() as session:
                dialect, resolve = session.dialect, self._given.resolve
                source = dialect.table(resolve(schema), resolve(table))
                sql = f"SELECT {', '.join(map(dialect.quote, names))} FROM {source} WHERE 1 = 0"
                fields = list(Statement(session, sql).fields_without_rows() or fields)
        dataset = self.table(schema, table)
        return [each.read_from(dataset, column=name.strip(_QUOTES)) for each, name in zip(fields, names, strict=True)]

    def all_columns(self, schema: str, table: str) -> Layout:
        """It asks the database, so it is not for a description."""
        if not (self._connection and table):
            raise HopError("Choose a connection and a table first")
        with self._session() as session:
            source = session.dialect.table(self._given.resolve(schema), self._given.resolve(table))
            return Statement(session, f"SELECT * FROM {source} WHERE 1 = 0").fields_without_rows() or Layout()

    def query(self, sql: str, parameters: Sequence[Field] = (), *, resolves: bool) -> Description:
        """Its `output` has the query's own fields. `resolves` is the option to replace variables in the SQL."""
        if not self._given.reads_sql:
            return Description(OpenLayout(), uses=parameters)
        from engine.connectors.databases.sql_reading import read_sql

        sql = self._given.resolve(sql) if resolves else sql
        facts = read_sql(sql, self._name, self._dialect, parameters, single=True)
        output = facts.rows.layout
        if self._given.asks_databases and (told := self._fields_of(sql, parameters)):
            if facts.returns_parameters:
                # Some databases then go by the values that they are given.
                told = Layout(each.but(type=HopType.NONE) for each in told)
            output = facts.rows.with_sources(told)
        return Description(output, uses=parameters, reads=facts.reads, writes=facts.writes)

    def script(
        self, sql: str, parameters: Sequence[Field] = (), *, resolves: bool, single: bool, are_pasted: bool = False
    ) -> Description:
        """For SQL whose rows nobody gets."""
        if not self._given.reads_sql:
            return Description(uses=parameters)
        from engine.connectors.databases.sql_reading import read_sql

        sql = self._given.text(sql) if resolves else sql
        facts = read_sql(sql, self._name, self._dialect, parameters, single=single, are_pasted=are_pasted)
        return Description(uses=parameters, reads=facts.reads, writes=facts.writes)

    def sql_in(self, file: str, encoding: str = "") -> str:
        """No SQL where the file is not there yet, or lies on a server."""
        given = self._given
        if given.reads_sql:
            with suppress(HopError, OSError):
                if (location := given.context.project.locate(given.resolve(file))).local_path:
                    return read_script(location, given.text(encoding))
        return ""

    @cached_property
    def _name(self) -> str:
        """In the letter case of the metadata."""
        name, known = self._given.text(self._connection), self._given.metadata.names(METADATA_KEY)
        return name if name in known else next((each for each in known if each.lower() == name.lower()), name)

    @cached_property
    def _dialect(self) -> Dialect | None:
        """Why a connection cannot be used is said elsewhere."""
        if self._given.reads_sql:
            with suppress(HopError):
                # A copy that asks no resolver for the password.
                return find_dialect(self._connection, self._given.context.project, Variables(self._given.variables))
        return None

    def _fields_of(self, sql: str, parameters: Sequence[Field]) -> Layout | None:
        """None for SQL that could change something."""
        text = self.text
        if len(text.statements(sql)) != 1 or not text.is_query(sql):
            return None
        sql, marks = text.one_query(sql), text.count_marks(sql)
        # As in a run, the fields of several rows may stand end to end.
        fields = [parameters[number % len(parameters)] for number in range(marks)] if parameters else []
        with self._session() as session:
            return Statement(session, sql, fields).fields_without_rows()

    @contextmanager
    def _session(self) -> Iterator[Session]:
        dialect = find_dialect(self._connection, self._given.context.project, self._given.variables)
        dialect.keep_to_reading()
        require_file(dialect)
        with Session(sign_in(dialect)) as session:
            for sql in filter(_CHOOSES_A_SCHEMA.match, dialect.text.statements(session.connection.sql_on_connect)):
                Statement(session, sql).execute()
            yield session


def joined(layout: Layout, query: Description, *keys: Field) -> Description:
    """For a transform that adds a query's fields to each row."""
    fields = query.output
    output = OpenLayout((*layout, *fields), fields.datasets) if isinstance(fields, OpenLayout) else layout.plus(*fields)
    return replace(query, output=output, uses=[*query.uses, *keys])
