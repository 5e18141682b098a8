"""Converts cells to a field's type. Each cell has a type of its own, so one column may hold several."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from types import NoneType
from typing import Any

import polars as pl

from engine.errors import BadRows, RowError
from engine.formats.spreadsheets.workbook import NoResult
from engine.values.convert import convert
from engine.values.field import Field, Trim
from engine.values.moments import from_wall
from engine.values.rowwise import patch, undecided
from engine.values.text import trim
from engine.values.types import HopType, column_of

_CELL_TYPES = {
    str: HopType.STRING,
    bool: HopType.BOOLEAN,
    float: HopType.NUMBER,
    int: HopType.NUMBER,
    Decimal: HopType.BIG_NUMBER,
}
# What "strict types" lets each kind of cell become, besides a String.
_STRICT_TARGETS = {
    HopType.BOOLEAN: {HopType.BOOLEAN},
    HopType.DATE: {HopType.DATE},
    HopType.NUMBER: {HopType.INTEGER, HopType.NUMBER, HopType.BIG_NUMBER},
    HopType.BIG_NUMBER: {HopType.INTEGER, HopType.BIG_NUMBER},
    HopType.STRING: set(HopType) - {HopType.BOOLEAN, HopType.DATE, HopType.INTEGER, HopType.NUMBER},
}
# A smaller number is a day or a time that lacks its date format, not a moment in the first minutes of 1970.
_FEWEST_MILLISECONDS = 100_000
_DAYS_BEFORE_1900 = 700_000
_DAY_ZERO = datetime(1899, 12, 31)


def cells_as(cells: Sequence[Any], field: Field, *, strict: bool) -> pl.Series:
    """Raises BadRows."""
    types = set(map(type, cells)) - {NoneType}
    if NoResult in types:
        raise BadRows({row: _not_computed(cell) for row, cell in enumerate(cells) if type(cell) is NoResult})
    if Decimal in types and field.type not in (HopType.INTEGER, HopType.BIG_NUMBER, HopType.STRING):
        return cells_as([float(cell) if type(cell) is Decimal else cell for cell in cells], field, strict=strict)
    kinds = set(map(_kind_of, types))
    if len(kinds) == 1:
        return _converted(cells, kinds.pop(), field, strict)
    result = undecided(len(cells), field.type)
    for kind in kinds:
        rows = [n for n, cell in enumerate(cells) if type(cell) in types and _kind_of(type(cell)) is kind]
        alike = [cells[row] for row in rows]
        result = patch(result, pl.Series(rows), partial(_converted, alike, kind, field, strict))
    return result


def _not_computed(cell: NoResult) -> RowError:
    advice = "Open the file in a spreadsheet program and save it there"
    return RowError(f"Its formula has no saved result, and cannot be computed: {cell.cause}. {advice}")


def _kind_of(cell_type: type) -> HopType:
    return _CELL_TYPES.get(cell_type, HopType.DATE)


def counts_milliseconds(field: Field) -> bool:
    """Whether a number cell is milliseconds since 1970. In Hop it always is, though its manual excepts this mask."""
    return field.type.is_temporal and not (field.mask or "").startswith("yyyyMMdd")


def _converted(cells: Sequence[Any], kind: HopType, field: Field, strict: bool) -> pl.Series:
    if strict and field.type is not HopType.STRING and field.type not in _STRICT_TARGETS[kind]:
        cause = f"Field '{field.name}' is {field.type.value}, but the cell is {kind.value}, and types are strict"
        raise BadRows({row: RowError(cause) for row, cell in enumerate(cells) if cell is not None})
    source = field.but(type=kind, length=-1, precision=-1, trim=Trim.NONE)
    if kind is HopType.DATE:
        column = from_wall(pl.Series([_moment(cell) for cell in cells], dtype=pl.Datetime("ms")))
    elif kind is HopType.BIG_NUMBER:
        column = column_of(cells, kind)
    else:
        column = pl.Series(cells, dtype=kind.dtype, strict=False)
    if kind is HopType.STRING:
        column = trim(column, field.trim)
    elif kind is HopType.NUMBER and field.type.is_temporal:
        if not counts_milliseconds(field):
            return _numbers_as_dates(column, source.but(type=HopType.STRING), field.type)
        is_day = column.is_between(-_DAYS_BEFORE_1900, _FEWEST_MILLISECONDS) & (column != 0)
        if day_counts := is_day.arg_true().to_list():
            raise _not_dates(column, day_counts, field.name)
    return convert(column, source, field.type)


def _numbers_as_dates(numbers: pl.Series, text_field: Field, kind: HopType) -> pl.Series:
    digits = convert(numbers, Field(text_field.name, HopType.NUMBER, mask="0.#####"), HopType.STRING)
    try:
        return convert(digits, text_field, kind)
    except BadRows as bad:
        raise _not_dates(numbers, bad.errors, text_field.name) from None


def _not_dates(numbers: pl.Series, rows: Iterable[int], name: str) -> BadRows:
    def error(number: float) -> RowError:
        advice = "Excel has no dates before 1900, so write it as text" if number < 0 else "Format the cell as a date"
        return RowError(f"Field '{name}' is a date, but the cell is the number {number:.15g}. {advice}")

    return BadRows({row: error(numbers[row]) for row in rows})


def _moment(cell: date | time | timedelta | None) -> datetime | None:
    if isinstance(cell, datetime | None):
        return cell
    if isinstance(cell, timedelta):
        # Excel counts a 29 February 1900.
        return _DAY_ZERO + cell - timedelta(days=cell.days > 60)
    return datetime.combine(_DAY_ZERO, cell) if isinstance(cell, time) else datetime.combine(cell, time())
