"""A batch's fields as the cells of a formula, and its results as a field's values."""

import math
from collections.abc import Mapping
from decimal import Decimal
from functools import partial

import polars as pl

from engine.errors import BadRows, RowError
from engine.expressions.formula.cells import Error
from engine.expressions.formula.formula import ExcelFormula, Part
from engine.expressions.formula.long_numbers import LONG, LongCell, is_long
from engine.expressions.formula.serials import serials_of, walls_of
from engine.values.batch import Batch
from engine.values.big_number import EXACT
from engine.values.convert import convert
from engine.values.field import Field
from engine.values.java_text import java_text
from engine.values.moments import zone
from engine.values.rowwise import map_texts, only, patch, refuse, undecided
from engine.values.types import HopType, repeated

_EXACT_TYPES = (HopType.INTEGER, HopType.BIG_NUMBER)


def formula_values(
    formula: ExcelFormula, batch: Batch, names: Mapping[str, str], declared: HopType, target: HopType, *, blanks: bool
) -> pl.Series:
    """`names` has the batch's name for each of the formula's fields. Raises BadRows and TooLarge."""
    columns = {name: _cells(batch, own) for name, own in names.items()}
    parts, errors = formula.results(columns, len(batch), blanks=blanks)
    is_long_row = _long_rows(batch, names, parts, target)
    if rows := is_long_row.arg_true().to_list():
        cells = {name: _long_cells(batch.take(rows), own) for name, own in names.items()}
        exact = formula.long_results(cells, rows, blanks=blanks)
        parts = [_only_rows(part, ~is_long_row) for part in parts] + exact.parts
        errors = {row: error for row, error in errors.items() if not is_long_row[row]} | exact.errors
    _refuse_errors(errors)
    values = undecided(len(batch), target)
    for part in parts:
        if part.type.is_numeric and declared.is_temporal:
            part = _as_dates(part, list(columns.values()))
        values = patch(values, part.rows, partial(_converted, part, declared, target))
    return values


def _refuse_errors(errors: Mapping[int, Error | RowError]) -> None:
    """#N/A stands for null."""
    advice = "Catch it with IFERROR, where NA() gives null, or add an error hop"
    causes = {each: RowError(f"its result is {each.value}. {advice}") for each in Error}
    bad = {row: error for row, error in errors.items() if error is not Error.NOT_AVAILABLE}
    if bad:
        raise BadRows({row: causes[error] if isinstance(error, Error) else error for row, error in bad.items()})


def _cells(batch: Batch, name: str) -> pl.Series:
    kind = batch.layout[name].type
    if kind.is_temporal:
        serials = serials_of(batch.column_as(name, HopType.DATE))
        refuse(serials < 0, f"field '{name}' holds a date before 1899-12-31, where Excel's dates begin")
        return serials
    if kind.is_numeric:
        return batch.column_as(name, HopType.NUMBER)
    return batch.column(name) if kind is HopType.BOOLEAN else batch.text(name)


def _has_digits(field: Field) -> bool:
    return field.type in _EXACT_TYPES or field.keeps_digits


def _long_cells(batch: Batch, name: str) -> list[LongCell]:
    if not _has_digits(batch.layout[name]):
        return _cells(batch, name).to_list()
    numbers = (None if each is None else Decimal(each) for each in batch.carried(name))
    return [each if each is None or is_long(each) else float(each) for each in numbers]


def _long_rows(batch: Batch, names: Mapping[str, str], parts: list[Part], target: HopType) -> pl.Series:
    """Whether a field or the result has digits that a double may have lost."""
    found = repeated(False, HopType.BOOLEAN, len(batch))
    for name in names.values():
        if not _has_digits(batch.layout[name]):
            continue
        found |= (batch.column_as(name, HopType.NUMBER).abs() >= LONG).fill_null(False)
        # A Number has no room for more decimals anyway.
        if (digits := batch.carried(name)).dtype == pl.String and target is not HopType.NUMBER:
            suspects = only(digits, digits.str.len_bytes() > 16)
            found |= map_texts(lambda text: is_long(Decimal(text)), suspects, HopType.BOOLEAN).fill_null(False)
    for part in parts:
        if part.type is HopType.NUMBER and target in _EXACT_TYPES:
            found.scatter(part.rows.filter(part.values.abs() >= LONG), True)
    return found


def _only_rows(part: Part, keep: pl.Series) -> Part:
    kept = keep.gather(part.rows)
    return Part(part.rows.filter(kept), part.values.filter(kept), part.type)


def _as_dates(part: Part, columns: list[pl.Series]) -> Part:
    walls = walls_of(part.values.cast(pl.Float64))
    is_lost = walls.is_null()
    for column in columns:
        # Days before a null date are null.
        is_lost &= column.gather(part.rows).is_not_null()
    if is_lost.any():
        cause = RowError("its result is outside Excel's dates, which begin on 1899-12-31")
        raise BadRows(dict.fromkeys(part.rows.filter(is_lost), cause))
    return Part(part.rows, zone().instants(walls), HopType.DATE)


def _converted(part: Part, declared: HopType, target: HopType) -> pl.Series:
    if target is HopType.STRING and (declared is HopType.STRING or part.type is HopType.BOOLEAN):
        return java_text(part.values, part.type)
    if target is HopType.INTEGER and part.type is HopType.BIG_NUMBER:
        # To the nearest, as a Number is.
        return convert(map_texts(_nearest_whole, part.values), Field("result", part.type), target)
    return convert(part.values, Field("result", part.type), target)


def _nearest_whole(digits: str) -> str:
    return str(math.floor(EXACT.add(Decimal(digits), Decimal("0.5"))))
