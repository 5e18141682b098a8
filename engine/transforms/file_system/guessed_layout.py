"""Guesses where the table in a delimited file is, and what separates and encloses its fields."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

_MOST_STRAY_LINES = 10


class TableLayout(NamedTuple):
    delimiter: str
    enclosure: str
    field_count: int
    lines_before: int
    lines_after: int


def guess_layout(lines: Sequence[str], delimiters: Sequence[str], enclosures: Sequence[str]) -> TableLayout | None:
    """With the first delimiter that gives a table, and the first enclosure that the file uses, if any."""
    used = [each for each in enclosures if any(each in line for line in lines)]
    tables = (_table(lines, delimiter, enclosure) for delimiter in delimiters for enclosure in (*used, ""))
    return next(filter(None, tables), None)


def _table(lines: Sequence[str], delimiter: str, enclosure: str) -> TableLayout | None:
    """The table is the longest run of lines with equally many fields, or the last of several such runs."""
    counts = _field_counts(lines, delimiter, enclosure)
    if not counts or counts[0] is None:
        return None
    runs, start = [], 0
    for count, run in groupby(counts):
        length = len(list(run))
        if count is not None:
            runs.append((length, start, count))
        start += length
    length, before, count = max(runs)
    after = len(lines) - before - length
    if count < 2 or max(before, after) > _MOST_STRAY_LINES:
        return None
    return TableLayout(delimiter, enclosure, count, before, after)


def _field_counts(lines: Sequence[str], delimiter: str, enclosure: str) -> list[int | None]:
    """None for a line in which the enclosure does not enclose whole fields."""
    if not enclosure:
        return [line.count(delimiter) + 1 for line in lines]
    between, quote = re.escape(delimiter), re.escape(enclosure)
    field = f"(?:(?:{quote}[^{quote}]*{quote})++|[^{quote}{between}]*+)"
    well_quoted = re.compile(f"{field}(?:{between}{field})*+")
    return [
        "".join(line.split(enclosure)[::2]).count(delimiter) + 1 if well_quoted.fullmatch(line) else None
        for line in lines
    ]
