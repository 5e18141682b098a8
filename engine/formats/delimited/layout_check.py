"""Notices a delimited file that plainly does not fit its declared fields, which Hop would read as garbage."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.formats.delimited.blocks import LineError
from engine.formats.delimited.splitting import Splitter

_USUAL_SEPARATORS = (",", ";", "\t", "|")
_SAMPLE_BYTES = 65_536
_SAMPLE_LINES = 20


def check_layout(start: bytes, splitter: Splitter, names: Sequence[str], header_lines: int) -> None:
    """`start` is the first block of the file."""
    text = start[:_SAMPLE_BYTES].decode(errors="replace")
    lines = [line for line in re.split(r"[\r\n]+", text, maxsplit=_SAMPLE_LINES)[:_SAMPLE_LINES] if line]
    if len(names) < 2 or not lines:
        return
    splitter = replace(splitter, forgiving=True)
    if "\0" in lines[0]:
        raise LineError(1, "this is not text in the declared encoding. Is the file compressed, or UTF-16?")
    _check_separator(lines, splitter, len(names))
    if 0 < header_lines <= len(lines):
        check_header([[cell or "" for cell in splitter.split_line(line)] for line in lines], names, header_lines)


def _check_separator(lines: list[str], splitter: Splitter, width: int) -> None:
    if len(splitter.split_line(lines[0])) > 1:
        return
    for other in _USUAL_SEPARATORS:
        counts = {len(replace(splitter, separator=other).split_line(line)) for line in lines[:2]}
        if other not in splitter.separator and min(counts) >= width:
            raise LineError(1, f"the fields are separated by {other!r}, but the separator is {splitter.separator!r}")


def check_header(first_rows: list[list[str]], names: Sequence[str], header_lines: int) -> None:
    declared = [_simplified(name) for name in names]
    rows = [[_simplified(cell) for cell in row] for row in first_rows]

    def is_header(row: list[str]) -> bool:
        return 2 * len(set(row).intersection(declared)) > len(declared)

    if not any(map(is_header, rows[:header_lines])):
        for number, row in enumerate(rows[header_lines:], header_lines + 1):
            if is_header(row):
                raise LineError(number, "the column names are on this line. Remove the title lines above it")
        return
    header = next(filter(is_header, rows))
    misplaced = [n for n, name in enumerate(declared) if name in header and header[n : n + 1] != [name]]
    if misplaced and (set(declared) <= set(header) or len(header) < len(declared)):
        position = misplaced[0]
        cause = f"'{declared[position]}' is declared as field {position + 1}, but the header has it in column"
        raise LineError(1, f"{cause} {header.index(declared[position]) + 1}. Fields are read by position")


def _simplified(name: str) -> str:
    return name.strip().lower().replace(" ", "_")
