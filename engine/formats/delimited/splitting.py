"""Splits delimited text into fields: with Polars where that is sure to give Hop's result, else one line at a time.

A field that a short line lacks is null. So is an empty one, unless it was enclosed or `keeps_empty` is on.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from engine.errors import HopError
from engine.formats.delimited.punctuation import Punctuation
from engine.values.sizes import BATCH_ROWS
from engine.values.types import HopType, repeated

# The last column of a frame of fields. Where a record has more fields than were asked for, it says how many.
COUNT = "count"


class UnclosedEnclosure(HopError):
    def __init__(self, text: str) -> None:
        super().__init__(f"the quote that opens {text[:40]!r} is not closed")
        # Among the lines that were being split.
        self.position = 0


@dataclass(frozen=True)
class Splitter:
    width: int
    separator: str
    enclosure: str = ""
    escape: str = ""
    # Whether an unclosed enclosure takes the rest of its line, instead of being an error.
    forgiving: bool = False
    keeps_empty: bool = False

    def split_line(self, line: str) -> list[str | None]:
        """All the fields of one record, however many."""
        if not (self.enclosure and self.enclosure in line) and not (self.escape and self.escape in line):
            return [text or None for text in line.split(self.separator)]
        fields, position = [], 0
        while position <= len(line):
            found = self._field.match(line, position)
            assert found
            fields.append(self._value(found))
            position = found.end() + len(self.separator)
        return fields

    def split_lines(self, lines: pl.Series) -> pl.DataFrame:
        """Records without their line ends, as `width` columns and COUNT."""
        if (frame := self._split_together(lines)) is not None:
            return frame
        regular = self._are_regular(lines)
        if regular.all():
            return self._split_regular(lines)
        positions = (~regular).arg_true()
        rows, counts = [], []
        for position, line in zip(positions, lines.gather(positions), strict=True):
            try:
                fields = self.split_line(line)
            except UnclosedEnclosure as error:
                error.position = position
                raise
            rows.append(fields[: self.width] + [None] * (self.width - len(fields)))
            counts.append(len(fields))
        exact = self._counted(pl.DataFrame(rows, schema=self._schema, orient="row"), pl.Series(counts))
        order = pl.concat([regular.arg_true(), positions]).arg_sort()
        return pl.concat([self._split_regular(lines.filter(regular)), exact])[order]

    def split_block(self, block: bytes) -> tuple[pl.DataFrame, Punctuation] | None:
        """Whole records of UTF-8 as one row each, blank lines too, or None unless they are all plainly enclosed."""
        # With an escape character, doubled enclosures stay doubled.
        escaped = self.escape and (self.escape.encode() in block or self.enclosure.encode() * 2 in block)
        if escaped or not self._suits_polars:
            return None
        block = block if block.endswith(b"\n") else block + b"\n"
        punctuation = Punctuation(block, self.separator, self.enclosure)
        # Short lines are filled up with nulls, which could take many times the memory of the block.
        if not punctuation.is_plain() or punctuation.count_lines() * self.width > max(len(block), BATCH_ROWS):
            return None
        # Counting fields takes time, and Polars notices by itself whether any line has too many.
        if not self.keeps_empty:
            with suppress(pl.exceptions.PolarsError):
                frame = self._read(block, long_lines=False)
                return self._counted(frame, repeated(self.width, HopType.INTEGER, len(frame))), punctuation
        try:
            return self._counted(self._read(block, long_lines=True), punctuation.field_counts), punctuation
        except pl.exceptions.PolarsError:  # It is not UTF-8.
            return None

    def count_separators(self, lines: pl.Series) -> pl.Series:
        """Those outside enclosures."""
        if self.enclosure:
            quote = _literal(self.enclosure)
            enclosed = rf"(?s)(\A|{_literal(self.separator)})(?:{quote}.*?{quote})+"
            lines = lines.str.replace_all(enclosed, "$1")
        return lines.str.count_matches(self.separator, literal=True)

    def record_pattern(self, line_end: str) -> re.Pattern[str]:
        """Its groups are a record and its line end. An enclosure that is not closed runs to the end of the text."""
        parts = [self.bare_pattern]
        if self.enclosure:
            parts.append(rf"{self.opening_pattern}{self.enclosed_pattern}(?:{re.escape(self.enclosure)}|\Z)")
        return re.compile(rf"(?!\Z)((?:{'|'.join(parts)}|[^\r\n])*+)({line_end}|\Z)", re.DOTALL)

    def for_bytes(self) -> "Splitter":
        """With a character for each byte of UTF-8, so that its patterns match bytes once encoded as Latin-1."""
        marks = self.separator, self.enclosure, self.escape
        separator, enclosure, escape = (text.encode().decode("latin-1") for text in marks)
        return Splitter(self.width, separator, enclosure, escape)

    @property
    def bare_pattern(self) -> str:
        """A stretch of a line that opens no enclosure."""
        plain = rf"[^{re.escape(self.enclosure[:1] + self.escape[:1])}\r\n]++"
        return rf"{plain}|{re.escape(self.escape)}[^\r\n]" if self.escape else plain

    @property
    def opening_pattern(self) -> str:
        return rf"(?:(?<={re.escape(self.separator)})|(?<![^\r\n])){re.escape(self.enclosure)}"

    @property
    def enclosed_pattern(self) -> str:
        """What lies between the enclosures."""
        quote, special = re.escape(self.enclosure), re.escape(self.enclosure[:1] + self.escape[:1])
        escaped = f"{re.escape(self.escape)}.|" if self.escape else ""
        return f"(?:[^{special}]++|{escaped}{quote}{quote}|(?!{quote}).)*+"

    @cached_property
    def _field(self) -> re.Pattern[str]:
        separator, quote = re.escape(self.separator), re.escape(self.enclosure)
        escaped = f"{re.escape(self.escape)}.|" if self.escape else ""
        enclosed = f"(?:{quote}({self.enclosed_pattern}){quote})?" if self.enclosure else "((?!))?"
        return re.compile(f"{enclosed}((?:{escaped}(?!{separator}).)*+)", re.DOTALL)

    def _value(self, field: re.Match[str]) -> str | None:
        (inner, tail), quote = field.groups(), self.enclosure
        if inner is None:
            if quote and tail.startswith(quote) and not self.forgiving:
                raise UnclosedEnclosure(tail)
            return self._unescaped(tail, self.separator) or None
        if tail.strip(" \t"):
            if ("\n" in inner or "\r" in inner) and not self.forgiving:
                raise UnclosedEnclosure(field[0])
            if not tail.endswith(quote):
                return field[0]
            inner = field[0][len(quote) : -len(quote)]
        # With an escape character, Hop leaves doubled enclosures as they are.
        return self._unescaped(inner, quote) if self.escape else inner.replace(quote * 2, quote)

    def _unescaped(self, text: str, special: str) -> str:
        escape = self.escape
        return text.replace(escape + special, special).replace(escape * 2, escape) if escape else text

    @cached_property
    def _suits_polars(self) -> bool:
        single_bytes = len(self.separator.encode()) == 1 and len(self.enclosure.encode()) <= 1
        return single_bytes and self.separator not in (self.enclosure, "\r", "\n")

    def _split_together(self, lines: pl.Series) -> pl.DataFrame | None:
        block = _as_block(lines)
        if b"\r" in block or block.count(b"\n") != len(lines) or not (split := self.split_block(block)):
            return None
        return split[0] if len(split[0]) == len(lines) else None

    @cached_property
    def _regular_field(self) -> str:
        quote, escape = _literal(self.enclosure), _literal(self.escape)
        bare = rf"[^{quote}{escape}{_literal(self.separator)}\r\n]*"
        doubled = "" if escape else f"|{quote}{quote}"
        return f"(?:{quote}(?:[^{quote}{escape}]{doubled})*{quote}|{bare})" if quote else bare

    def _are_regular(self, lines: pl.Series) -> pl.Series:
        if self._suits_polars:
            field = self._regular_field
            return lines.str.contains(rf"\A{field}(?:{_literal(self.separator)}{field})*\z")
        special = [text for text in (self.enclosure, self.escape) if text]
        return ~lines.str.contains_any(special) if special else lines.is_not_null()

    def _split_regular(self, lines: pl.Series) -> pl.DataFrame:
        if not len(lines):
            return self._counted(pl.DataFrame(schema=self._schema), pl.Series())
        if self._suits_polars:
            block = _as_block(lines)
            counts = Punctuation(block, self.separator, self.enclosure).field_counts
            return self._counted(self._read(block, long_lines=True), counts)
        fields = lines.str.split_exact(self.separator, self.width - 1).struct.rename_fields(list(self._schema))
        frame = fields.struct.unnest().select(pl.all().replace("", None))
        return self._counted(frame, lines.str.count_matches(self.separator, literal=True) + 1)

    def _counted(self, frame: pl.DataFrame, counts: pl.Series) -> pl.DataFrame:
        frame = frame.hstack([counts.cast(pl.Int64).alias(COUNT)])
        if not self.keeps_empty:
            return frame
        return frame.with_columns(
            pl.when(pl.col(COUNT) > position).then(pl.col(name).fill_null("")).alias(name)
            for position, name in enumerate(self._schema)
        )

    def _read(self, block: bytes, *, long_lines: bool) -> pl.DataFrame:
        # A first line of our own keeps Polars from taking text such as `x^` for the start of compressed data.
        header = self.separator.join(["\0"] * self.width).encode() + b"\n"
        frame = pl.read_csv(
            header + block,
            has_header=False,
            schema=self._schema,
            separator=self.separator,
            quote_char=self.enclosure or None,
            truncate_ragged_lines=long_lines,
            extra_columns="ignore" if long_lines else "raise",
        )
        return frame.slice(1)

    @cached_property
    def _schema(self) -> dict[str, pl.DataType]:
        return {str(position): pl.String() for position in range(self.width)}


def _as_block(lines: pl.Series) -> bytes:
    return lines.str.join("\n").cast(pl.Binary).item() + b"\n"


def _literal(text: str) -> str:
    return "".join(rf"\x{{{ord(letter):x}}}" for letter in text)
