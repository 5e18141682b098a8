"""A formula that is ready to run."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal
from types import NoneType
from typing import Any, NamedTuple

import polars as pl

from engine.errors import RowError, TooLarge
from engine.expressions.formula.cells import Error
from engine.expressions.formula.columnar import evaluate_columns
from engine.expressions.formula.exact import evaluator, field_name
from engine.expressions.formula.long_numbers import LongCell, evaluate_long
from engine.expressions.grammar import Syntax, parse
from engine.values.sizes import BATCH_BYTES, FEW_ROWS
from engine.values.types import HopType, column_of

_TYPES = {float: HopType.NUMBER, str: HopType.STRING, bool: HopType.BOOLEAN, Decimal: HopType.BIG_NUMBER}
_COLUMN_TYPES = {pl.Float64: HopType.NUMBER, pl.String: HopType.STRING, pl.Boolean: HopType.BOOLEAN}


class Part(NamedTuple):
    """Some rows, and their results, which are of one type."""

    rows: pl.Series
    values: pl.Series
    type: HopType


class Results(NamedTuple):
    """A row that is in neither ended at a blank cell."""

    parts: list[Part]
    errors: dict[int, Error | RowError]


def read_formula(text: str) -> Syntax:
    return parse(__package__, text, "the formula")


def field_names(syntax: Syntax) -> list[str]:
    return list(dict.fromkeys(map(field_name, syntax.find_data("field"))))


class ExcelFormula:
    """Raises UnsupportedError for a text that it cannot evaluate."""

    def __init__(self, text: str) -> None:
        self._syntax = read_formula(text)
        self._length = len(text)
        self.fields = field_names(self._syntax)
        self._evaluate = evaluator(self._syntax, self.fields)

    def results(self, columns: Mapping[str, pl.Series], count: int, *, blanks: bool) -> Results:
        """`columns` holds numbers, texts and truth values. Null is a blank cell if `blanks` is set, else #N/A."""
        if count > 1 and count * self._length > 4 * BATCH_BYTES:
            # Each text in the formula would become a column.
            raise TooLarge
        rows, parts = pl.int_range(count, dtype=pl.UInt32, eager=True), []
        decided = evaluate_columns(self._syntax, columns, count, blanks=blanks) if count >= FEW_ROWS else None
        if decided is not None and decided.count():
            parts.append(
                Part(rows.filter(decided.is_not_null()), decided.drop_nulls(), _COLUMN_TYPES[type(decided.dtype)])
            )
            rows = rows.filter(decided.is_null())
        cells = [_filled(columns[name].gather(rows).to_list(), blanks) for name in self.fields]
        rest = _gathered((row, self._evaluate(values)) for row, *values in zip(rows.to_list(), *cells, strict=True))
        return Results(parts + rest.parts, rest.errors)

    def long_results(self, columns: Mapping[str, list[LongCell]], rows: list[int], *, blanks: bool) -> Results:
        """For the rows in which a number has more digits than a double. `columns` holds just those rows."""

        def result(values: list[LongCell]) -> LongCell | RowError:
            try:
                return evaluate_long(self._syntax, dict(zip(self.fields, values, strict=True)))
            except RowError as error:
                return error.with_traceback(None)

        cells = [_filled(columns[name], blanks) for name in self.fields]
        return _gathered((row, result(values)) for row, *values in zip(rows, *cells, strict=True))


def _filled(cells: list[Any], blanks: bool) -> list[Any]:
    return cells if blanks else [Error.NOT_AVAILABLE if cell is None else cell for cell in cells]


def _gathered(results: Iterable[tuple[int, LongCell | RowError]]) -> Results:
    by_kind: dict[type, dict[int, Any]] = defaultdict(dict)
    size = 0
    for row, result in results:
        if size > BATCH_BYTES:
            raise TooLarge
        if type(result) is str:
            size += len(result)
        by_kind[type(result)][row] = result
    by_kind.pop(NoneType, None)
    errors = by_kind.pop(Error, {}) | by_kind.pop(RowError, {})
    parts = [
        Part(pl.Series([*found], dtype=pl.UInt32), column_of(found.values(), _TYPES[kind]), _TYPES[kind])
        for kind, found in by_kind.items()
    ]
    return Results(parts, errors)
