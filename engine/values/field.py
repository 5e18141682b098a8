"""What Hop knows about a field, and about the fields of a stream."""

import difflib
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from dataclasses import field as attribute
from enum import Enum
from typing import Any

from engine.errors import MissingField, WrongType
from engine.values.datasets import ANY_COLUMN, Column, Dataset
from engine.values.types import HopType

_OF_FIXED_SIZE = (HopType.INTEGER, HopType.NUMBER, HopType.DATE, HopType.TIMESTAMP, HopType.BOOLEAN)
_FIXED_PRECISIONS = {HopType.STRING: -1, HopType.BOOLEAN: -1, HopType.INTEGER: 0, HopType.BINARY: 0}


class Trim(Enum):
    NONE = "none"
    LEFT = "left"
    RIGHT = "right"
    BOTH = "both"

    @classmethod
    def _missing_(cls, value: object) -> "Trim":
        # Old files hold the position, and Hop reads any other word as "none".
        return {"1": cls.LEFT, "2": cls.RIGHT, "3": cls.BOTH}.get(str(value), cls.NONE)


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    type: HopType = HopType.STRING
    length: int = -1
    precision: int = -1
    # None is the type's default mask. "" is a mask that a transform cleared, which makes `length` pad numbers.
    mask: str | None = None
    decimal: str = ""
    group: str = ""
    currency: str = ""
    rounding: str = "half_even"
    lenient_numbers: bool = False
    lenient_dates: bool = False
    date_locale: str = ""
    date_zone: str = ""
    trim: Trim = Trim.NONE
    padded: bool = False
    encoding: str = ""
    case_insensitive: bool = False
    # Set by Sort rows, so that joins and groups further on compare it in the same way.
    descending: bool = False
    collator_strength: int | None = None
    comments: str = ""
    # The transform that Hop says made it, where that is not simply the first one to write it.
    origin: str | None = attribute(default=None, compare=False)
    # The mask with which CSV file input read it. Hop does not round a Number that it shows through another one.
    csv_mask: str | None = None
    # Lazy conversion: the column still holds the file's text, and this is the field as it was declared for reading.
    read_as: "Field | None" = None
    # Whether its source has more digits than a double holds. See `long_numbers`.
    is_long: bool = False
    # What its values are taken or worked out from.
    sources: frozenset[Column] = attribute(default=frozenset(), compare=False, repr=False)

    @property
    def keeps_digits(self) -> bool:
        """Whether it is a Number whose column holds its digits as text."""
        return self.is_long and self.type is HopType.NUMBER and not self.read_as

    @property
    def reported_precision(self) -> int:
        """What Hop answers when asked, which for some types is not what was declared."""
        return _FIXED_PRECISIONS.get(self.type, self.precision)

    def but(self, **changes: Any) -> "Field":
        return replace(self, **changes)

    def made_from(self, *fields: "Field") -> "Field":
        """With the sources of these in place of its own. Name the field itself to keep those too."""
        return self.but(sources=frozenset().union(*(field.sources for field in fields)))

    def read_from(self, *datasets: Dataset, column: str = "") -> "Field":
        """As the column of that name in each, or of its own name."""
        return self.but(sources=frozenset(Column(dataset, column or self.name) for dataset in datasets))


class Layout:
    """The fields of a stream. Names match in any case, and one that is taken gets a suffix: `name_1`, `name_2`."""

    __slots__ = ("_positions", "fields", "keeping_digits", "texts")

    def __init__(self, fields: Iterable[Field] = ()) -> None:
        self._positions: dict[str, int] = {}
        self.fields: tuple[Field, ...] = ()
        # How many of its columns hold text or bytes.
        self.texts = 0
        self.keeping_digits: tuple[int, ...] = ()
        self._extend(fields)

    def _extend(self, fields: Iterable[Field]) -> None:
        distinct = list(self.fields)
        for field in fields:
            name, suffix = field.name, 0
            while name.lower() in self._positions:
                suffix += 1
                name = f"{field.name}_{suffix}"
            self._positions[name.lower()] = len(distinct)
            distinct.append(field.but(name=name) if suffix else field)
            self.texts += bool(field.read_as) or field.type not in _OF_FIXED_SIZE
            if field.is_long and field.keeps_digits:
                self.texts += 1
                self.keeping_digits += (len(distinct) - 1,)
        self.fields = tuple(distinct)

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    def position(self, name: str) -> int:
        try:
            return self._positions[name.lower()]
        except KeyError:
            raise MissingField(f"Field '{name}' is not in the stream. {self._hint_for(name)}") from None

    def _hint_for(self, missing: str) -> str:
        nearest = difflib.get_close_matches(missing.lower(), self._positions, n=1)
        guess = f"Did you mean '{self[nearest[0]].name}'? " if nearest else ""
        return f"{guess}Its fields are: {', '.join(self.names) or 'none'}"

    def typed(self, name: str, *types: HopType) -> Field:
        """The field, which has to be of one of these types."""
        field = self[name]
        if field.type not in (*types, HopType.NONE):
            wanted = " or ".join(each.value for each in types)
            article = "an" if wanted[0] in "AEIO" else "a"
            raise WrongType(f"Field '{name}' should be {article} {wanted}, but its type is {field.type.value}")
        return field

    def like(self, fields: Iterable[Field]) -> "Layout":
        """These fields in place of its own. It stays open if it is."""
        return Layout(fields)

    def without(self, positions: Container[int]) -> "Layout":
        return self.like(field for position, field in enumerate(self.fields) if position not in positions)

    def replaced(self, key: str | int, field: Field) -> "Layout":
        place = key if isinstance(key, int) else self.position(key)
        return self.like((*self.fields[:place], field, *self.fields[place + 1 :]))

    def plus(self, *fields: Field) -> "Layout":
        longer = Layout()
        longer._positions, longer.fields, longer.texts = self._positions.copy(), self.fields, self.texts
        longer.keeping_digits = self.keeping_digits
        longer._extend(fields)
        return longer

    def __getitem__(self, key: str | int) -> Field:
        place = key if isinstance(key, int) else self.position(key)
        return self.fields[place]

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._positions

    def __iter__(self) -> Iterator[Field]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Layout) and self.fields == other.fields)

    def __hash__(self) -> int:
        return hash(self.fields)

    def __repr__(self) -> str:
        return ", ".join(f"{field.name} {field.type.value}" for field in self.fields)


class OpenLayout(Layout):
    """Has these fields, and others that only the data can tell, such as the columns of `datasets`.

    Only a description has one. Any field can be looked up in it, and has the type None unless it is known.
    """

    __slots__ = ("datasets",)

    def __init__(self, fields: Iterable[Field] = (), datasets: Iterable[Dataset] = ()) -> None:
        super().__init__(fields)
        self.datasets = tuple(datasets)

    def position(self, name: str) -> int:
        if name not in self:
            # Among several datasets, it is not known which has that column.
            column = name if len(self.datasets) == 1 else ANY_COLUMN
            self._extend([Field(name, HopType.NONE).read_from(*self.datasets, column=column)])
        return super().position(name)

    def like(self, fields: Iterable[Field]) -> "OpenLayout":
        return OpenLayout(fields, self.datasets)

    def plus(self, *fields: Field) -> "OpenLayout":
        return OpenLayout((*self, *fields), self.datasets)
