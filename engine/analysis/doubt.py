"""The fields on a hop with how far they can be trusted, and how what is unknown of them passes through a step."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import zip_longest
from operator import or_

from engine.kernels.layouts import is_known
from engine.runtime.description import Description
from engine.values.datasets import ANY_COLUMN, Column, Dataset
from engine.values.field import Field, Layout, OpenLayout
from engine.values.types import HopType

# Stands for the unknown fields of an open input. Whatever a step does to all its fields, it does to this one.
_OTHERS = "__other_fields__"


@dataclass(frozen=True)
class Influence:
    """What has a say in which rows there are, whether or not it fills a field."""

    read: frozenset[Dataset] = frozenset()
    # As keys, in conditions and so on.
    used: frozenset[Column] = frozenset()

    def __or__(self, other: "Influence") -> "Influence":
        return Influence(self.read | other.read, self.used | other.used)


@dataclass(frozen=True)
class Stream:
    layout: Layout
    # False where something unknown may have had a say in their types or formats.
    has_types: bool = True
    # False where a launch or a caller may make them others, by a variable or with its own rows.
    is_firm: bool = True
    # Behind an error hop, which no row may ever take.
    is_for_errors: bool = False
    influence: Influence = Influence()
    # The layouts with clashing types that it carries side by side, which few transforms accept.
    clash: str = ""

    @property
    def has_names(self) -> bool:
        return not isinstance(self.layout, OpenLayout)

    @property
    def is_known(self) -> bool:
        return is_known(self.layout)


UNKNOWN = Stream(OpenLayout(), has_types=False)


def influence_of(streams: Iterable[Stream]) -> Influence:
    influences = [stream.influence for stream in streams]
    return reduce(or_, influences) if influences else Influence()


def opened(layout: Layout) -> OpenLayout:
    """A copy, as an open layout grows when it is asked, which must not show on another hop."""
    datasets = layout.datasets if isinstance(layout, OpenLayout) else ()
    others = Field(_OTHERS, HopType.NONE).read_from(*datasets, column=ANY_COLUMN)
    return OpenLayout((*layout, others), datasets)


def settled(layout: Layout, *, is_open: bool = False) -> Layout:
    """Without the stand-in of `opened`. If that did not get through, neither did any unknown field."""
    others = [field for field in layout if _OTHERS in field.name]
    if not (others or is_open):
        return layout
    datasets = [column.dataset for field in others for column in sorted(field.sources)]
    datasets += layout.datasets if isinstance(layout, OpenLayout) else ()
    return OpenLayout((field for field in layout if _OTHERS not in field.name), dict.fromkeys(datasets))


def settled_description(description: Description) -> Description:
    """The stand-in is named ANY_COLUMN where it is used or written."""

    def named(name: str) -> str:
        return ANY_COLUMN if _OTHERS in name else name

    return replace(
        description,
        output=settled(description.output),
        targets={name: settled(layout) for name, layout in description.targets.items()},
        rejected=None if description.rejected is None else settled(description.rejected),
        uses=[field.but(name=named(field.name)) for field in description.uses],
        writes=[
            replace(write, columns={named(name): field for name, field in write.columns.items()})
            for write in description.writes
        ],
    )


def merged(layouts: Sequence[Layout]) -> Layout:
    """What streams that meet have in common. A run takes the names of whichever comes first, and goes by position."""
    if any(isinstance(layout, OpenLayout) for layout in layouts):
        return _merged_by_name(layouts)
    fields = [_common([field for field in fields if field]) for fields in zip_longest(*layouts)]
    names = {tuple(name.lower() for name in layout.names) for layout in layouts}
    return Layout(fields) if len(names) < 2 else OpenLayout(fields)


def as_one(streams: Sequence[Stream]) -> Stream:
    """The rows of a result that may come by any of several ways."""
    first, *others = streams
    if all(other is first for other in others):
        return first
    layout = merged([each.layout for each in streams])
    return Stream(layout, has_types=False, is_firm=False, influence=influence_of(streams))


def _merged_by_name(layouts: Sequence[Layout]) -> OpenLayout:
    """Positions are unknown, but streams that meet are meant to have the same fields."""
    names = {field.name.lower(): field.name for layout in layouts for field in layout}.values()
    copies = [layout.like(layout) for layout in layouts]
    fields = (
        _common([each[name] for each in copies if name in each or isinstance(each, OpenLayout)]) for name in names
    )
    datasets = (dataset for layout in layouts if isinstance(layout, OpenLayout) for dataset in layout.datasets)
    return OpenLayout(fields, dict.fromkeys(datasets))


def _common(fields: Sequence[Field]) -> Field:
    first = fields[0].made_from(*fields)
    return first if all(field.type is first.type for field in fields) else first.but(type=HopType.NONE)
