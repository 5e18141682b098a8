"""Compares the rows that reached a transform with its golden data set."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from engine.errors import HopError
from engine.runtime.sniffing import rows_as_text
from engine.runtime.unit_tests.unit_test import Attachment
from engine.values.batch import Batch
from engine.values.compare import compare, sort_key
from engine.values.types import HopType

NUMBER_TOLERANCE = 1e-6
MAX_SHOWN_ROWS = 20


def mapped_rows(data_set: Batch, attachment: Attachment) -> Batch:
    """The data set's mapped fields under the transform's names for them, in the attachment's order."""
    ordered = _sorted(data_set, [name for name in attachment.order if name])
    columns = (
        (ordered.layout[each.data_set_field].but(name=each.transform_field), ordered.column(each.data_set_field))
        for each in attachment.mappings
    )
    return Batch.of(columns, len(ordered))


def differences(received: Sequence[Batch], data_set: Batch, attachment: Attachment) -> list[str]:
    """Lines for a person. There are none if the rows match."""
    expected = mapped_rows(data_set, attachment)
    count = sum(map(len, received))
    if not count and not len(expected):
        return []
    rows = Batch.concat(received) if received else expected.slice(0, 0)
    names = [each.transform_field for each in attachment.mappings]
    if count != len(expected):
        heading = f"It has {len(expected)} rows, and the transform got {count}"
        shared = names and all(name in rows.layout for name in names)
        return [heading, *(_unmatched_rows(rows.select(names), expected) if shared else ())]
    if not names:
        return []
    order = [_transform_field(attachment, name) for name in attachment.order if name]
    return _unequal_rows(_sorted(rows, order).select(names), expected)


def _transform_field(attachment: Attachment, data_set_field: str) -> str:
    for mapping in attachment.mappings:
        if mapping.data_set_field.lower() == data_set_field.lower():
            return mapping.transform_field
    raise HopError(f"The rows are to be sorted by '{data_set_field}', which is mapped to no field of the transform")


def _sorted(rows: Batch, names: Sequence[str]) -> Batch:
    if not names:
        return rows
    keys = [sort_key(rows.column(name), rows.layout[name]) for name in names]
    return rows.with_frame(rows.frame.sort(keys, maintain_order=True))


def _unequal_rows(actual: Batch, expected: Batch) -> list[str]:
    unequal = [_unequal_values(actual, expected, position) for position in range(len(actual.layout))]
    positions = pl.select(pl.any_horizontal(unequal)).to_series().arg_true()
    shown = positions.head(MAX_SHOWN_ROWS)
    lines = []
    for row, got, wanted in zip(shown, *(rows_as_text(each.take(shown)) for each in (actual, expected)), strict=True):
        fields = [
            f"{field.name} is {_shown([got[n]])} but should be {_shown([wanted[n]])}"
            for n, field in enumerate(actual.layout)
            if unequal[n][row]
        ]
        lines.append(f"Row {row + 1} ({_shown(got)}): {'; '.join(fields)}")
    return _with_remainder(lines, len(positions))


def _unequal_values(actual: Batch, expected: Batch, position: int) -> pl.Series:
    field = actual.layout[position]
    got, wanted = actual.column(position), expected.column(position)
    if expected.layout[position].type is not field.type:
        wanted = expected.column_as(position, field.type)
    unequal = compare(got, field, wanted, field) != 0
    if field.type is HopType.NUMBER:
        unequal &= ~((got - wanted).abs() <= NUMBER_TOLERANCE).fill_null(False)
    return unequal.alias(str(position))


def _unmatched_rows(actual: Batch, expected: Batch) -> list[str]:
    # Under the transform's masks where the types allow it, so that equal values look the same.
    fields = zip(actual.layout, expected.layout, expected.frame.get_columns(), strict=True)
    alike = Batch.of((got.but(read_as=None) if got.type is own.type else own, column) for got, own, column in fields)
    got, wanted = (Counter(tuple(text or None for text in row) for row in rows_as_text(b)) for b in (actual, alike))
    lines = []
    for label, rows in (("Missing", wanted - got), ("Unexpected", got - wanted)):
        shown = [f"{label}: {_shown(row)}" for row in list(rows.elements())[:MAX_SHOWN_ROWS]]
        lines += _with_remainder(shown, rows.total())
    return lines


def _with_remainder(lines: list[str], total: int) -> list[str]:
    return [*lines, f"... and {total - len(lines)} more rows"] if total > len(lines) else lines


def _shown(values: Sequence[str | None]) -> str:
    return ", ".join("null" if value is None else f"[{value}]" for value in values)
