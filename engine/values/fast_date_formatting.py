"""Vectorised writing of dates. A null in a result marks a row that is left to the exact path."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import cast

import polars as pl

from engine.values import settings
from engine.values.calendar import DAY_MS
from engine.values.date_mask import DateMask, Part, offset_text
from engine.values.moments import NANOS_PER_MS, milliseconds, nanos_within_ms, zone
from engine.values.rowwise import map_distinct, undecided
from engine.values.types import HopType

# The step, in milliseconds, at which a letter's text changes; and the period after which it repeats.
_CYCLES = {
    **dict.fromkeys("GyYMLwWDdFEu", (DAY_MS, 0)),
    **dict.fromkeys("aHkKhm", (60_000, DAY_MS)),
    "s": (1000, 60_000),
    "S": (1, 1000),
}
_PAGE = 128
_MOST_PAGES = 1024


def format_dates(column: pl.Series, mask: DateMask) -> pl.Series:
    """Joins pieces that the exact path wrote once: the text of each day, of each minute of a day, and so on."""
    if "z" in mask.letters or not mask.letters:
        return undecided(len(column), HopType.STRING)
    instants = milliseconds(column, HopType.TIMESTAMP) if mask.precise else column
    walls = mask.zone.walls(instants)
    pieces = []
    for parts in _runs(mask):
        part = next(part for part in parts if part.letter)
        if part.letter in "ZX":
            before, after = (_literal(side) for side in (parts[: parts.index(part)], parts[parts.index(part) + 1 :]))
            write = partial(_offset_between, part=part, before=before, after=after)
            pieces.append(map_distinct(write, walls - instants, HopType.INTEGER, HopType.STRING))
        elif part.letter == "S" and part.width > 3 and mask.precise:
            before, after = (_literal(side) for side in (parts[: parts.index(part)], parts[parts.index(part) + 1 :]))
            nanos = walls % 1000 * NANOS_PER_MS + nanos_within_ms(column) + 10**9
            digits = nanos.cast(pl.String).str.slice(1, part.width)
            pieces.append(before + digits + ("0" * (part.width - 9) + after))
        else:
            step, period = _CYCLES[part.letter]
            piece = replace(mask, parts=parts, zone=zone("UTC"), precise=False)
            pieces.append(_look_up((walls % period if period else walls) // step, piece, step))
    return pieces[0] if len(pieces) == 1 else pl.select(pl.concat_str(pieces)).to_series()


def _runs(mask: DateMask) -> list[tuple[Part, ...]]:
    """The mask, cut wherever a letter follows another cycle than the one before it."""
    runs: list[list[Part]] = [[]]
    previous = ""
    for part in mask.parts:
        if part.letter:
            if previous and (part.letter in "SZX" or _CYCLES[part.letter] != _CYCLES.get(previous)):
                runs.append([])
            previous = part.letter
        runs[-1].append(part)
    return [tuple(run) for run in runs]


def _literal(parts: tuple[Part, ...]) -> str:
    return "".join(part.literal for part in parts)


def _offset_between(offset: int | None, part: Part, before: str, after: str) -> str | None:
    return None if offset is None else before + offset_text(offset, part) + after


def _look_up(steps: pl.Series, piece: DateMask, step: int) -> pl.Series:
    first, last = (cast(int, end) // _PAGE for end in (steps.min(), steps.max()))
    if last - first < 32:
        pages, slots = list(range(first, last + 1)), steps - first * _PAGE
    else:
        used = (steps // _PAGE).unique().drop_nulls().sort()
        if len(used) > _MOST_PAGES:
            return undecided(len(steps), HopType.STRING)
        pages, slots = used.to_list(), used.search_sorted(steps // _PAGE).cast(pl.Int64) * _PAGE + steps % _PAGE
    return _table(piece, step, tuple(pages)).gather(slots)


@lru_cache(maxsize=64)
def _table(piece: DateMask, step: int, pages: tuple[int, ...]) -> pl.Series:
    return pl.concat([_page(piece, step, page) for page in pages], rechunk=True)


@settings.cached
def _page(piece: DateMask, step: int, page: int) -> pl.Series:
    return pl.Series([piece.format(slot * step) for slot in range(page * _PAGE, (page + 1) * _PAGE)])
