"""Notices a row with more fields than its file has columns. Its values would shift, and the last would be lost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import polars as pl

from engine.formats.delimited.splitting import Splitter

_SHOWN_CHARACTERS = 200


@dataclass(frozen=True)
class RowWidth:
    splitter: Splitter
    # "the header" or "the first row"
    source: str
    columns: int
    # The columns up to the last that has a name or is declared. Any further ones come of separators at the line's end.
    used: int

    @classmethod
    def of(cls, splitter: Splitter, header_lines: Sequence[str], first_row: str) -> "RowWidth | None":
        """A first row of just the declared fields stands in for a header. With neither, rows may be of any width."""
        # A value does not hold a separator like `|#|` by accident, so a further field is just one that is not read.
        if len(splitter.separator.strip()) > 1:
            return None
        splitter = replace(splitter, forgiving=True)
        header = max(map(splitter.split_line, header_lines), key=len, default=[])
        if len(header) >= splitter.width:
            return cls(splitter, "the header", len(header), max(_filled(header), splitter.width))
        first = splitter.split_line(first_row)
        if _filled(first) <= splitter.width <= len(first):
            return cls(splitter, "the first row", len(first), splitter.width)
        return None

    def surely_fits(self, block: bytes, counts: pl.Series) -> bool:
        """Whether none of a plain block's records, of so many fields, has anything beyond the columns."""
        most = cast(int, counts.max())
        if most <= self.columns:
            return True
        split = replace(self.splitter, width=most, keeps_empty=False).split_block(block)
        return bool(split and not any(column.count() for column in split[0].get_columns()[self.used : most]))

    def faults(self, lines: pl.Series, counts: pl.Series) -> pl.Series:
        """What is wrong with each of these records of so many fields, or null."""
        faults = lines.clear(len(lines))
        suspects = (counts > self.columns).arg_true()
        if not len(suspects):
            return faults
        # Most often the rest is mere separators, in every row, which is quick to see.
        ending = lines.gather(suspects).str.extract(f"((?:{pl.escape_regex(self.splitter.separator)})*)$")
        spare = ending.str.len_chars() // len(self.splitter.separator)
        if not self.splitter.escape:
            suspects = suspects.filter(counts.gather(suspects) - spare > self.used)
        return faults.scatter(suspects, pl.Series(list(map(self._fault, lines.gather(suspects))), dtype=pl.String))

    def _fault(self, line: str) -> str | None:
        filled = _filled(self.splitter.split_line(line))
        if filled <= self.used:
            return None
        return (
            f"{line[:_SHOWN_CHARACTERS]!r} has {filled} fields, but {self.source} has {self.used}. "
            f"Enclose a value that holds {self.splitter.separator!r}, or declare a field for each column"
        )


def _filled(fields: Sequence[str | None]) -> int:
    """How many fields there are up to the last that is not blank."""
    return max((number for number, text in enumerate(fields, 1) if text and text.strip()), default=0)
