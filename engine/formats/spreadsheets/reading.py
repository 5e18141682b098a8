"""Opens an xlsx, xls or ods file for reading, whichever its content is."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import time
from decimal import Decimal
from functools import cache
from itertools import zip_longest
from typing import Any

import python_calamine as calamine
from lxml import etree

from engine.errors import HopError
from engine.formats.spreadsheets.corrections import Corrections, corrected
from engine.formats.spreadsheets.limits import check_compression, check_extent
from engine.formats.spreadsheets.package import ZIP_FAULTS
from engine.locations import Location

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
# What Excel encrypts with when a workbook is only protected against changes.
_DEFAULT_PASSWORD = "VelvetSweatshop"
_DOUBTFUL = {calamine.CellError, time}


class SheetReader:
    def __init__(self, workbook: calamine.CalamineWorkbook, content: bytes, corrections: Corrections) -> None:
        self._workbook, self._content, self._corrections = workbook, content, corrections
        self.names = workbook.sheet_names

    def rows(self, name: str) -> Iterator[list[Any]]:
        """From cell A1 on, all equally long, with None for an empty cell or an error. A cell may be NoResult."""
        by_row: dict[int, dict[int, Any]] = defaultdict(dict)
        for place, value in self._corrections.items():
            if place.sheet == name:
                by_row[place.row][place.column] = value
        if not by_row:
            yield from self._saved_rows(name)
            return
        width = max(map(max, by_row.values())) + 1
        # Calamine leaves out the last rows and columns if they hold only formulas without results.
        for number, (saved, _) in enumerate(zip_longest(self._saved_rows(name), range(max(by_row) + 1))):
            width = max(width, len(saved := saved or []))
            row = saved + [None] * (width - len(saved))
            for column, value in by_row.get(number, {}).items():
                # A long number may also be a date, or the text of a formula.
                if type(value) is not Decimal or type(row[column]) in (float, int):
                    row[column] = value
            yield row

    def _saved_rows(self, name: str) -> Iterator[list[Any]]:
        sheet = self._workbook.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start is None or sheet.end is None:
            return
        margin = [None] * sheet.start[1]
        width = sheet.end[1] + 1
        negative = cache(lambda: _negative_numbers(self._content, name))
        row: list[Any]
        for number, row in enumerate(sheet.iter_rows(empty_as_none=True, preserve_errors=True)):
            row = row if len(row) == width else margin + row
            if not _DOUBTFUL.isdisjoint(map(type, row)):
                # Calamine takes a date before 1900 for a time of day. In Hop it is the negative number that is stored.
                row = [negative().get((number, n), cell) if type(cell) is time else cell for n, cell in enumerate(row)]
                row = [None if isinstance(cell, calamine.CellError) else cell for cell in row]
            yield row


def _negative_numbers(content: bytes, sheet: str) -> dict[tuple[int, int], float]:
    """By row and column, whatever their format."""
    rows: Iterable[list[Any]]
    if content.startswith(_COMPOUND_FILE):
        import xlrd

        cells = xlrd.open_workbook(file_contents=content, on_demand=True, logfile=io.StringIO()).sheet_by_name(sheet)
        rows = map(cells.row_values, range(cells.nrows))
    else:
        with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(bare := io.BytesIO(), "w") as target:
            for name in source.namelist():
                if not name.startswith("xl/styles."):
                    target.writestr(name, source.read(name))
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(bare.getvalue())) as workbook:
            rows = workbook.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)
    return {
        (number, column): cell
        for number, row in enumerate(rows)
        for column, cell in enumerate(row)
        if type(cell) is float and cell < 0
    }


@contextmanager
def reading_workbook(file: Location, password: str, properties: Mapping[str, str]) -> Iterator[SheetReader]:
    """Names the file in any error."""
    try:
        content = file.read_bytes()
        if not content:
            raise HopError("It is empty")
        if not content.startswith((b"PK", _COMPOUND_FILE)):
            raise HopError("It is not an xlsx, xls or ods file. If it is CSV or HTML under such a name, save it anew")
        if content.startswith(_COMPOUND_FILE):
            content = _decrypted(content, password)
        check_compression(content, properties)
        check_extent(content)
        with ExitStack() as opened:
            workbook = opened.enter_context(calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)))
            computed, corrections = corrected(content, workbook.sheet_names)
            if computed is not content:
                workbook = opened.enter_context(calamine.CalamineWorkbook.from_filelike(io.BytesIO(computed)))
            yield SheetReader(workbook, computed, corrections)
    except (calamine.CalamineError, etree.XMLSyntaxError, *ZIP_FAULTS) as error:
        raise HopError(f"{file}: It is damaged, or not a workbook: {error}") from None
    except HopError as error:
        raise HopError(f"{file}: {error}") from None


def _decrypted(content: bytes, password: str) -> bytes:
    import msoffcrypto
    from msoffcrypto import exceptions

    try:
        office_file = msoffcrypto.OfficeFile(io.BytesIO(content))
        if not office_file.is_encrypted():
            return content
        office_file.load_key(password=password or _DEFAULT_PASSWORD)
        office_file.decrypt(plain := io.BytesIO())
    except exceptions.InvalidKeyError:
        cause = "the password is wrong" if password else "no password is set"
        raise HopError(f"It is encrypted, and {cause}") from None
    except (exceptions.DecryptionError, exceptions.FileFormatError, exceptions.ParseError, OSError) as error:
        raise HopError(f"It is damaged, or not a workbook: {error}") from None
    return plain.getvalue()
