"""How the fields of several streams become those of one."""

from collections.abc import Iterable, Sequence
from itertools import chain

import polars as pl

from engine.errors import HopError
from engine.kernels.plain_text import plain_text
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.java_text import java_text
from engine.values.types import HopType


def side_by_side(batches: Sequence[Batch]) -> Batch:
    return Batch.of((pair for batch in batches for pair in batch.pairs()), len(batches[0]))


def require_same_fields(first: Layout, second: Layout) -> None:
    shapes = [[(field.name.lower(), field.type) for field in layout] for layout in (first, second)]
    if shapes[0] != shapes[1]:
        raise HopError(f"Both streams must have the same fields, but one has ({first}) and the other ({second})")


def union(layouts: Iterable[Layout]) -> Layout:
    """Every name once, described as where it first appears."""
    fields: dict[str, Field] = {}
    for field in chain.from_iterable(layouts):
        known = fields.setdefault(field.name.lower(), field)
        if known.read_as != field.read_as:
            fields[field.name.lower()] = known = known.but(read_as=None)
        if field.is_long:
            fields[field.name.lower()] = known.but(is_long=True)
    return Layout(fields.values())


def merged_schema(layouts: Sequence[Layout]) -> Layout:
    """The union, with text for a name that has several types.

    As in Hop, a name in another case shares its values with the first, yet adds a field of its own that stays null.
    """
    united, fields = union(layouts), dict[str, Field]()
    for field in chain.from_iterable(layouts):
        first = united[field.name]
        fields.setdefault(field.name, first if first.name == field.name else field.but(read_as=None))
        if field.type is not first.type:
            fields[first.name] = first.but(type=HopType.STRING, read_as=None)
    return Layout(fields.values())


def fitted_by_name(batch: Batch, layout: Layout, *, plain: bool) -> Batch:
    """With nulls for the fields that it lacks. If `plain`, values become text as Java prints them, without masks."""
    columns = Batch.nulls(layout, len(batch)).frame.get_columns()
    for position, field in enumerate(layout):
        if field.name not in batch.layout:
            continue
        if field.read_as:
            columns[position] = batch.select([field.name]).aligned(Layout([field])).frame.to_series()
        elif field.keeps_digits:
            columns[position] = batch.column_for(field.name, field)
        elif plain and field.type is HopType.STRING:
            columns[position] = java_text(batch.carried(field.name), batch.layout[field.name].type)
        else:
            columns[position] = fitted_column(batch, field.name, field.type, plain=False)
    return Batch.from_columns(layout, columns, len(batch))


def fitted_column(batch: Batch, name: str, kind: HopType, *, plain: bool) -> pl.Series:
    if batch.layout[name].type is kind:
        return batch.column(name)
    if plain and kind is HopType.STRING:
        return plain_text(batch.column(name), batch.layout[name])
    return batch.column_as(name, kind)
