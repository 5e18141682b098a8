"""What calamine would misread in a workbook: formulas that have no saved result, and the digits of long numbers."""

import io
import re
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import polars as pl

from engine.formats.spreadsheets.references import Reference
from engine.formats.spreadsheets.xlsx_workbook import XlsxWorkbook

# By cell, with its sheet: its value, or NoResult.
Corrections = dict[Reference, Any]

_CHUNK_BYTES = 4 << 20
_PREFIX = rb"(?:\w+:)?"
# An empty value is a result only if it is text.
_UNSAVED = re.compile(
    rb'<%(p)bc(?: [^>]*?)?(?P<text> t="str"[^>]*)?>\s*<%(p)bf\b[^>]*(?:/>|>[^<]*</%(p)bf>)\s*' % {b"p": _PREFIX}
    + rb"(?:</|(?(text)(?!)|<%bv\s*(?:/>|></)))" % _PREFIX
)
_OUTDATED = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
# Excel itself writes at most 17 digits.
_LONG_NUMBER = r"v>(-?(?:[0-9]{16,}|(?:0\.0*)?[1-9](?:\.?[0-9]){17,}))<"
_LONG_CELL = re.compile(rb' r="([A-Z]+\d+)"[^>]*>\s*<' + _PREFIX + _LONG_NUMBER.encode())
_UNSAVED_IN_ODS = re.compile(rb':formula="[^"]*"[^>]*(?:/>|>(?!\s*<text:p\b))')


def corrected(content: bytes, sheets: list[str]) -> tuple[bytes, Corrections]:
    """The workbook to read, and the cells to take in place of those in it. Most need none, which is quickly seen."""
    if not content.startswith(b"PK"):
        from engine.formats.spreadsheets.xls_records import formulas_without_results

        return content, dict(formulas_without_results(content, sheets))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        if "content.xml" not in names:
            return _corrected_xlsx(content, archive)
        if not any(map(_UNSAVED_IN_ODS.search, _chunks(archive, "content.xml"))):
            return content, {}
    from engine.formats.spreadsheets.ods_results import missing_results

    return content, missing_results(content)


def _corrected_xlsx(content: bytes, archive: zipfile.ZipFile) -> tuple[bytes, Corrections]:
    names = archive.namelist()
    # A program that does not compute formulas asks Excel to, whatever results it leaves.
    is_outdated = "xl/workbook.xml" in names and bool(_OUTDATED.search(archive.read("xl/workbook.xml")))
    needs_results = has_long_numbers = False
    for name in (each for each in names if "worksheets/" in each and each.endswith(".xml")):
        for chunk in _chunks(archive, name):
            if not needs_results and (b"</f>" in chunk or b":f>" in chunk):
                needs_results = is_outdated or bool(_UNSAVED.search(chunk))
            has_long_numbers = has_long_numbers or _has_long_number(chunk)
    if not (needs_results or has_long_numbers):
        return content, {}
    from engine.formats.spreadsheets.xlsx_results import Saved, store_results

    book = XlsxWorkbook(content)
    corrections: Corrections = dict(_long_numbers(book)) if has_long_numbers else {}
    if not needs_results:
        return content, corrections
    corrections |= store_results(book, Saved.FALLBACK if is_outdated else Saved.TRUSTED)
    book.save(computed := io.BytesIO())
    return computed.getvalue(), corrections


def _has_long_number(chunk: bytes) -> bool:
    """Polars searches several times quicker than `re`."""
    return bool(pl.Series([chunk.decode("latin-1")]).str.contains(_LONG_NUMBER).item())


def _long_numbers(book: XlsxWorkbook) -> Iterator[tuple[Reference, Decimal]]:
    for sheet, part in book.sheet_parts().items():
        for cell, digits in _LONG_CELL.findall(book.package.content(part)):
            if (number := Decimal(digits.decode())) != Decimal(float(number)):
                yield Reference.parse(cell.decode())._replace(sheet=sheet), number


def _chunks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """Each ends with a row."""
    with archive.open(name) as part:
        rest = b""
        while chunk := part.read(_CHUNK_BYTES):
            whole, end, rest = (rest + chunk).rpartition(b"row>")
            yield whole + end
        yield rest
