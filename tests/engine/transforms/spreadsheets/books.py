"""Makes, writes and reads small workbooks."""

import zipfile

import openpyxl
from python_calamine import load_workbook

from tests.engine.support import grid, pipeline, run, transform

PAIRS = grid("In", ["s", "n:Integer"], [["a", 1], ["b", 2]])
REUSE = {"if_file_exists": "reuse", "if_sheet_exists": "reuse"}


def writer(target, name="Out", *, file=(), fields=(), **options):
    file = {"name": target.with_suffix(""), "extension": target.suffix[1:], "sheetname": "S", **dict(file)}
    settings = {"header": True, "startingCell": "A1"} | options
    return transform(name, "TypeExitExcelWriterTransform", file=file, fields={"field": list(fields)}, **settings)


def write(target, rows=PAIRS, succeeds=True, **options):
    return run(pipeline(rows, writer(target, **options)), succeeds=succeeds)


def cells(file, sheet="S"):
    found = load_workbook(file).get_sheet_by_name(sheet, load_merged_cells=False)
    return found.to_python(skip_empty_area=False, empty_as_none=True)


def save(file, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)


def edit(file, replacements):
    """In the XML of every part."""
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(file, "w") as archive:
        for name, part in parts.items():
            for old, new in replacements.items():
                part = part.replace(old, new)
            archive.writestr(name, part)
