import zipfile
from datetime import datetime

import openpyxl
import pytest
import xlrd
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from python_calamine import load_workbook

from engine.formats.spreadsheets.references import as_open_formula, filled_to, open_formula_moved_down
from tests.engine.support import grid, numbers, pipeline, run, transform
from tests.engine.transforms.spreadsheets.books import PAIRS, REUSE, cells, edit, write, writer

every_format = pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])


@every_format
def test_each_type_keeps_its_value_and_text_stays_text(tmp_path, extension):
    fields = ["s", "n:Number", "b:Boolean", "d:Date:yyyy-MM-dd HH:mm", "id:Integer"]
    texts = ["=1+1", " <&>  é\n_x0041_"]
    rows = grid(
        "In", fields, [[texts[0], "2.5", "Y", "2024-01-31 10:05", 9007199254740993], [texts[1], None, None, None, 7]]
    )
    write(file := tmp_path / f"out.{extension}", rows, header=False)
    assert cells(file) == [
        [texts[0], 2.5, True, datetime(2024, 1, 31, 10, 5), "9007199254740993"],
        [texts[1], None, None, None, 7],
    ]


@every_format
def test_rows_are_appended_pushed_down_and_overwritten(tmp_path, extension):
    file = tmp_path / f"out.{extension}"
    write(file, fields=[{"name": "n", "title": "N"}], footer=True)
    write(file, fields=[{"name": "s"}], file=REUSE, appendLines=True, appendEmpty=1, appendOmitHeader=True)
    write(file, fields=[{"name": "s"}], file=REUSE, header=False, startingCell="A2", rowWritingMethod="push")
    write(file, fields=[{"name": "n"}], file=REUSE, header=False, startingCell="B1")
    assert cells(file) == [["N", 1], ["a", 2], *([value, None] for value in ("b", 1, 2, "N", None, "a", "b"))]


@every_format
def test_a_sheet_is_replaced_in_its_place_and_the_others_stay(tmp_path, extension):
    file = tmp_path / f"out.{extension}"
    write(file)
    write(
        file,
        file={"if_file_exists": "reuse", "sheetname": "T", "autosizecolums": True, "protect_sheet": True},
        makeSheetActive=True,
    )
    write(file, file={"if_file_exists": "reuse", "sheetname": "s"}, fields=[{"name": "n"}], header=False)
    assert load_workbook(file).sheet_names == ["S", "T"]
    assert (cells(file), cells(file, "T")) == ([[1], [2]], [["s", "n"], ["a", 1], ["b", 2]])


@every_format
def test_a_template_sheet_is_copied_and_hidden(tmp_path, extension):
    write(model := tmp_path / f"model.{extension}", file={"sheetname": "Model"})
    template = {"enabled": True, "filename": model, "sheet_enabled": True, "sheetname": "Model", "hidden": True}
    write(file := tmp_path / f"out.{extension}", template=template, header=False, startingCell="A3")
    assert cells(file) == [["s", "n"], ["a", 1], ["a", 1], ["b", 2]]
    assert [str(sheet.visible).split(".")[-1] for sheet in load_workbook(file).sheets_metadata] == ["Hidden", "Visible"]


