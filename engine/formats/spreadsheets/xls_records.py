"""Looks at the records of an xls file for what its libraries do not tell."""

import io
import struct
from collections.abc import Iterator
from itertools import repeat, takewhile

import olefile

from engine.formats.spreadsheets.references import Reference
from engine.formats.spreadsheets.workbook import NoResult

FORMULA = 0x0006
_SHEET, _END = 0x0085, 0x000A
# What stands in place of a result: an empty text from the Excel writer, and zero from Hop's.
_PLACEHOLDERS = (b"\x03\0\0\0\0\0\xff\xff", bytes(8))


def workbook_stream(content: bytes) -> bytes:
    with olefile.OleFileIO(io.BytesIO(content)) as compound:
        name = next(filter(compound.exists, ("Workbook", "Book")), None)
        return bytes(compound.openstream(name).read()) if name else b""


def records(stream: bytes, position: int = 0) -> Iterator[tuple[int, bytes]]:
    """The code and the content of each."""
    while position + 4 <= len(stream):
        code, length = struct.unpack_from("<HH", stream, position)
        yield code, stream[position + 4 : position + 4 + length]
        position += 4 + length


def formulas_without_results(content: bytes, sheets: list[str]) -> Iterator[tuple[Reference, NoResult]]:
    """The format has no mark for that. But in a file that no program has computed, all have the same placeholder."""
    with olefile.OleFileIO(io.BytesIO(content)) as compound:
        # Every spreadsheet program writes this.
        if compound.exists("\x05SummaryInformation"):
            return
    stream = workbook_stream(content)
    starts = [int.from_bytes(record[:4], "little") for code, record in _section(stream, 0) if code == _SHEET]
    results = {
        Reference(int.from_bytes(record[:2], "little"), int.from_bytes(record[2:4], "little"), sheet): record[6:14]
        for sheet, start in zip(sheets, starts, strict=False)
        for code, record in _section(stream, start)
        if code == FORMULA
    }
    if any(set(results.values()) == {placeholder} for placeholder in _PLACEHOLDERS):
        yield from zip(results, repeat(NoResult("the formulas of an xls file are not computed here")))


def _section(stream: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    return takewhile(lambda record: record[0] != _END, records(stream, start))
