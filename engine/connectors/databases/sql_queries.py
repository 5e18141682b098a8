"""Follows each column of a parsed query back to the columns of tables. It is a part of `sql_reading`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp

from engine.connectors.databases.sql_names import SqlNames
from engine.values.datasets import Dataset
from engine.values.field import Field, Layout, OpenLayout
from engine.values.types import HopType

_UNNAMED = Field("", HopType.NONE)
# The parts of a query that are followed one by one. The others can only read further tables.
_FOLLOWED = ("with_", "from_", "joins", "expressions", "into")


@dataclass(frozen=True)
class Rows:
    """What a query or a table gives."""

    # One has no name where the database makes one up.
    fields: Sequence[Field] = ()
    # Those whose columns it has besides, as through a `*`.
    tables: Sequence[Dataset] = ()
    # Whether `fields` has every column, and in its place.
    is_whole: bool = False
    # Whether the database gives each name just so, letter case included.
    has_exact_names: bool = False

    @property
    def layout(self) -> Layout:
        if self.is_whole and self.has_exact_names:
            return Layout(self.fields)
        named = [each for each in self.fields if each.name]
        if not self.is_whole:
            # Without their places, nobody can tell which of two namesakes gets a suffix.
            named = list({each.name.lower(): each.made_from(*self.named(each.name)) for each in named}.values())
        return OpenLayout(named, dict.fromkeys(self.tables))

    def named(self, name: str) -> list[Field]:
        return [each for each in self.fields if each.name.lower() == name.lower()]

    def with_sources(self, told: Layout) -> Layout:
        """The fields that the database has told for it."""
        if self.is_whole and len(told) == len(self.fields):
            return Layout(each.made_from(own) for each, own in zip(told, self.fields, strict=True))
        # A second namesake has a suffix in its name, but not in its comments.
        return Layout(each.made_from(_column_in([self], each.comments or each.name)) for each in told)


# What a FROM names, each with its alias in lower case.
Frame = list[tuple[str, Rows]]


@dataclass(frozen=True)
class Scope:
    """What the names in one part of a statement can refer to."""

    ctes: Mapping[str, Rows] = field(default_factory=dict)
    # The innermost comes first.
    frames: Sequence[Frame] = ()

    def inside(self, frame: Frame) -> "Scope":
        return Scope(self.ctes, (frame, *self.frames))

    def column(self, alias: str, name: str) -> Field:
        for frame in self.frames:
            meant = _meant_by(alias, frame)
            if any(rows.named(name) or not rows.is_whole for rows in meant):
                return _column_in(meant, name)
        return _UNNAMED


class QueryTracer:
    def __init__(self, names: SqlNames) -> None:
        self.names = names
        self.reads: list[Dataset] = []

    def rows(self, node: exp.Expr, scope: Scope) -> Rows:
        scope = self.with_ctes(node, scope)
        if isinstance(node, exp.Select):
            return self._select(node, scope)
        if isinstance(node, exp.Subquery | exp.Lateral):
            return self.rows(node.this, scope)
        if isinstance(node, exp.SetOperation):
            return _combined(node, self.rows(node.this, scope), self.rows(node.expression, scope))
        if isinstance(node, exp.Values):
            lines = (line.expressions if isinstance(line, exp.Tuple) else [line] for line in node.expressions)
            return Rows([self.value(column, scope) for column in zip(*lines, strict=False)], is_whole=True)
        if isinstance(node, exp.Table) and not isinstance(node.this, exp.Func):
            return self._table(node, scope)
        # A function, whose columns only an alias can name.
        made = self.value(node.iter_expressions(), scope)
        return Rows([made.but(name=name) for name in node.alias_column_names or [node.alias]])

    def value(self, nodes: Iterable[exp.Expr], scope: Scope) -> Field:
        """Without a name, and made from every column and parameter in these."""
        found: list[Field] = []
        for node in nodes:
            for part in node.walk(prune=lambda each: isinstance(each, exp.Query)):
                if isinstance(part, exp.Query):
                    found += self.rows(part, scope).fields
                elif isinstance(part, exp.Identifier | exp.Literal):
                    found += self.names.parameters_in(part.name)
                elif isinstance(part, exp.Column) and not part.is_star and self.names.is_written_out(part.name):
                    found.append(scope.column(part.table, part.name))
        return _UNNAMED.made_from(*found)

    def with_ctes(self, node: exp.Expr, scope: Scope) -> Scope:
        if not (clause := node.args.get("with_")):
            return scope
        for cte in clause.expressions:
            first = cte.this
            # A recursive one gets its columns from its first part, which the others can then use.
            while isinstance(first, exp.SetOperation) and (clause.recursive or self.names.recurses_unasked):
                first = first.this
            for body in [first] if first is cte.this else [first, cte.this]:
                rows = self.renamed(self.rows(body, scope), _alias_columns(cte))
                scope = replace(scope, ctes={**scope.ctes, cte.alias.lower(): rows})
        return scope

    def frame(self, relations: Iterable[exp.Expr], scope: Scope) -> Frame:
        """Of these, and of what is joined to them."""
        frame: Frame = []
        # Each can use those before it.
        inner = scope.inside(frame)
        for node in _joined(relations):
            if isinstance(node, exp.Join):
                self.value(filter(None, [node.args.get("on")]), inner)
                continue
            rows = self.rows(node, inner)
            if node.args.get("pivots"):
                rows = Rows()
            frame.append((node.alias_or_name.lower(), self.renamed(rows, _alias_columns(node))))
        return frame

    def renamed(self, rows: Rows, columns: Sequence[exp.Expr]) -> Rows:
        """By their places."""
        if not columns:
            return rows
        names = [self.names.column(each) for each in columns]
        if not rows.is_whole or len(names) > len(rows.fields):
            # Only a function's one value can be told to belong to all of them.
            source = _UNNAMED if rows.tables else _UNNAMED.made_from(*rows.fields)
            return Rows([source.but(name=name) for name in names])
        fields = [each.but(name=name) for each, name in zip(rows.fields, names, strict=False)]
        is_exact = all(names) and (rows.has_exact_names or len(names) == len(rows.fields))
        return Rows([*fields, *rows.fields[len(names) :]], is_whole=True, has_exact_names=is_exact)

    def _table(self, node: exp.Table, scope: Scope) -> Rows:
        if len(node.parts) == 1 and node.name.lower() in scope.ctes:
            return scope.ctes[node.name.lower()]
        tables = self.names.tables(node)
        self.reads += tables
        return Rows(tables=tables)

    def _select(self, node: exp.Select, scope: Scope) -> Rows:
        source, joins = node.args.get("from_"), node.args.get("joins") or []
        scope = scope.inside(self.frame([source.this, *joins] if source else [], scope))
        self.value((part for part in node.iter_expressions() if part.arg_key not in _FOLLOWED), scope)
        return _side_by_side([self._selected(each, node, scope) for each in node.expressions])

    def _selected(self, node: exp.Expr, select: exp.Select, scope: Scope) -> Rows:
        star = node.this if isinstance(node, exp.Column) else node
        if isinstance(star, exp.Star):
            rows = _side_by_side(_meant_by(node.text("table"), scope.frames[0]))
            left_out = {each.name.lower() for each in star.args.get("except_") or ()}
            merges = any(join.args.get("using") or join.method for join in select.find_all(exp.Join))
            is_whole = rows.is_whole and bool(rows.fields) and not merges and not any(star.args.values())
            return replace(
                rows, fields=[each for each in rows.fields if each.name.lower() not in left_out], is_whole=is_whole
            )
        made = self.value([node], scope)
        # A variable may hold several columns, and so may some functions.
        is_one = not (node.is_star or node.find(exp.Columns, exp.Explode) or self.names.has_variable(node))
        if isinstance(node, exp.Alias):
            name, is_exact = self.names.column(node.args["alias"]), True
        else:
            column = node.this if isinstance(node, exp.Cast) and self.names.casts_keep_names else node
            name = self.names.column(column.this) if isinstance(column, exp.Column) else ""
            is_exact = self.names.are_folded
        return Rows([made.but(name=name)], is_whole=is_one, has_exact_names=is_exact and bool(name))


def _joined(relations: Iterable[exp.Expr]) -> Iterator[exp.Expr]:
    """Each table, query or function in their order, and each join after what it joins."""
    for node in relations:
        if isinstance(node, exp.Join):
            yield from _joined([node.this])
            yield node
            continue
        is_bracket = isinstance(node, exp.Subquery) and not node.alias and isinstance(node.unnest(), exp.Table)
        yield from _joined([node.this]) if is_bracket else [node]
        yield from _joined(node.args.get("joins") or [])


def _alias_columns(node: exp.Expr) -> list[exp.Expr]:
    alias = node.args.get("alias")
    return alias.columns if isinstance(alias, exp.TableAlias) else []


def _meant_by(alias: str, frame: Frame) -> list[Rows]:
    return [rows for own, rows in frame if alias.lower() in ("", own)]


def _column_in(candidates: Sequence[Rows], name: str) -> Field:
    """Where SQL does not say which of several tables has the column, it is taken to come from each."""
    if named := [each for rows in candidates for each in rows.named(name)]:
        return _UNNAMED.made_from(*named)
    return _UNNAMED.read_from(*(table for rows in candidates for table in rows.tables), column=name)


def _side_by_side(parts: Sequence[Rows]) -> Rows:
    return Rows(
        [each for part in parts for each in part.fields],
        [table for part in parts for table in part.tables],
        all(part.is_whole for part in parts),
        all(part.has_exact_names for part in parts),
    )


def _combined(operation: exp.SetOperation, left: Rows, right: Rows) -> Rows:
    if isinstance(operation, exp.Except):
        return left
    if operation.args.get("by_name"):
        return replace(_side_by_side([left, right]), is_whole=False)
    if left.is_whole and right.is_whole and len(left.fields) == len(right.fields):
        pairs = zip(left.fields, right.fields, strict=True)
        return replace(left, fields=[first.made_from(first, second) for first, second in pairs])
    return left if left.is_whole else replace(left, tables=[*left.tables, *right.tables])
