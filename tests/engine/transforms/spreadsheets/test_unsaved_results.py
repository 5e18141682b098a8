"""Excel input of formulas that no spreadsheet program has computed yet."""

import struct

import openpyxl
import pytest
from openpyxl.worksheet.formula import ArrayFormula

from tests.engine.support import grid
from tests.engine.transforms.spreadsheets.books import REUSE, cells, edit, save, write
from tests.engine.transforms.spreadsheets.test_excel_input import failure, read

computed_formats = pytest.mark.parametrize("extension", ["xlsx", "ods"])
ONLY_S = {"sheets": {"sheet": {"name": "S"}}}


def write_formulas(file, *formulas, **options):
    rows = grid("In", ["n:Integer", "f"], list(enumerate(formulas, 1)))
    write(file, rows, fields=[{"name": "n"}, {"name": "f", "formula": True, **options}], header=False)


@computed_formats
def test_the_formulas_that_the_writer_leaves_are_computed(tmp_path, extension):
    write_formulas(file := tmp_path / f"a.{extension}", "A1*10+B2", "SUM(A1:A4,'S'!A1)", '"a;b,"&A3', "A4>1", "1/0")
    assert read(file, "n", "f").batch("Read").values("f") == ["21.0", "11.0", "a;b,3", "Y", None]


@computed_formats
def test_a_result_with_a_date_format_is_a_date(tmp_path, extension):
    if extension == "xlsx":
        write_formulas(file := tmp_path / "a.xlsx", "DATE(2024,1,30)+A1", format="yyyy-mm-dd")
    else:
        write(file := tmp_path / "a.ods", grid("In", ["n", "d:Date:yyyy-MM-dd"], [["", "2000-01-01"]]), header=False)
        write(
            file,
            grid("In", ["n:Integer", "f"], [[1, "DATE(2024,1,30)+A1"]]),
            fields=[{"name": "n"}, {"name": "f", "formula": True}],
            file=REUSE,
            header=False,
        )
    assert read(file, "n", "f:Date:yyyy-MM-dd").text("Read") == [("1.0", "2024-01-31")]


@computed_formats
def test_a_formula_that_cannot_be_computed_fails_only_where_it_is_read(tmp_path, extension):
    write_formulas(file := tmp_path / f"a.{extension}", "7", "B3+1", "OFFSET(A1,0,0)", "B4")
    log = failure(file, "n", "f")
    assert "cell B2: Its formula has no saved result, and cannot be computed: S!B3 holds =OFFSET(A1,0,0)" in log
    assert len(read(file, "n").rows("Read")) == 4
    assert "cell B4" in failure(file, "n", "f", sheets={"sheet": {"name": "S", "startrow": 3}})


def test_a_formula_of_an_xls_file_is_named(tmp_path):
    write_formulas(file := tmp_path / "a.xls", None, "A2*2")
    assert "Sheet 'S', cell B2: Its formula has no saved result" in failure(file, "n", "f")
    assert read(file, "n:Integer").rows("Read") == [(1,), (2,)]
    content, placeholder = file.read_bytes(), b"\x03\0\0\0\0\0\xff\xff"
    file.write_bytes(content.replace(placeholder, struct.pack("<d", 0)))
    assert "cell B2: Its formula has no saved result" in failure(file, "n", "f")
    file.write_bytes(content.replace(placeholder, struct.pack("<d", 4)))
    assert read(file, "n:Integer", "f:Integer").rows("Read") == [(1, None), (2, 4)]


def test_a_type_alone_is_no_result_in_an_ods_file(tmp_path):
    write_formulas(file := tmp_path / "a.ods", "A1*2")
    edit(file, {b" table:formula": b' office:value-type="float" table:formula'})
    assert read(file, "n:Integer", "f:Integer").rows("Read") == [(1, 2)]


@computed_formats
def test_a_templates_formulas_follow_the_new_rows_and_other_sheets_keep_their_results(tmp_path, extension):
    model = tmp_path / f"model.{extension}"
    write(model, file={"sheetname": "Data"})
    for sheet, formula in (("S", "SUM(Data!B1:B9)"), ("Apart", "RAND()")):
        options = {"file": REUSE | {"sheetname": sheet}, "forceFormulaRecalculation": True, "header": False}
        write(model, grid("In", ["f"], [[formula]]), fields=[{"name": "f", "formula": True}], **options)
    edit(model, {b' table:formula="': b' office:value-type="float" office:value="3" table:formula="'})
    assert cells(model) == [[3]]
    template, rows = {"enabled": True, "filename": model}, grid("In", ["s", "n:Integer"], [["a", 40]])
    write(file := tmp_path / f"out.{extension}", rows, template=template, file={"sheetname": "Data"})
    assert (cells(file), cells(file, "Apart")) == ([], cells(model, "Apart"))
    assert read(file, "total:Integer", **ONLY_S).rows("Read") == [(42,)]


def test_saved_results_count_unless_the_file_calls_them_outdated(tmp_path):
    save(file := tmp_path / "a.xlsx", S=[[5, "=A1*2", "=OFFSET(A1,0,0)"]])
    edit(file, {b"<v />": b"<v>0</v>", b"<v/>": b"<v>0</v>", b"<v></v>": b"<v>0</v>"})
    assert read(file, "a:Integer", "b:Integer", "c:Integer").rows("Read") == [(5, 10, 0)]
    edit(file, {b' fullCalcOnLoad="1"': b""})
    assert read(file, "a:Integer", "b:Integer", "c:Integer").rows("Read") == [(5, 0, 0)]


@pytest.mark.parametrize(
    ("kind", "value", "result"), [(b"", b"", "x"), (b"", b"<v/>", "x"), (b' t="str"', b"<v></v>", "")]
)
def test_only_a_text_can_be_an_empty_result(tmp_path, kind, value, result):
    write_formulas(file := tmp_path / "a.xlsx", '"x"')
    edit(file, {b' fullCalcOnLoad="1"': b"", b"><f>": kind + b"><f>", b"</f>": b"</f>" + value})
    assert (read(file, "n", "f").rows("Read")[0][1] or "") == result


def test_every_cell_of_an_array_formula_is_named(tmp_path):
    book = openpyxl.Workbook()
    book.active.title, book.active["A1"], book.active["A2"] = "S", ArrayFormula("A1:A2", "=B1:B2"), 9
    book.save(file := tmp_path / "a.xlsx")
    assert "cell A2: Its formula has no" in failure(file, "a", sheets={"sheet": {"name": "S", "startrow": 1}})


def test_ranges_too_large_to_compute_are_refused_at_once(tmp_path):
    write_formulas(file := tmp_path / "a.xlsx", "SUM(C1:XFD1000000)")
    assert "ranges of more than 20,000,000 cells" in failure(file, "n", "f")
