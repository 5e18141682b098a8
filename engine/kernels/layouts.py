"""How the fields of several streams become those of one."""

from collections.abc import Iterable, Sequence
from itertools import chain

import polars as pl

from engine.errors import HopError
from engine.kernels.plain_text import plain_text
from engine.values.batch import Batch
from engine.values.field import Field, Layout, OpenLayout
from engine.values.java_text import java_text
from engine.values.types import HopType


def layout_of(fields: Iterable[Field], *, like: Sequence[Layout]) -> Layout:
    """Open if one of the layouts that the fields come from is."""
    opened = [layout for layout in like if isinstance(layout, OpenLayout)]
    datasets = dict.fromkeys(dataset for layout in opened for dataset in layout.datasets)
    return OpenLayout(fields, datasets) if opened else Layout(fields)


def shape(layout: Layout) -> list[tuple[str, HopType]]:
    return [(field.name.lower(), field.type) for field in layout]


def is_known(layout: Layout) -> bool:
    return not isinstance(layout, OpenLayout) and all(field.type is not HopType.NONE for field in layout)


def present(layout: Layout, names: Iterable[str]) -> list[Field]:
    """For names that need not be fields: those that are, or may be."""
    return [layout[name] for name in names if name in layout or (name and isinstance(layout, OpenLayout))]


def joined(layouts: Sequence[Layout]) -> Layout:
    return layout_of(chain.from_iterable(layouts), like=layouts)


def side_by_side(batches: Sequence[Batch]) -> Batch:
    columns = [column for batch in batches for column in batch.frame.get_columns()]
    return Batch.from_columns(joined([batch.layout for batch in batches]), columns, len(batches[0]))


def require_same_fields(first: Layout, second: Layout) -> None:
    if shape(first) != shape(second):
        raise HopError(f"Both streams must have the same fields, but one has ({first}) and the other ({second})")


def union(layouts: Sequence[Layout]) -> Layout:
    """Every name once, described as where it first appears, and with the sources that it has in each."""
    fields: dict[str, Field] = {}
    for field in chain.from_iterable(layouts):
        known = fields.get(field.name.lower(), field)
        read_as = known.read_as if known.read_as == field.read_as else None
        known = known.but(read_as=read_as, is_long=known.is_long or field.is_long)
        fields[field.name.lower()] = known.made_from(*(each for one in layouts for each in present(one, [field.name])))
    return layout_of(fields.values(), like=layouts)


def one_after_another(layouts: Sequence[Layout]) -> Layout:
    """Of streams that leave by one hop as they are. Where their fields differ, only the rows can tell."""
    united = union(layouts)
    is_alike = all(shape(layout) == shape(united) for layout in layouts)
    return united if is_alike or isinstance(united, OpenLayout) else OpenLayout(united)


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
    return layout_of(fields.values(), like=layouts)


def foreseen_schema(layouts: Sequence[Layout]) -> Layout:
    """The merged schema before a run, when a type that is not known may yet turn its field into text."""
    schema = merged_schema(layouts)
    unsure = {field.name.lower() for layout in layouts for field in layout if field.type is HopType.NONE}
    return schema.like(field.but(type=HopType.NONE) if field.name.lower() in unsure else field for field in schema)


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