def test_a_template_keeps_its_chart_and_styles_and_its_formulas_follow_pushed_rows(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title, sheet["B2"], sheet["D1"].font = "Model", "=SUM(B1:B1)+A2", Font(bold=True)
    sheet.merge_cells("C2:D2")
    (chart := BarChart()).add_data(Reference(sheet, 2, 1, 2, 2))
    sheet.add_chart(chart)
    book.save(model := tmp_path / "model.xlsx")
    template = {"enabled": True, "filename": model, "sheet_enabled": True, "sheetname": "Model"}
    fields = [{"name": "n", "styleCell": "Model!D1", "format": "0.00"}]
    write(
        file := tmp_path / "out.xlsx",
        template=template,
        fields=fields,
        header=False,
        startingCell="B2",
        rowWritingMethod="push",
    )
    sheet = openpyxl.load_workbook(file)["S"]
    assert [cell.value for cell in sheet["B"]] == [None, 1, 2, "=SUM(B1:B1)+A4"]
    assert (sheet["B3"].font.b, sheet["B3"].number_format, str(sheet.merged_cells)) == (True, "0.00", "C4:D4")
    assert sum(name.startswith("xl/charts/") for name in zipfile.ZipFile(file).namelist()) == 2


def test_existing_styles_can_be_kept(tmp_path):
    book = openpyxl.Workbook()
    book.active.title, book.active["A2"].font = "S", Font(italic=True)
    book.save(file := tmp_path / "out.xlsx")
    write(file, file=REUSE, fields=[{"name": "n", "format": "0.0"}], header=False, leaveExistingStylesUnchanged=True)
    column = openpyxl.load_workbook(file)["S"]["A"]
    assert [(cell.value, cell.font.i, cell.number_format) for cell in column] == [
        (1, False, "0.0"),
        (2, True, "General"),
    ]


LINKED = grid("In", ["f", "link", "note"], [["SUM(1,B2)", "https://example.org/a b", "Look"], ["=2", "'S'!A1", None]])
LINKED_FIELDS = [{"name": "f", "formula": True}, {"name": "link", "hyperlinkField": "link", "commentField": "note"}]


def test_formulas_links_comments_widths_and_protection_reach_an_xlsx_file(tmp_path):
    options = {"autosizecolums": True, "protect_sheet": True, "password": "secret"}
    write(file := tmp_path / "out.xlsx", LINKED, fields=LINKED_FIELDS, file=options)
    sheet = openpyxl.load_workbook(file)["S"]
    assert [cell.value for cell in sheet["A"]] == ["f", "=SUM(1,B2)", "=2"]
    assert (sheet["B2"].hyperlink.target, sheet["B3"].hyperlink.location) == ("https://example.org/a%20b", "'S'!A1")
    assert (sheet["B2"].comment.text, sheet["B2"].comment.author, sheet["B2"].font.u) == (
        "Look",
        "Apache Hop",
        "single",
    )
    assert sheet.column_dimensions["B"].width > 23
    assert sheet.protection.password == "DAA7"


def test_formulas_links_and_comments_reach_an_ods_file(tmp_path):
    write(file := tmp_path / "out.ods", LINKED, fields=LINKED_FIELDS)
    content = zipfile.ZipFile(file).read("content.xml").decode()
    assert all(part in content for part in ('"of:=SUM(1;[.B2])"', 'href="https://example.org/a b"', "<text:p>Look<"))


def test_an_xls_file_is_not_changed_if_that_would_lose_its_formulas(tmp_path):
    write(file := tmp_path / "out.xls", LINKED, fields=LINKED_FIELDS)
    before = file.read_bytes()
    assert "It has formulas" in write(file, file=REUSE, succeeds=False).log
    assert file.read_bytes() == before
    assert xlrd.open_workbook(file).sheet_by_index(0).nrows == 3


@every_format
def test_a_damaged_file_is_named_and_not_written_over(tmp_path, extension):
    write(file := tmp_path / f"out.{extension}")
    file.write_bytes(damaged := file.read_bytes()[:700])
    assert str(file) in write(file, file=REUSE, appendLines=True, succeeds=False).result.reason
    assert file.read_bytes() == damaged


def test_references_in_formulas_are_recognised():
    assert filled_to('A1+$A1+A$1+LOG10(T!B2:C3)&"A1"', 1, 1) == 'B2+$A2+B$1+LOG10(T!C3:D4)&"A1"'
    assert as_open_formula("IF(a1,'My sheet'!B2:B3,\"a,b\")") == "of:=IF([.A1];['My sheet'.B2:.B3];\"a,b\")"
    moved = open_formula_moved_down("of:=SUM([.A1:.A3])+[T.A3]", home="S", sheet="S", first_row=1, count=2)
    assert moved == "of:=SUM([.A1:.A5])+[T.A3]"


def test_files_are_split_or_named_by_a_field(tmp_path):
    run(pipeline(*numbers(3), writer(tmp_path / "part.xlsx", file={"splitevery": 2})))
    assert [cells(tmp_path / f"part_{n}.xlsx") for n in (0, 1)] == [[["n"], [1], [2]], [["n"], [3]]]
    rows = grid("In", ["file", "n:Integer"], [[tmp_path / name, n] for n, name in enumerate("aba")])
    write(tmp_path / "x.xlsx", rows, file={"filename_in_field": True, "filename_field": "file"}, fields=[{"name": "n"}])
    assert cells(tmp_path / "a.xlsx") == [["n"], [0], [2]]


@pytest.mark.parametrize(("if_exists", "sheets"), [({}, {"A", "B"}), (REUSE, {"S", "A", "B"})])
def test_two_writers_fill_two_sheets_of_one_file(tmp_path, if_exists, sheets):
    write(tmp_path / "out.xlsx")
    writers = [writer(tmp_path / "out.xlsx", name, file={**if_exists, "sheetname": name}) for name in "AB"]
    run(pipeline({**PAIRS, "distribute": False}, *writers, hops=[("In", "A"), ("In", "B")]))
    assert [len(cells(tmp_path / "out.xlsx", name)) for name in "AB"] == [3, 3]
    assert set(load_workbook(tmp_path / "out.xlsx").sheet_names) == sheets


def test_copies_may_fill_one_sheet_only_by_appending(tmp_path):
    for if_exists in ({}, REUSE):
        assert "writes the sheet 'S'" in write(tmp_path / "out.xlsx", copies=2, file=if_exists, succeeds=False).log
    write(file := tmp_path / "all.xlsx", copies=2, file=REUSE, appendLines=True, header=False)
    assert sorted(cells(file)) == [["a", 1], ["b", 2]]


def test_without_rows_a_file_is_made_only_if_it_does_not_wait_for_them(tmp_path):
    write(file := tmp_path / "out.xlsx", grid("In", ["s"], []), file={"do_not_open_newfile_init": True})
    assert not file.exists()
    write(file, grid("In", ["s"], []))
    assert cells(file) == [["s"]]


def test_what_does_not_fit_is_named_and_the_old_file_stays(tmp_path):
    write(file := tmp_path / "out.xls")
    assert "65,536 rows and 256 columns, and this one would reach row 65,537" in (
        write(file, startingCell="A65535", succeeds=False).log
    )
    assert "32,767 characters" in write(file, grid("In", ["s"], [["x" * 32_768]]), succeeds=False).log
    assert "sheet name 'a/b'" in write(file, file={"sheetname": "a/b"}, succeeds=False).log
    assert len(cells(file)) == 3


@every_format
def test_a_date_before_1900_is_text_where_no_cell_holds_it(tmp_path, extension):
    rows = grid("In", ["d:Date:yyyy-MM-dd HH"], [["1850-05-05 12"], ["1900-01-01 12"]])
    write(file := tmp_path / f"out.{extension}", rows, header=False)
    early = datetime(1850, 5, 5, 12) if extension == "ods" else "1850-05-05 12"
    assert cells(file) == [[early], [datetime(1900, 1, 1, 12)]]


def test_without_a_header_or_a_starting_cell_no_offset_leads_above_the_last_row(tmp_path):
    write(file := tmp_path / "out.xlsx", fields=[{"name": "s"}])
    write(file, fields=[{"name": "n"}], file=REUSE, header=False, startingCell="", appendOffset=-1)
    assert cells(file) == [["s"], ["a"], [1], [2]]


def test_a_timestamp_is_text_in_a_cell_that_has_its_mask_as_in_hop(tmp_path):
    write(file := tmp_path / "out.xlsx", grid("In", ["t:Timestamp:yyyy-MM-dd HH"], [["2024-01-31 10"]]))
    cell = openpyxl.load_workbook(file)["S"]["A2"]
    assert (cell.value, cell.number_format) == ("2024-01-31 10", "yyyy-MM-dd HH")


@pytest.mark.parametrize(
    ("extension", "part", "kind"),
    [
        ("xlsx", "[Content_Types].xml", "spreadsheetml.sheet.main+xml"),
        ("xlsm", "[Content_Types].xml", "ms-excel.sheet.macroEnabled.main+xml"),
        ("xltx", "[Content_Types].xml", "spreadsheetml.template.main+xml"),
        ("xltm", "[Content_Types].xml", "ms-excel.template.macroEnabled.main+xml"),
        ("ods", "META-INF/manifest.xml", "opendocument.spreadsheet"),
        ("ots", "META-INF/manifest.xml", "opendocument.spreadsheet-template"),
    ],
)
def test_a_file_has_the_content_type_of_its_extension_whatever_its_template(tmp_path, extension, part, kind):
    write(model := tmp_path / ("model.ots" if extension[0] == "o" else "model.xltx"))
    for template in ({}, {"enabled": True, "filename": model}):
        write(file := tmp_path / f"out.{extension}", template=template)
        assert zipfile.ZipFile(file).read(part).decode().count(f'{kind}"') == 1


def test_no_file_is_written_that_excel_would_not_open(tmp_path):
    write(model := tmp_path / "model.xlsm")
    macros = b'<Relationship Id="v" Type="x/vbaProject" Target="vbaProject.bin"/></Relationships>'
    edit(model, {b"</Relationships>": macros})
    template = {"enabled": True, "filename": model}
    assert "Use the extension xlsm" in write(tmp_path / "out.xlsx", template=template, succeeds=False).log
    assert "xlsb cannot be written" in write(tmp_path / "out.xlsb", succeeds=False).log


@every_format
def test_a_number_that_a_cell_would_change_is_text_unless_its_format_hides_the_change(tmp_path, extension):
    digits = ["99999999999999.9999", "0.33333333333333333333", "1234567890.25000000", "12345678901234567890.5"]
    fields = [{"name": "n"}, {"name": "n", "format": "#,##0.00"}]
    write(
        file := tmp_path / f"out.{extension}", grid("In", ["n:BigNumber"], [[each] for each in digits]), fields=fields
    )
    assert cells(file)[1:] == [[digits[0], 1e14], [1 / 3] * 2, [1234567890.25] * 2, [digits[3]] * 2]


@every_format
def test_a_control_character_is_kept_or_refused(tmp_path, extension):
    source = transform("In", "GetVariable", fields={"field": {"name": "s", "variable": "a$[01]b", "type": "String"}})
    fields = [{"name": "s", "commentField": "s"}]
    outcome = write(file := tmp_path / f"out.{extension}", source, fields=fields, succeeds=extension != "ods")
    assert "'s' has a control character" in outcome.log if extension == "ods" else cells(file)[1] == ["a\x01b"]


@every_format
def test_tabs_and_line_breaks_are_kept(tmp_path, extension):
    write(file := tmp_path / f"out.{extension}", grid("In", ["s"], [["\ta\t b\r\nc"]]), header=False)
    assert cells(file) == [["\ta\t b\r\nc"]]


def test_the_rows_before_a_text_that_is_too_long_go_on(tmp_path):
    outcome = write(tmp_path / "out.xlsx", grid("In", ["s"], [["é" * 32_767], ["😀" * 16_384]]), succeeds=False)
    assert len(outcome.rows("Out")) == 1
