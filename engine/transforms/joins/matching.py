"""Brings together the rows of several streams that have the same keys, in bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cmp_to_key
from itertools import chain

import polars as pl

from engine.errors import HopError
from engine.kernels.layouts import side_by_side
from engine.kernels.ordering import Ordering, run_starts
from engine.kernels.pairings import Groups, Pairing
from engine.kernels.sorter import Sorter
from engine.kernels.spool import Spool, fit_to_keep
from engine.runtime.sniffing import rows_for_log
from engine.runtime.streams import Inlet
from engine.transforms.joins.inputs import first_batch
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.sizes import VALUE_BYTES
from engine.values.types import HopType, Row


@dataclass(frozen=True)
class Side:
    """One input: `first` is its first batch, or an empty one if it has no rows."""

    name: str
    first: Batch
    rest: Iterator[Batch]
    key_names: Sequence[str]
    never_ends: bool
    # Whether a key that this side lacks is left out.
    required: bool = False

    @classmethod
    def of(cls, name: str, inlet: Inlet, key_names: Sequence[str], *, required: bool = False) -> "Side":
        return cls(name, first_batch(inlet), iter(inlet), key_names, inlet.never_ends, required)

    def batches(self) -> Iterator[Batch]:
        return chain([self.first] if len(self.first) else [], self.rest)


@dataclass(frozen=True)
class Matches:
    """For each side, one row for each output row, and whether that row is real or all nulls."""

    rows: list[Batch]
    present: list[pl.Series]


def match(
    sides: Sequence[Side], pairing: Pairing, checkpoint: Callable[[], None], leading: int = 0
) -> Iterator[Matches]:
    """In the order of the keys if every side is sorted by them; otherwise in the order of the `leading` side.

    Nothing leaves before all has been read, since only then is it sure that a row has no match further on. A side
    that never ends cannot be waited for, so it has to be sorted, and its rows leave as they match.
    """
    orderings = _orderings(sides)
    with ExitStack() as stack:

        def sorted_rows(batches: Iterable[Batch], ordering: Ordering) -> Iterator[Batch]:
            sorter = stack.enter_context(closing(Sorter(ordering)))
            for batch in batches:
                checkpoint()
                sorter.add(batch)
            return sorter.sorted()

        cursors = []
        if any(side.never_ends for side in sides):
            for side, ordering in zip(sides, orderings, strict=True):
                rows = _only_in_order(side, ordering) if side.never_ends else sorted_rows(side.batches(), ordering)
                cursors.append(_Cursor(side.first, rows, ordering))
            yield from _merge(sides, cursors, pairing, checkpoint)
            return
        spools = [Spool() for _ in sides]
        for spool in spools:
            stack.callback(spool.clear)
        in_order = [_store(*each) for each in zip(sides, orderings, spools, strict=True)]
        for side, spool, ordering in zip(sides, spools, orderings, strict=True):
            if all(in_order):
                cursors.append(_Cursor(side.first, iter(spool), ordering))
            else:
                cursors.append(_Cursor(_with_numbers(side.first, 0), sorted_rows(_numbered(spool), ordering), ordering))
                spool.clear()
        if all(in_order):
            yield from _merge(sides, cursors, pairing, checkpoint)
            return
        layouts = [cursor.rows.layout for cursor in cursors]
        yield from _in_order_of_arrival(_merge(sides, cursors, pairing, checkpoint), layouts, leading)


def matched_keys(layouts: Sequence[Layout], key_names: Sequence[Sequence[str]]) -> list[Field]:
    """The fields that `match` compares: of each side as many as the side with the fewest has."""
    pairs = (pair for names in zip(*key_names, strict=False) for pair in zip(layouts, names, strict=True))
    return [layout[name] for layout, name in pairs if layout]


class _OrderCheck:
    def __init__(self, ordering: Ordering) -> None:
        self._ordering = ordering
        self._last: Row | None = None

    def first_fall(self, batch: Batch) -> int | None:
        """The position of the first row that belongs before the one ahead of it, in this batch or the last."""
        keys = self._ordering.keys(batch)
        last, self._last = self._last, keys.row(-1)
        if last is not None and self._ordering.compare(last, keys.row(0)) > 0:
            return 0
        return self._ordering.first_fall(keys)


class _Cursor:
    def __init__(self, like: Batch, batches: Iterator[Batch], ordering: Ordering) -> None:
        self._batches, self.ordering = batches, ordering
        self.rows = like.slice(0, 0)
        self.keys = pl.DataFrame()
        self.ended = False

    def read_on(self) -> None:
        batch = next(self._batches, None)
        if batch is None:
            self.ended = True
        elif len(self.rows):
            self.rows, self.keys = Batch.concat([self.rows, batch]), pl.concat([self.keys, self.ordering.keys(batch)])
        else:
            self.rows, self.keys = batch, self.ordering.keys(batch)

    def take_before(self, bound: Row | None) -> tuple[Batch, pl.DataFrame]:
        count = len(self.rows) if bound is None else self.ordering.count_before(self.keys, bound)
        rows, keys = self.rows.slice(0, count), self.keys.head(count)
        self.rows, self.keys = self.rows.slice(count), self.keys.slice(count)
        return rows.with_frame(rows.frame.rechunk()), keys


def _orderings(sides: Sequence[Side]) -> list[Ordering]:
    """Every side is compared as the first one with rows is, except that a Number never becomes an Integer."""
    count = min(len(side.key_names) for side in sides)
    own = [Ordering.of(side.first.layout, side.key_names[:count] if len(side.first) else ()) for side in sides]
    filled = [ordering for ordering, side in zip(own, sides, strict=True) if len(side.first)]
    shared = [
        first.but(type=HopType.NUMBER)
        if first.type is HopType.INTEGER and any(other.type is HopType.NUMBER for other in others)
        else first
        for first, *others in zip(*(ordering.key_fields for ordering in filled), strict=True)
    ]
    return [Ordering(ordering.positions, shared) for ordering in own]


def _store(side: Side, ordering: Ordering, spool: Spool) -> bool:
    """Returns whether the side is sorted."""
    in_order, check = True, _OrderCheck(ordering)
    for batch in side.batches():
        spool.add(fit_to_keep(batch))
        in_order = in_order and check.first_fall(batch) is None
    return in_order


def _only_in_order(side: Side, ordering: Ordering) -> Iterator[Batch]:
    check, read = _OrderCheck(ordering), 0
    for batch in side.batches():
        if (fall := check.first_fall(batch)) is not None:
            keys = rows_for_log(batch.slice(fall, 1).select(ordering.positions))[0]
            raise HopError(
                f"Row {read + fall + 1} of '{side.name}' has the key {keys}, which comes before that of the row ahead "
                "of it, so its matches may have gone by. A stream that never ends has to arrive sorted by its keys"
            )
        read += len(batch)
        yield batch


def _merge(
    sides: Sequence[Side], cursors: Sequence[_Cursor], pairing: Pairing, checkpoint: Callable[[], None]
) -> Iterator[Matches]:
    ordering = cursors[0].ordering
    bound: Row | None = None
    while not all(cursor.ended for cursor in cursors):
        checkpoint()
        for cursor in cursors:
            if not cursor.ended and (not len(cursor.rows) or cursor.keys.row(-1) == bound):
                cursor.read_on()
        # More rows with this key may follow, but none with a lower one.
        last_keys = [cursor.keys.row(-1) for cursor in cursors if not cursor.ended]
        bound = min(last_keys, key=cmp_to_key(ordering.compare), default=None)
        rows, keys = zip(*(cursor.take_before(bound) for cursor in cursors), strict=True)
        if any(map(len, rows)):
            for positions in pairing(_groups(sides, keys, ordering)):
                taken = [_take(batch, at) for batch, at in zip(rows, positions, strict=True)]
                yield Matches(taken, [at.is_not_null() for at in positions])


def _take(batch: Batch, positions: pl.Series) -> Batch:
    return batch.take(positions) if len(batch) and batch.layout else Batch.nulls(batch.layout, len(positions))


def _groups(sides: Sequence[Side], keys: Sequence[pl.DataFrame], ordering: Ordering) -> Groups:
    firsts = [
        run_starts(frame).arg_true().cast(pl.Int64) if frame.height else pl.Series([], dtype=pl.Int64) for frame in keys
    ]
    distinct = pl.concat([frame[at] for frame, at in zip(keys, firsts, strict=True) if frame.height], rechunk=True)
    order = ordering.order(distinct)
    ranks = run_starts(distinct[order]).cum_sum() - 1
    group_of = ranks.clone().scatter(order, ranks)
    blank = pl.repeat(None, ranks[-1] + 1, dtype=pl.Int64, eager=True)
    starts, counts, offset = [], [], 0
    for frame, at in zip(keys, firsts, strict=True):
        own = group_of.slice(offset, len(at))
        offset += len(at)
        starts.append(blank.clone().scatter(own, at))
        counts.append(blank.clone().scatter(own, at.shift(-1, fill_value=frame.height) - at).fill_null(0))
    for number, side in enumerate(sides):
        if side.required:
            kept = counts[number] > 0
            starts, counts = [each.filter(kept) for each in starts], [each.filter(kept) for each in counts]
    return Groups(starts, counts, VALUE_BYTES * sum(len(side.first.layout) for side in sides))


def _with_numbers(batch: Batch, first: int) -> Batch:
    # They count down, and are sorted in descending order, which puts the rows without one last.
    numbers = pl.int_range(-first, -first - len(batch), -1, eager=True)
    return batch.append((Field("row number", HopType.INTEGER, descending=True), numbers))


def _numbered(spool: Spool) -> Iterator[Batch]:
    first = 0
    for batch in spool:
        yield _with_numbers(batch, first)
        first += len(batch)


def _in_order_of_arrival(matches: Iterator[Matches], layouts: Sequence[Layout], leading: int) -> Iterator[Matches]:
    ends = [sum(map(len, layouts[: number + 1])) for number in range(len(layouts))]
    by = [ends[leading] - 1, *(end - 1 for end in ends if end != ends[leading])]
    with closing(Sorter(Ordering(by, [layouts[0][-1]] * len(by)))) as sorter:
        for each in matches:
            sorter.add(side_by_side(each.rows))
        for batch in sorter.sorted():
            columns = batch.frame.get_columns()
            rows = [
                Batch.from_columns(Layout(layout.fields[:-1]), columns[end - len(layout) : end - 1], len(batch))
                for layout, end in zip(layouts, ends, strict=True)
            ]
            yield Matches(rows, [columns[end - 1].is_not_null() for end in ends])
