"""A formula that is ready to run."""

from collections import defaultdict
from collections.abc import Mapping
from types import NoneType
from typing import Any, NamedTuple

import polars as pl

from engine.expressions.formula.cells import Error
from engine.expressions.formula.columnar import evaluate_columns
from engine.expressions.formula.exact import evaluator, field_name
from engine.expressions.grammar import parse
from engine.values.sizes import FEW_ROWS


class Results(NamedTuple):
    # Rows, and their values, which are all numbers, all texts or all truth values.
    parts: list[tuple[pl.Series, pl.Series]]
    errors: dict[int, Error]
    # The rows whose formula ended at a blank cell.
    blank: list[int]


class ExcelFormula:
    """Raises UnsupportedError for a text that it cannot evaluate."""

    def __init__(self, text: str) -> None:
        self._syntax = parse(__package__, text, "the formula")
        self.fields = list(dict.fromkeys(map(field_name, self._syntax.find_data("field"))))
        self._evaluate = evaluator(self._syntax, self.fields)

    def results(self, columns: Mapping[str, pl.Series], count: int, *, blanks: bool) -> Results:
        """`columns` holds numbers, texts and truth values. Null is a blank cell if `blanks` is set, else #N/A."""
        rows, parts = pl.int_range(count, dtype=pl.UInt32, eager=True), []
        decided = evaluate_columns(self._syntax, columns, count, blanks=blanks) if count >= FEW_ROWS else None
        if decided is not None:
            parts.append((rows.filter(decided.is_not_null()), decided.drop_nulls()))
            rows = rows.filter(decided.is_null())
        cells = [columns[name].gather(rows).to_list() for name in self.fields]
        if not blanks:
            cells = [[Error.NOT_AVAILABLE if cell is None else cell for cell in column] for column in cells]
        by_kind: dict[type, dict[int, Any]] = defaultdict(dict)
        for row, *values in zip(rows.to_list(), *cells, strict=True):
            result = self._evaluate(values)
            by_kind[type(result)][row] = result
        errors, empty = by_kind.pop(Error, {}), by_kind.pop(NoneType, {})
        parts += [(pl.Series([*found], dtype=pl.UInt32), pl.Series([*found.values()])) for found in by_kind.values()]
        return Results([(rows, values) for rows, values in parts if len(rows)], errors, list(empty))
