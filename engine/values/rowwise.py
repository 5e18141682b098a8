"""Runs a function of single values over columns, for what has no vectorised form."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import polars as pl

from engine.errors import BadRows, RowError
from engine.values.sizes import FEW_ROWS
from engine.values.types import HopType, Value, column_of, repeated, values_of

Key = TypeVar("Key")
Outcome = TypeVar("Outcome")


def map_rows(function: Callable[..., Value], arguments: Sequence[Sequence[Value]], target: HopType) -> pl.Series:
    """Calls `function` with one value of each argument list. Its RowErrors are collected into one BadRows."""
    results, errors = [], {}
    for position, values in enumerate(zip(*arguments, strict=True)):
        try:
            results.append(function(*values))
        except RowError as error:
            errors[position] = error
    if errors:
        raise BadRows(errors)
    return column_of(results, target)


def map_distinct(function: Callable[[Value], Value], column: pl.Series, kind: HopType, target: HopType) -> pl.Series:
    """As `map_rows` for one column of type `kind`, calling `function` once for each distinct value, null included."""
    if len(column) < FEW_ROWS:
        return map_rows(function, [values_of(column, kind)], target)
    # Polars takes -0.0 and 0.0 for the same value, but not their bits.
    keys = column.reinterpret(dtype=pl.Int64) if kind is HopType.NUMBER and column.dtype.is_float() else column
    firsts = keys.arg_unique()
    distinct = keys.gather(firsts)
    slots = keys.replace_strict(distinct, pl.int_range(len(distinct), dtype=pl.UInt32, eager=True))
    try:
        return map_rows(function, [values_of(column.gather(firsts), kind)], target).gather(slots)
    except BadRows as bad:
        raise BadRows({row: bad.errors[slot] for row, slot in enumerate(slots) if slot in bad.errors}) from None


def map_present(function: Callable[..., Value], arguments: Sequence[Sequence[Value]], target: HopType) -> pl.Series:
    """As `map_rows`, with null wherever an argument is null."""
    return map_rows(lambda *values: None if None in values else function(*values), arguments, target)


def map_texts(function: Callable[[str], Value], column: pl.Series, target: HopType = HopType.STRING) -> pl.Series:
    """As `map_distinct` for a column of text, with null for null."""
    return map_distinct(lambda text: None if text is None else function(text), column, HopType.STRING, target)


def map_columns(function: Callable[[Key], Outcome], keys: Iterable[Key]) -> list[Outcome]:
    """Raises one BadRows for all columns, with each row's first error, so that a batch starts over only once."""
    outcomes, errors = [], dict[int, RowError]()
    for key in keys:
        try:
            outcomes.append(function(key))
        except BadRows as bad:
            for row, error in bad.errors.items():
                errors.setdefault(row, error)
    if errors:
        raise BadRows(errors)
    return outcomes


def refuse(rows: pl.Series, reason: str) -> None:
    """Raises BadRows for the rows that are true, if any are."""
    if rows.any():
        raise BadRows(dict.fromkeys(rows.arg_true(), RowError(reason)))


def undecided(count: int, kind: HopType) -> pl.Series:
    """What a vectorised path returns when it leaves every row to the exact one."""
    return repeated(None, kind, count)


def only(column: pl.Series, keep: pl.Series) -> pl.Series:
    """With null wherever `keep` is not true."""
    if keep.all() and keep.null_count() == 0:
        return column
    return column.zip_with(keep.fill_null(False), column.clear(1))


def patch(result: pl.Series, rows: pl.Series, compute: Callable[[], pl.Series]) -> pl.Series:
    """`result` with the rows at the positions `rows` replaced by what `compute` gives for just those."""
    try:
        values = compute()
    except BadRows as bad:
        positions = rows.to_list()
        raise BadRows({positions[row]: error for row, error in bad.errors.items()}) from None
    return values if len(values) == len(result) else result.clone().scatter(rows, values)
