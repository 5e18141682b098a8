"""Runs the SQL scripts that users write."""

from collections.abc import Sequence

from engine.connectors.databases.session import Session
from engine.connectors.databases.sql_text import first_word
from engine.connectors.databases.statements import Statement
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.result import Counters
from engine.values.encodings import codec
from engine.values.field import Field
from engine.values.types import Value

_COUNTERS = {"INSERT": "output", "UPDATE": "updated", "DELETE": "deleted"}


class Script:
    """Either its statements share the values out in order, or each of them takes them all."""

    def __init__(self, session: Session, sql: str, *, single: bool = False, fields: Sequence[Field] = ()) -> None:
        text = self._text = session.dialect.text
        parts = session.dialect.split(sql, single=single and (not fields or session.dialect.binds_across_statements))
        marks = [text.count_marks(part) if fields else 0 for part in parts]
        shared_out = sum(marks) == len(fields)
        self._single = single
        # The driver then has the count of only one of them.
        self._sends_several = single and len(text.statements(sql)) > 1
        self._statements: list[tuple[Statement, slice]] = []
        start = 0
        for part, count in zip(parts, marks, strict=True):
            share = slice(start, start + count) if shared_out else slice(None)
            self._statements.append((Statement(session, part, fields[share]), share))
            start += count

    def run(self, values: Sequence[Value] = ()) -> Counters:
        """Counts the rows read, inserted (as `output`), updated and deleted."""
        lines = Counters()
        for statement, share in self._statements:
            verb = first_word(statement.sql)
            if verb == "SELECT" and not self._single and self._text.is_query(statement.sql):
                lines.read += statement.count(values[share])
                continue
            changed = statement.execute(values[share])
            statement.session.on_scripted(statement.sql, None if self._sends_several else changed)
            if counter := _COUNTERS.get(verb):
                setattr(lines, counter, getattr(lines, counter) + changed)
        return lines


def read_script(file: Location, encoding: str = "") -> str:
    name = codec(encoding)
    try:
        text = file.read_bytes().decode(name)
    except UnicodeDecodeError as error:
        raise HopError(f"{file} is not {name} text: {error.reason} at byte {error.start}") from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
