import openpyxl
import pytest
from openpyxl.workbook.defined_name import DefinedName

from tests.engine.support import grid
from tests.engine.transforms.spreadsheets.books import REUSE, cells, edit, save, write

FRUIT = [[1, "apple", "7"], [2, "pear", True], [3, "Apple", 7], [4, "fig"], [5, None, "x"]]
# What Hop saves for each.
RESULTS = {
    "SUM(A:A)": 15,
    "SUM(A2:C1048576,1)": 22,
    "COUNTA(A1:C6)": 13,
    "COUNTBLANK(A1:C6)": 5,
    'SUMIF(B1:B5,"a*",A1:A5)': 4,
    'SUMIFS(A1:A5,B1:B5,"<>pear",A1:A5,">="&A2)': 12,
    "COUNTIF(C1:C5,7)": 2,
    'AVERAGEIF(A1:A5,">1")': 3.5,
    "VLOOKUP(2.5,A1:B5,2)": "pear",
    'VLOOKUP("PEAR",B:C,2,0)': True,
    "VLOOKUP(9,A1:B5,2,0)": "#N/A",
    'HLOOKUP("apple",B1:C3,2,FALSE)': "pear",
    'INDEX(A1:A5,MATCH("f?g",B1:B5,0))': 4,
    "LOOKUP(3,A1:A5,B1:B5)": "Apple",
    "SUMPRODUCT(A1:A3,A2:A4)": 20,
    "LARGE(A1:A5,2)*10+RANK(A1,A1:A5)": 45,
    "ROW(A3)+COLUMN()": 10,
    "'New rows'!B3*Rate": 10,
    '_xlfn.CONCAT(B1:B2,"A1")': "applepearA1",
    'IFERROR(A1/A6,"none")': "none",
    "A6": 0,
}


def recalculate(file, **options):
    return write(file, file=REUSE | {"sheetname": "New rows"}, forceFormulaRecalculation=True, **options)


def results(file, column):
    return [cell.value for cell in openpyxl.load_workbook(file, data_only=True)["S"][column]]


def test_the_formulas_of_every_sheet_get_their_results(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "S"
    for row in FRUIT:
        book.active.append(row)
    for row, formula in enumerate(RESULTS, 1):
        book.active.cell(row, 7, f"={formula}")
    book.defined_names["Rate"] = DefinedName("Rate", attr_text="S!$A$5")
    book.save(file := tmp_path / "out.xlsx")
    recalculate(file)
    assert dict(zip(RESULTS, results(file, "G"), strict=True)) == RESULTS


def test_a_saved_result_follows_the_rows_of_the_next_run(tmp_path):
    save(file := tmp_path / "out.xlsx", S=[["=SUM('New rows'!A:B)"]])
    recalculate(file)
    assert cells(file) == [[3]]
    recalculate(file, rows=grid("In", ["n:Integer"], [[40]]), appendLines=True)
    assert cells(file) == [[43]]


def test_formula_fields_may_form_a_long_chain(tmp_path):
    rows = grid("In", ["f"], [[f"A{n + 1}+1"] for n in range(1, 1101)])
    fields = [{"name": "f", "formula": True}]
    write(file := tmp_path / "out.xlsx", rows, fields=fields, header=False, forceFormulaRecalculation=True)
    assert cells(file)[0] == [1100]


def test_a_subtotal_leaves_out_other_subtotals_and_on_request_hidden_rows(tmp_path):
    save(file := tmp_path / "out.xlsx", S=[[1], [2], ["=SUBTOTAL(9,A1:A2)"], [4], ["=SUBTOTAL(109,A1:A4)"]])
    book = openpyxl.load_workbook(file)
    book["S"].row_dimensions[1].hidden = True
    book.save(file)
    recalculate(file)
    assert results(file, "A") == [1, 2, 3, 4, 6]


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("=OFFSET(B1,0,1)", "S!A1 holds =OFFSET(B1,0,1). Not supported: the formula function OFFSET"),
        ("=SUM(B1:C1*2)", "a range where one value is expected"),
        ("=SUM(Orders[Price])", "a reference to a table"),
        ("=Gone!A1", "the missing sheet Gone"),
        ("=SUM(A1:B1)", "S!A1 cannot be recalculated: it depends on its own result"),
    ],
)
def test_a_formula_that_cannot_be_computed_is_named_and_the_file_stays(tmp_path, formula, cause):
    save(file := tmp_path / "out.xlsx", S=[[formula]])
    before = file.read_bytes()
    assert cause in recalculate(file, succeeds=False).log
    assert file.read_bytes() == before


def test_an_ods_file_loses_its_old_results(tmp_path):
    write(file := tmp_path / "out.ods", grid("In", ["f"], [["1+1"]]), fields=[{"name": "f", "formula": True}])
    edit(file, {b'"of:=1+1"': b'"of:=1+1" office:value-type="float" office:value="9"'})
    assert cells(file) == [["f"], [9]]
    recalculate(file)
    assert cells(file) == [["f"]]
