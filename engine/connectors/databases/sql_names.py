"""The names in one connection's SQL: those of tables and columns, and the stand-ins for what sqlglot cannot parse."""

import itertools
import re
from collections.abc import Sequence

import sqlglot
from sqlglot import exp

from engine.connectors.databases.dialect import Dialect
from engine.values.datasets import Dataset
from engine.values.field import Field

_VARIABLE = re.compile(r"[$#]\{[^{}]*\}|%%[\w.-]+%%")
_FOR_A_VARIABLE = re.compile(r"hop_variable_(\d+)_", re.IGNORECASE)
_FOR_A_PARAMETER = re.compile(r"hop_parameter_(\d+)_", re.IGNORECASE)
# PostgreSQL cuts a name off after so many bytes.
_LONGEST_NAME = 63


class SqlNames:
    def __init__(self, connection: str, dialect: Dialect | None, parameters: Sequence[Field] = ()) -> None:
        """Without a dialect, SQL is read as what most databases understand."""
        kind = dialect or Dialect
        self.grammar = sqlglot.Dialect.get_or_raise(kind.sqlglot_name)
        self.text, self.are_folded = kind.text, kind.folds_names
        self.casts_keep_names = kind.sqlglot_name == "postgres"
        # Whether a CTE can name itself without the word RECURSIVE.
        self.recurses_unasked = kind.sqlglot_name in ("oracle", "sqlite", "tsql")
        self.updates_through_from = kind.sqlglot_name == "tsql"
        self._connection, self._dialect, self._parameters = connection, dialect, parameters
        self._variables: list[str] = []

    def without_variables(self, sql: str) -> str:
        def stand_in(variable: re.Match[str]) -> str:
            self._variables.append(variable[0])
            return f"hop_variable_{len(self._variables) - 1}_"

        return _VARIABLE.sub(stand_in, sql)

    def without_marks(self, sql: str, *, are_pasted: bool) -> str:
        """Pasted parameters take every `?`, also one in a literal or a name."""
        if not self._parameters:
            return sql
        first, *rest = sql.split("?") if are_pasted else self.text.around_marks(sql)
        # Where there are more marks than parameters, each statement or each row takes them all.
        numbers, space = itertools.cycle(range(len(self._parameters))), "" if are_pasted else " "
        return first + "".join(f"{space}hop_parameter_{next(numbers)}_{space}{piece}" for piece in rest)

    def parameters_in(self, text: str) -> list[Field]:
        numbers = map(int, _FOR_A_PARAMETER.findall(text))
        return [self._parameters[number] for number in numbers if number < len(self._parameters)]

    def has_variable(self, node: exp.Expr) -> bool:
        return any(_FOR_A_VARIABLE.search(each.name) for each in node.find_all(exp.Identifier))

    def is_written_out(self, name: str) -> bool:
        return not (_FOR_A_VARIABLE.search(name) or _FOR_A_PARAMETER.search(name))

    def column(self, node: exp.Expr) -> str:
        """The name that a result's column gets from this one, or none if that cannot be told."""
        if not self.is_written_out(node.name) or len(node.name.encode()) > _LONGEST_NAME:
            return ""
        return self._stored(node) if self.are_folded else node.name

    def table_of_options(self, schema: str, name: str) -> exp.Table:
        """As the run would write it in SQL."""
        schema, name = self.without_variables(schema), self.without_variables(name)
        written = self._dialect.table(schema, name) if self._dialect else ".".join(filter(None, (schema, name)))
        return exp.to_table(written, dialect=self.grammar)

    def tables(self, node: exp.Table) -> list[Dataset]:
        """The table under the one name that it has however it is written. None if the SQL names no table here."""
        if not isinstance(node.this, exp.Identifier | exp.Dot):
            return []
        *path, name = map(self._stored, node.parts)
        if self._dialect:
            database, schema = self._dialect.address.database, self._dialect.default_schema
            if len(path) > 1 or node.catalog:
                path = path[1:] if path[0].lower() == database.lower() else path
            path = [] if [self._with_variables(part) for part in path] == [schema] else path
        # The signs of SQL Server's temporary tables.
        signs = "##" if node.this.args.get("global_") else "#" if node.this.args.get("temporary") else ""
        whole = ".".join([*path, signs + name])
        if whole.lower() == "dual" or _FOR_A_PARAMETER.search(whole):
            return []
        return [Dataset("table", self._with_variables(whole), self._connection)]

    def _stored(self, node: exp.Expr) -> str:
        return self.grammar.normalize_identifier(node.copy()).name

    def _with_variables(self, name: str) -> str:
        return _FOR_A_VARIABLE.sub(lambda stand_in: self._variables[int(stand_in[1])], name)
