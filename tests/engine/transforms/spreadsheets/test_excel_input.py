import zipfile
from datetime import datetime, time
from decimal import Decimal

import openpyxl
import pytest
import xlwt
from msoffcrypto.format.ooxml import OOXMLFile

from tests.engine.connectors.files.trees import fields
from tests.engine.support import grid, pipeline, run, save_metadata, transform
from tests.engine.transforms.spreadsheets.books import edit, save, write


@pytest.fixture
def file(tmp_path):
    return tmp_path / "in.xlsx"


def reader(file, *declared, **options):
    return transform("Read", "ExcelInput", file={"name": file}, fields=fields(*declared), **options)


def read(file, *declared, **options):
    return run(pipeline(reader(file, *declared, **options)), home=file.parent)


def failure(file, *declared, **options):
    return run(pipeline(reader(file, *declared, **options)), succeeds=False).log


def test_cells_of_any_kind_become_text_as_in_hop(file):
    save(file, S=[[1], [2.5], ["a"], [True], [datetime(2024, 1, 31, 10, 5, 7)], [time(12, 30)], ["#N/A"], ["z"]])
    texts = ["1.0", "2.5", "a", "Y", "2024/01/31 10:05:07.000", "1899/12/31 12:30:00.000", None, "z"]
    assert read(file, "v:String").rows("Read") == [(text,) for text in texts]


def test_the_mask_reads_text_and_writes_numbers(file):
    save(file, S=[[12, 2.5, "31/01/2024", 20240131], ["x", "7", datetime(2024, 2, 1), datetime(2024, 2, 1)]])
    outcome = read(file, "a:String:#", "b:Integer", "c:Date:dd/MM/yyyy", "d:Date:yyyyMMdd", "beyond:String")
    assert outcome.text("Read") == [
        ("12", "3", "31/01/2024", "20240131", None),
        ("x", "7", "01/02/2024", "20240201", None),
    ]


def test_reading_starts_at_the_cell_given_and_numbers_its_rows(file):
    save(file, S=[[], [], [None, None, "name"], [None, None, " a "], [], [None, None, "b"]])
    sheets = {"sheet": {"name": "s", "startrow": 2, "startcol": 2}}
    extras = {"sheetfield": "sheet", "sheetrownumfield": "line", "rownumfield": "n", "shortFileFieldName": "file"}
    outcome = read(file, {"name": "name", "trim_type": "both"}, sheets=sheets, header=True, noempty=True, **extras)
    assert outcome.rows("Read") == [("a", "S", 4, 1, "in.xlsx"), ("b", "S", 6, 2, "in.xlsx")]


@pytest.mark.parametrize(
    ("options", "values"),
    [
        ({}, [0, None, 2, 3]),
        ({"noempty": True}, [0, 2, 3]),
        ({"stoponempty": True}, [0, None, 3]),
        ({"noempty": True, "stoponempty": True}, [0, 3]),
        ({"noempty": True, "limit": 2}, [0, 2]),
        ({"sheets": {"sheet": {"name": "T.*", "is_regex": True}}}, [3]),
    ],
)
def test_options_choose_the_rows(file, options, values):
    save(file, One=[[0], [], [2]], Two=[[3]])
    assert read(file, "v:Integer", **options).rows("Read") == [(value,) for value in values]


def test_a_value_repeats_within_its_sheet_only(file):
    save(file, One=[["a", 1], [None, 2]], Two=[[None, 3]])
    assert read(file, {"name": "v", "repeat": True}).rows("Read") == [("a",), ("a",), (None,)]


def test_a_bad_cell_is_named_or_ignored(file):
    save(file, S=[["a", 1], ["b", "x"], ["c", "3"]])
    assert "in.xlsx: Sheet 'S', cell B2: Field 'n'" in failure(file, "s", "n:Integer")
    assert read(file, "s", "n:Integer", error_ignored=True).rows("Read") == [("a", 1), ("b", None), ("c", 3)]
    strict = read(file, "s", "n:Integer", error_ignored=True, error_line_skipped=True, strict_types=True)
    assert strict.rows("Read") == [("a", 1)]


def test_a_bare_number_is_milliseconds_unless_the_mask_spells_a_day(file):
    save(file, S=[[1700000000000]])
    assert "the cell is the number 1700000000000" in failure(file, "d:Date:yyyyMMdd")
    outcome = read(file, "d:Date")
    assert outcome.rows("Read") == [(1700000000000,)]
    assert "milliseconds since 1970" in outcome.log


def test_a_time_that_lacks_its_format_is_named(file):
    save(file, S=[[0.5]])
    assert "the cell is the number 0.5. Format the cell as a date" in failure(file, "d:Date:HH:mm")


def test_a_day_that_lacks_its_date_format_is_named(file):
    save(file, S=[[datetime(2023, 3, 14)], [45000.5]])
    assert "cell A2: Field 'd' is a date, but the cell is the number 45000.5" in failure(file, "d:Date:dd/MM/yyyy")


