"""What SQL reads and writes, down to columns. It loads sqlglot, which is slow: only `describing` imports it, late."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from engine.connectors.databases.dialect import Dialect
from engine.connectors.databases.sql_names import SqlNames
from engine.connectors.databases.sql_queries import Frame, QueryTracer, Rows, Scope
from engine.errors import HopError
from engine.runtime.description import Write
from engine.values.datasets import Dataset
from engine.values.field import Field

# It warns of each statement that it does not know.
logging.getLogger("sqlglot").setLevel(logging.ERROR)

# A longer script is mostly data, and would take many seconds.
LONGEST_SQL = 200_000
# The statements in its body do not run now.
_DEFINES_A_ROUTINE = re.compile(
    r"\s*(create|alter)\s+((or|replace|alter|temp\w*|\w*editionable|definer\s*=\s*\S+)\s+)*"
    r"(proc|procedure|function|trigger|package)\b",
    re.IGNORECASE,
)
_CHANGES = (exp.Insert, exp.Update, exp.Delete, exp.Merge)


@dataclass
class SqlFacts:
    """A statement that cannot be parsed adds nothing."""

    # What it returns, if it is a single query.
    rows: Rows = field(default_factory=Rows)
    reads: list[Dataset] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    # Whether a parameter has a part in a column that it returns.
    returns_parameters: bool = False


def read_sql(
    sql: str,
    connection: str,
    dialect: Dialect | None,
    parameters: Sequence[Field] = (),
    *,
    single: bool = False,
    are_pasted: bool = False,
) -> SqlFacts:
    """`parameters` fill the `?` marks. `single` is Hop's option to send a script as one statement."""
    facts, names = SqlFacts(), SqlNames(connection, dialect, parameters)
    if len(sql) > LONGEST_SQL:
        return facts
    sql = names.without_marks(names.without_variables(sql), are_pasted=are_pasted)
    statements = list(_statements(sql, names, dialect, single=single))
    for statement in statements:
        # On SQL that it does not expect, sqlglot raises more than its own errors.
        with suppress(Exception):
            tree, tracer = sqlglot.parse_one(statement, dialect=names.grammar), _StatementTracer(names)
            rows = tracer.rows(tree, Scope())
            facts.reads += tracer.reads
            facts.writes += (replace(each, origins=list(dict.fromkeys(tracer.reads))) for each in tracer.writes)
            if len(statements) == 1:
                selected = (each for select in tree.find_all(exp.Select) for each in select.expressions)
                used = (name for each in selected for name in each.find_all(exp.Identifier))
                facts.rows, facts.returns_parameters = rows, any(names.parameters_in(each.name) for each in used)
    facts.reads = list(dict.fromkeys(facts.reads))
    return facts


def table_named(schema: str, name: str, connection: str, dialect: Dialect | None) -> Dataset | None:
    """The table that two options name, as `read_sql` calls it."""
    names = SqlNames(connection, dialect)
    with suppress(HopError, SqlglotError):
        return next(iter(names.tables(names.table_of_options(schema, name))), None)
    return None


def _statements(sql: str, names: SqlNames, dialect: Dialect | None, *, single: bool) -> Iterator[str]:
    with suppress(HopError):
        for sent in dialect.split(sql, single=single) if dialect else names.text.statements(sql):
            if not _DEFINES_A_ROUTINE.match(sent):
                yield from names.text.statements(sent)


