"""A database's DECIMAL is a Number that keeps its digits, also in what these transforms make of it."""

import pytest

from engine.transforms.generate.data_grid import DataGrid
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.long_numbers import number_from
from engine.values.types import HopType
from tests.engine.support import grid, pipeline, run, transform
from tests.engine.transforms.spreadsheets.books import cells, write

DIGITS = "99999999999999.9999"
FIELDS = {"field": {"name": "n", "element": "n", "format": "0.0###"}}
TREE = {"name": "r", "children": {"node": {"name": "n", "mapped_field": "n", "loop": True}}}


@pytest.fixture
def source(monkeypatch):
    rows = Batch.from_rows(
        Layout([Field("n", HopType.NUMBER, mask="", is_long=True)]), [[number_from(DIGITS)], [2.5], [None]] * 10
    )
    monkeypatch.setattr(DataGrid, "run", lambda self: self.emit(rows))
    return grid("In", ["n:Number"], [])


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("JsonOutput", {"operation_type": "outputvalue", "fields": FIELDS}),
        ("EnhancedJsonOutput", {"operation_type": "outputvalue", "fields": FIELDS}),
        ("AddXML", {"fields": FIELDS}),
        ("AdvancedXMLOutput", {"operation_type": "outputvalue", "tree": TREE}),
        ("Formula", {"formulas": {"formula": {"field_name": "t", "formula": '[n]&""', "value_type": "String"}}}),
    ],
)
def test_a_new_text_has_all_digits(source, kind, options):
    assert DIGITS in run(pipeline(source, transform("Out", kind, **options))).rows("Out")[0][-1]


def test_an_xml_file_has_all_digits_and_so_have_the_rows_that_go_on(source, tmp_path):
    outcome = run(pipeline(source, transform("Out", "XMLOutput", file={"name": tmp_path / "out"}, fields=FIELDS)))
    assert DIGITS in (tmp_path / "out").read_text()
    assert outcome.text("Out")[0] == (DIGITS,)


def test_a_sheet_has_all_digits(source, tmp_path):
    write(file := tmp_path / "out.xlsx", source)
    assert cells(file)[1:3] == [[DIGITS], [2.5]]
