"""Judges delimited text by its separators, enclosures and line ends, several times quicker than a pattern could."""

from functools import cached_property

import polars as pl

_LINE_FEED, _CARRIAGE_RETURN = b"\n\r"


class Punctuation:
    """Of whole lines, the last of which has its line end. The separator and the enclosure are one byte each."""

    def __init__(self, lines: bytes, separator: str, enclosure: str) -> None:
        self._lines = lines
        self._bytes: pl.Series = pl.Series([lines]).cast(pl.List(pl.UInt8))[0]
        self._separator = ord(separator)
        self._quote = ord(enclosure) if enclosure and ord(enclosure) in lines else None

    def count_lines(self) -> int:
        return int(self._line_feeds.sum())

    @cached_property
    def _line_feeds(self) -> pl.Series:
        return self._bytes == _LINE_FEED

    def is_plain(self) -> bool:
        """Whether each enclosure opens a field, closes one or is doubled within one, and no line ends in CR alone."""
        if _CARRIAGE_RETURN in self._lines and (self._after(self._bytes == _CARRIAGE_RETURN) != _LINE_FEED).any():
            return False
        if self._quote is None:
            return True
        quotes = self._bytes == self._quote
        # Enclosures open and close in turn: a doubled one closes and opens again.
        before_opening = self._before(quotes).gather_every(2, offset=int(quotes[0]))
        after_closing = self._after(quotes).gather_every(2, offset=1)
        bounds = [self._separator, self._quote, _LINE_FEED, _CARRIAGE_RETURN]
        return quotes.sum() % 2 == 0 and pl.concat([before_opening, after_closing]).is_in(bounds).all()

    @cached_property
    def field_counts(self) -> pl.Series:
        """Of each record of plain text."""
        marks = (self._bytes == self._separator) | self._line_feeds
        if self._quote is None:
            ends = self._bytes.filter(marks)
        else:
            ends = self._bytes.filter(marks | (self._bytes == self._quote))
            quotes = ends == self._quote
            ends = ends.filter(~quotes & (quotes.cum_sum() & 1 == 0))
        row_ends = (ends == _LINE_FEED).arg_true() + 1
        return row_ends - row_ends.shift(fill_value=0)

    def _before(self, places: pl.Series) -> pl.Series:
        return self._bytes.head(-1).filter(places.slice(1))

    def _after(self, places: pl.Series) -> pl.Series:
        return self._bytes.slice(1).filter(places.head(-1))