def test_a_layout_that_plainly_differs_is_named(file):
    save(file, Title=[["Report"], ["id", "name"], ["1", "a"]], Swapped=[["name", "id"], ["a", "1"]])
    for sheet, cause in (
        ("Title", "row 2: the column names"),
        ("Title", "or set the sheet's start row to 1"),
        ("", "No sheet is named in the options, so all are read"),
        ("Swapped", "in column 2"),
        ("Other", "are: Title, Swapped"),
    ):
        assert cause in failure(file, "id", "name", header=True, sheets={"sheet": {"name": sheet}})


def test_file_names_come_from_a_field_and_fields_from_a_schema(file):
    save(file, S=[[1]])
    save_metadata(file.parent, "schema-definition", "s", fieldDefinitions=[{"name": "n", "hopType": "Integer"}])
    names = {"accept_filenames": True, "accept_field": "file", "accept_transform_name": "In"}
    definition = pipeline(
        grid("In", ["file"], [[file], [file]]), reader("", ignore_fields=True, schema_definition="s", **names)
    )
    assert run(definition, home=file.parent).rows("Read") == [(1,), (1,)]


def test_an_encrypted_file_needs_its_password(file):
    save(plain := file.with_name("plain.xlsx"), S=[["secret"]])
    with plain.open("rb") as source, file.open("wb") as target:
        OOXMLFile(source).encrypt("key", target)
    assert read(file, "v", password="key").rows("Read") == [("secret",)]
    assert "the password is wrong" in failure(file, "v", password="other")


def test_files_that_are_not_workbooks_are_named(file):
    assert (
        "in.xlsx (not found)"
        in run(pipeline({**reader(file, "v"), "file": {"name": file, "file_required": True}}), succeeds=False).log
    )
    file.touch()
    assert "in.xlsx: It is empty" in failure(file, "v")
    file.write_text("a,b\n")
    assert "not an xlsx, xls or ods file" in failure(file, "v")
    file.write_bytes(b"PK\x03\x04 cut off")
    assert "damaged" in failure(file, "v")


def test_a_zip_bomb_and_a_sheet_too_large_to_hold_are_refused(file):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 5_000_000)
    assert "zip bomb" in failure(file, "v")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(file)
    assert "as far as row 1048576 and column 16384" in failure(file, "v")


@pytest.mark.parametrize("extension", ["xlsx", "xls"])
def test_a_date_before_1900_is_the_negative_number_that_is_stored(tmp_path, extension):
    file, moments = tmp_path / f"in.{extension}", [0.25, -18000.5]
    if extension == "xlsx":
        book = openpyxl.Workbook()
        for row, moment in enumerate(moments, 2):
            book.active.cell(row, 2, moment).number_format = "yyyy-mm-dd"
    else:
        sheet = (book := xlwt.Workbook()).add_sheet("S")
        for row, moment in enumerate(moments, 1):
            sheet.write(row, 1, moment, xlwt.easyxf(num_format_str="yyyy-mm-dd"))
    book.save(file)
    assert read(file, "a", "b", noempty=True).batch("Read").values("b") == ["1899/12/31 06:00:00.000", "-18000.5"]
    log = failure(file, "a", "b:Date")
    assert "cell B3: Field 'b' is a date, but the cell is the number -18000.5. Excel has no dates before 1900" in log


def test_the_rows_before_a_bad_cell_are_emitted(file):
    save(file, S=[[1, 1]] * 4 + [[1, "x"], ["y", 1], [1, 1]])
    outcome = run(pipeline(reader(file, "a:Integer", "b:Integer")), succeeds=False)
    assert (outcome.rows("Read"), "cell B5" in outcome.log) == ([(1, 1)] * 4, True)


def test_skipped_rows_do_not_count_for_the_limit(file):
    save(file, S=[[1], ["x"], ["x"], [2], ["x"], [3], [4]])
    outcome = read(file, "n:Integer", error_ignored=True, error_line_skipped=True, limit=3)
    assert outcome.rows("Read") == [(1,), (2,), (3,)]


def test_a_long_number_has_the_digits_that_the_file_has(file):
    save(file, S=[[111, 222, 333]])
    digits = {b"111": b"9007199254740993", b"222": b"99999999999999.9999", b"333": b"0.10000000000000001"}
    edit(file, {b">%b<" % old: b">%b<" % new for old, new in digits.items()})
    rows = read(file, "a:Integer", "b:BigNumber", "c:BigNumber", strict_types=True).rows("Read")
    assert rows == [(9007199254740993, Decimal("99999999999999.9999"), Decimal("0.1"))]


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_an_empty_cell_is_null_where_that_differs_from_empty_text(tmp_path, extension):
    write(file := tmp_path / f"in.{extension}", grid("In", ["a", "b"], [["x", "y"]]), startingCell="B1")
    step = reader(file, "empty", "a", "b", "beyond", header=False)
    outcome = run(pipeline(step), properties={"HOP_EMPTY_STRING_DIFFERS_FROM_NULL": "Y"})
    assert outcome.rows("Read")[1] == (None, "x", "y", None)
