"""Rows as they travel along a hop: a Polars frame, and Hop's description of its columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from engine.errors import HopError
from engine.values import long_numbers
from engine.values.convert import convert, parse_column
from engine.values.field import Field, Layout
from engine.values.rowwise import map_columns
from engine.values.sizes import BATCH_ROWS, GROWN_BYTES, LEAST_PIECE_ROWS, VALUE_BYTES
from engine.values.types import HopType, Row, Value, column_of, repeated, values_of


@dataclass(frozen=True, slots=True, init=False)
class Batch:
    """The frame's columns are named by position ("0", "1", ...), since Polars reads names like `*` as patterns.

    A lazily read column still holds text, and so does that of a Number which keeps its digits: move it through
    `frame` or `stored`, but read it through `column` or `text`.

    Branches share a batch, so its frame is nobody else's: what goes in or comes out is a clone, which copies no values.
    Polars changes a frame in place for some calls, and for others locks it and then waits for the GIL, which a reader
    of the same frame would hold.
    """

    layout: Layout
    _frame: pl.DataFrame

    def __init__(self, layout: Layout, frame: pl.DataFrame) -> None:
        object.__setattr__(self, "layout", layout)
        object.__setattr__(self, "_frame", frame.clone())

    @classmethod
    def of(cls, columns: Iterable[tuple[Field, pl.Series]], height: int | None = None) -> "Batch":
        """`height` is needed only where there may be no columns."""
        pairs = list(columns)
        return cls.from_columns(Layout(field for field, _ in pairs), [column for _, column in pairs], height)

    @classmethod
    def from_columns(cls, layout: Layout, columns: Sequence[pl.Series], height: int | None = None) -> "Batch":
        if not columns:
            return cls(layout, pl.DataFrame(height=height or 0))
        named = [column.alias(str(n)) for n, column in enumerate(columns)]
        for position in layout.keeping_digits:
            named[position] = named[position].cast(pl.String)
        return cls(layout, pl.DataFrame(named))

    @classmethod
    def from_rows(cls, layout: Layout, rows: Sequence[Sequence[Value]] = ()) -> "Batch":
        """From values of the fields' types, as `rows` returns them."""
        if any(field.read_as for field in layout):
            layout = Layout(field.but(read_as=None) for field in layout)
        columns = zip(*rows, strict=True) if rows else [()] * len(layout)
        typed = [
            long_numbers.as_text(values) if field.keeps_digits else column_of(values, field.type)
            for field, values in zip(layout, columns, strict=True)
        ]
        return cls.from_columns(layout, typed, len(rows))

    @classmethod
    def nulls(cls, layout: Layout, height: int) -> "Batch":
        stored = [HopType.STRING if field.read_as else field.type for field in layout]
        return cls.from_columns(layout, [repeated(None, kind, height) for kind in stored], height)

    @classmethod
    def concat(cls, batches: Sequence["Batch"]) -> "Batch":
        """One after the other, under the first one's layout."""
        if len(batches) == 1:
            return batches[0]
        layout = batches[0].layout
        if any(batch.layout != layout for batch in batches):
            batches = [batches[0].settled(), *batches[1:]]
            layout = batches[0].layout
        return cls(layout, pl.concat([batch.aligned(layout)._frame for batch in batches], rechunk=False))

    def __len__(self) -> int:
        return self._frame.height

    @property
    def frame(self) -> pl.DataFrame:
        """The caller's own, to change as it likes."""
        return self._frame.clone()

    @property
    def size(self) -> int:
        """About its bytes. A text that several rows share counts for each, as it does once it is worked on."""
        return int(self._frame.estimated_size()) + VALUE_BYTES * self.layout.texts * len(self)

    def pieces(self, rows: int = BATCH_ROWS) -> Iterator["Batch"]:
        """Cut evenly so that none has more rows than this, nor too many bytes unless it is down to few rows."""
        count = max(-(-len(self) // rows), min(-(-self.size // GROWN_BYTES), len(self) // LEAST_PIECE_ROWS))
        if count < 2:
            yield self
            return
        step = -(-len(self) // count)
        for start in range(0, len(self), step):
            # Again, since the large rows may all be in one piece.
            yield from self.slice(start, step).pieces(rows)

    def stored(self, key: str | int) -> pl.Series:
        """A field's column as the frame holds it."""
        return self._frame.to_series(self._position(key))

    def column(self, key: str | int) -> pl.Series:
        """A field's values. Raises BadRows where lazily read text turns out not to fit its type."""
        column = self.carried(key)
        return long_numbers.doubles(column) if self.layout[key].keeps_digits else column

    def carried(self, key: str | int) -> pl.Series:
        """As `column`, with all of a Number's digits. It is for converting, comparing and passing on, not computing."""
        position = self._position(key)
        stored, read_as = self.stored(position), self.layout[position].read_as
        return parse_column(stored, read_as) if read_as else stored

    def as_doubles(self, key: str | int) -> pl.Series:
        """A Number's values for a place that keeps only doubles. Raises where that would change one."""
        field, carried = self.layout[key], self.carried(key)
        for row in long_numbers.long_rows(carried).head(1):
            raise HopError(
                f"Field '{field.name}' holds {carried[row]}, which has more digits than a Number can keep here. "
                "Make it a BigNumber in Select values, or round it"
            )
        return self.column(key)

    def column_as(self, key: str | int, kind: HopType) -> pl.Series:
        """A field's values as another type, through the field's own mask and trim."""
        field = self.layout[key]
        return convert(self.column(key) if kind is field.type else self.carried(key), field, kind)

    def column_for(self, key: str | int, field: Field) -> pl.Series:
        """A field's values as another field's column holds them, so with their digits if that one keeps them."""
        if not field.keeps_digits:
            return self.column_as(key, field.type)
        own, column = self.layout[key], self.carried(key)
        return column if own.type is HopType.BIG_NUMBER else _stored(convert(column, own, field.type), field)

    def text(self, key: str | int) -> pl.Series:
        return self.column_as(key, HopType.STRING)

    def values(self, key: str | int) -> list[Value]:
        return values_of(self.carried(key), self.layout[key].type)

    def rows(self) -> list[Row]:
        if not self.layout:
            return [()] * len(self)
        return list(zip(*map_columns(self.values, range(len(self.layout))), strict=True))

    def pairs(self) -> Iterator[tuple[Field, pl.Series]]:
        """Each field with its column as stored: what `Batch.of` takes."""
        return zip(self.layout, self._frame.get_columns(), strict=True)

    def with_frame(self, frame: pl.DataFrame) -> "Batch":
        """Other rows with the same columns."""
        return Batch(self.layout, frame)

    def filter(self, keep: pl.Series) -> "Batch":
        return self.with_frame(self._frame.filter(keep))

    def slice(self, start: int, count: int | None = None) -> "Batch":
        return self.with_frame(self._frame.slice(start, count))

    def take(self, positions: pl.Series | list[int]) -> "Batch":
        """The rows at these positions; a null position gives a row of nulls."""
        return self.with_frame(self._frame[pl.Series(values=positions, dtype=pl.UInt32)])

    def keep(self, positions: Sequence[int]) -> "Batch":
        """The rows at these rising positions. Unlike `take`, it lets go of the texts of the other rows."""
        mask = repeated(False, HopType.BOOLEAN, len(self))
        return self.filter(mask.scatter(pl.Series(positions, dtype=pl.UInt32), True))

    def select(self, keys: Iterable[str | int]) -> "Batch":
        positions = [self._position(key) for key in keys]
        return Batch.of(((self.layout[n], self.stored(n)) for n in positions), len(self))

    def append(self, *columns: tuple[Field, pl.Series]) -> "Batch":
        if not columns:
            return self
        first = len(self.layout)
        added = [_stored(column, field).alias(str(n)) for n, (field, column) in enumerate(columns, first)]
        frame = self._frame.hstack(added) if first else pl.DataFrame(added)
        return Batch(self.layout.plus(*(field for field, _ in columns)), frame)

    def extended(self, layout: Layout, *columns: pl.Series) -> "Batch":
        """With a column for each field that the layout has beyond this batch's."""
        return self.append(*zip(layout.fields[len(self.layout) :], columns, strict=True))

    def replace(self, key: str | int, column: pl.Series, field: Field | None = None) -> "Batch":
        """With new values, and optionally a new description, for one field."""
        position = self._position(key)
        current = self.layout[position]
        field = field or current
        if field.read_as:
            field = field.but(read_as=None)
        if current.keeps_digits and field.keeps_digits and not long_numbers.is_text(column):
            is_unchanged = column.eq_missing(self.column(position)) & (column != 0).fill_null(True)
            column = self.carried(position).zip_with(is_unchanged, _stored(column, field))
        column = _stored(column, field)
        layout = self.layout
        if field is not current:
            layout = Layout((*layout.fields[:position], field, *layout.fields[position + 1 :]))
        return Batch(layout, self.frame.replace_column(position, column.alias(str(position))))

    def settled(self) -> "Batch":
        """With every lazily read field converted."""
        if not any(field.read_as for field in self.layout):
            return self
        layout = Layout(field.but(read_as=None) if field.read_as else field for field in self.layout)
        return self.from_columns(layout, map_columns(self.carried, range(len(layout))))

    def aligned(self, layout: Layout) -> "Batch":
        """Under another stream's layout, by position, as Hop treats streams that meet."""
        if self.layout == layout:
            return self
        columns = self.nulls(layout, len(self))._frame.get_columns()
        for position, (own, wanted) in enumerate(zip(self.layout, layout, strict=False)):
            stored = self.stored(position)
            if stored.null_count() == len(self):
                continue
            if own.type is not wanted.type:
                raise HopError(
                    f"Streams with different layouts meet here: field {position + 1} is '{wanted.name}' "
                    f"({wanted.type.value}) in one and '{own.name}' ({own.type.value}) in another"
                )
            if wanted.keeps_digits:
                columns[position] = self.carried(position)
            elif not wanted.read_as:
                columns[position] = self.as_doubles(position) if own.keeps_digits else self.column(position)
            elif own.read_as and own.read_as.but(name=wanted.read_as.name) == wanted.read_as:
                columns[position] = stored
            else:
                raise HopError(f"Field '{wanted.name}' is read lazily in one stream but not so in another")
        return self.from_columns(layout, columns, len(self))

    def _position(self, key: str | int) -> int:
        return key if isinstance(key, int) else self.layout.position(key)


def _stored(column: pl.Series, field: Field) -> pl.Series:
    return column.cast(pl.String) if field.keeps_digits else column