class _StatementTracer(QueryTracer):
    def __init__(self, names: SqlNames) -> None:
        super().__init__(names)
        self.writes: list[Write] = []

    def rows(self, node: exp.Expr, scope: Scope) -> Rows:
        """Also for a change, since that can stand in a WITH. What it returns is not followed."""
        if isinstance(node, exp.Insert):
            self._insert(node, self.with_ctes(node, scope))
        elif isinstance(node, _CHANGES):
            self._change(node, self.with_ctes(node, scope))
        elif node.parent or isinstance(node, exp.Query | exp.Values):
            rows = super().rows(node, scope)
            if not (into := node.args.get("into")):
                return rows
            self._write(into.this, rows.fields)
        else:
            self._define(node, scope)
        return Rows()

    def _define(self, node: exp.Expr, scope: Scope) -> None:
        is_of_a_table = str(node.args.get("kind")).upper() in ("TABLE", "VIEW")
        if isinstance(node, exp.Create) and is_of_a_table:
            rows = self.rows(node.expression, self.with_ctes(node, scope)) if node.expression else Rows()
            self._write(node.this, self.renamed(rows, _listed(node.this)).fields if node.expression else [])
        elif isinstance(node, exp.Drop | exp.Alter) and is_of_a_table or isinstance(node, exp.TruncateTable):
            for table in node.iter_expressions():
                self._write(table, [])
        elif isinstance(node, exp.Copy) and node.args.get("kind"):
            self._write(node.this, [])
        elif isinstance(node, exp.Copy):
            self.rows(node.this.this if isinstance(node.this, exp.Schema) else node.this, scope)

    def _insert(self, node: exp.Insert, scope: Scope) -> None:
        rows = self.rows(node.expression, scope) if node.expression else Rows()
        # Without a list, only the table knows which column is in which place.
        fields = list(self.renamed(rows, listed).fields) if (listed := _listed(node.this)) else []
        if conflict := node.args.get("conflict"):
            offered = scope.inside([("excluded", Rows(fields, is_whole=True))])
            fields += (each for _, each in self._assignments(conflict.expressions, offered))
        self._write(node.this, fields)

    def _change(self, node: exp.Expr, scope: Scope) -> None:
        """An UPDATE, a DELETE or a MERGE."""
        others = [each.this if isinstance(each, exp.From) else each for each in _parts(node, "from_", "using")]
        # SQL Server names the changed table again in its FROM.
        aliases = {table.alias_or_name.lower() for each in others for table in each.find_all(exp.Table)}
        is_named_again = self.names.updates_through_from and node.this.name.lower() in aliases
        frame = self.frame(others if is_named_again else [node.this, *others], scope)
        scope = scope.inside(frame)
        self.value(_parts(node, "where", "on"), scope)
        target = node.this.alias_or_name.lower()
        changed: dict[str, list[Field]] = {each.name.lower(): [] for each in _parts(node, "tables")}
        for alias, each in self._assignments(node.expressions, scope):
            changed.setdefault(alias if alias in dict(frame) else target, []).append(each)
        for when in node.find_all(exp.When):
            changed.setdefault(target, []).extend(self._merged(when.args["then"], frame, scope))
        for alias, fields in (changed or {target: []}).items():
            for table in dict(frame)[alias].tables:
                self._add(table, fields)
                with suppress(ValueError):
                    self.reads.remove(table)

    def _merged(self, action: exp.Expr, frame: Frame, scope: Scope) -> list[Field]:
        if isinstance(action, exp.Update):
            return [each for _, each in self._assignments(action.expressions, scope)]
        if not isinstance(action, exp.Insert) or not action.this or not action.expression:
            return []
        # There is no row of the changed table yet.
        source = Scope(scope.ctes, [frame[1:]])
        pairs = zip(action.this.expressions, action.expression.expressions, strict=False)
        return [self.value([value], source).but(name=column.name) for column, value in pairs]

    def _assignments(self, settings: Iterable[exp.Expr], scope: Scope) -> Iterator[tuple[str, Field]]:
        """The alias that each changed column is written with, and the field that fills it."""
        for setting in settings:
            columns, value = list(setting.this.find_all(exp.Column)), setting.expression
            if len(columns) > 1 and isinstance(value, exp.Tuple):
                values = [self.value([each], scope) for each in value.expressions]
            else:
                values = list(self.rows(value, scope).fields) if len(columns) > 1 else [self.value([value], scope)]
            for column, each in zip(columns, values, strict=False):
                yield column.table.lower(), each.but(name=column.name)

    def _write(self, target: exp.Expr | None, fields: Sequence[Field]) -> None:
        target = target.this if isinstance(target, exp.Schema) else target
        for table in self.names.tables(target) if isinstance(target, exp.Table) else ():
            self._add(table, fields)

    def _add(self, table: Dataset, fields: Sequence[Field]) -> None:
        named = [each for each in fields if self.names.is_written_out(each.name)]
        self.writes.append(Write.of(table, Rows(named).layout))


def _parts(node: exp.Expr, *keys: str) -> list[exp.Expr]:
    return [part for part in node.iter_expressions() if part.arg_key in keys]


def _listed(target: exp.Expr) -> list[exp.Expr]:
    """The columns in brackets behind a table's name."""
    listed = target.expressions if isinstance(target, exp.Schema) else []
    return [each.this if isinstance(each, exp.ColumnDef) else each for each in listed]
