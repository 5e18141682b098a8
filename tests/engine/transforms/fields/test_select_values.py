import math

import pytest

from engine.transforms.fields.select_values import SelectValues
from engine.values.sizes import BATCH_ROWS
from tests.engine.support import pipeline, run, transform
from tests.engine.transforms.feeding import Rows, feed
from tests.engine.transforms.grids import failure, through, with_error_hop

FIELDS, ROWS = ["b", "a:Integer", "c", "d"], [["x", "1", "y", "z"]]


def select(fields, rows, **tabs):
    return through(fields, rows, "SelectValues", {"fields": tabs})


def test_fields_are_reordered_renamed_and_repeated():
    outcome = select(FIELDS, ROWS, field=[{"name": "C", "rename": "first", "length": 9}, {"name": "a"}, {"name": "c"}])
    assert outcome.names("It") == ["first", "a", "c"]
    assert outcome.rows("It") == [("y", 1, "y")]
    assert [field.length for field in outcome.batch("It").layout] == [9, -1, -1]


def test_unspecified_fields_follow_in_order_of_name_and_removal_comes_after():
    outcome = select(FIELDS, ROWS, field={"name": "c"}, select_unspecified=True, remove={"name": "d"})
    assert outcome.names("It") == ["c", "a", "b"]


@pytest.mark.parametrize(
    ("field", "text", "change", "shown"),
    [
        ("v", "1.234,5", {"type": "Number", "decimal_symbol": ",", "grouping_symbol": "."}, "1234,5"),
        ("v", "7", {"type": "Integer", "length": 3}, " 007"),
        ("v:Number:0.0", "2.5", {"type": "Integer"}, "3.0"),
        ("v:Integer:#", "3", {"type": "Number"}, "3"),
        ("v:Number", "2.5", {"type": "String", "conversion_mask": "0", "roundingType": "half_up"}, "3"),
        ("v:Number", "2.5", {"type": "None", "conversion_mask": "0.00"}, "2.50"),
        (
            "v",
            "31/02/2023",
            {"type": "Date", "conversion_mask": "dd/MM/yyyy", "date_format_lenient": True},
            "03/03/2023",
        ),
        ("v:Date:yyyy-MM-ddX", "2023-03-01Z", {"conversion_mask": "H", "date_format_timezone": "Asia/Tokyo"}, "9"),
        ("v:Date:yyyy-MM", "2023-03", {"conversion_mask": "MMMM", "date_format_locale": "pt_BR"}, "março"),
        ("v", "12 kg", {"type": "Integer", "lenient_string_to_number": True}, "12"),
    ],
)
def test_a_metadata_change_converts_and_formats(field, text, change, shown):
    assert [list(row) for row in select([field], [[text]], meta={"name": "v", **change}).text("It")] == [[shown]]


def test_a_row_that_cannot_be_converted_goes_down_the_error_hop_unchanged():
    tabs = {"field": {"name": "v", "rename": "w"}, "meta": {"name": "w", "type": "Integer"}}
    outcome = with_error_hop(["v", "k"], [["1", "a"], ["x", "b"], ["3", "c"]], "SelectValues", {"fields": tabs})
    assert outcome.rows("It") == [(1,), (3,)]
    ((value, other, _, why, field, code),) = outcome.rows("Bad")
    assert (value, other, field, code) == ("x", "b", "w", "SELECT001")
    assert "[x]" in why


@pytest.mark.parametrize(
    ("tabs", "cause"),
    [
        ({}, "no fields to select"),
        ({"remove": {"name": "gone"}}, "'gone' is not in the stream"),
        ({"field": [{"name": "a"}, {"name": "b", "rename": "a"}]}, "'a' is listed more than once"),
    ],
)
def test_mistakes_are_named(tabs, cause):
    assert cause in failure(FIELDS, ROWS, "SelectValues", {"fields": tabs})


def test_a_lazily_read_date_can_be_given_another_mask(tmp_path):
    (tmp_path / "in.csv").write_text("2024-03-05\n")
    day = {"name": "day", "type": "Date", "format": "yyyy-MM-dd"}
    source = transform(
        "Read", "CSVInput", filename=tmp_path / "in.csv", separator=",", lazy_conversion=True, fields={"field": day}
    )
    change = transform("It", "SelectValues", fields={"meta": {"name": "day", "conversion_mask": "d MMM yy"}})
    assert run(pipeline(source, change)).batch("It").text("day").to_list() == ["5 Mar 24"]


def test_a_converted_field_whose_new_name_is_taken_gets_the_suffix():
    outcome = select(["b", "a"], [["1", "x"]], meta={"name": "b", "rename": "a", "type": "Integer"})
    assert (outcome.names("It"), outcome.rows("It")) == (["a_1", "a"], [(1, "x")])


def test_the_precision_declared_for_a_text_does_not_round_the_number_that_it_becomes():
    text = {"name": "v", "type": "String", "length": 4, "precision": 0}
    outcome = select([text], [["1.5"]], meta={"name": "v", "type": "Number", "length": -2, "precision": -2})
    assert outcome.text("It") == [(" 0001.50",)]


def test_bad_cells_in_many_columns_cost_a_batch_one_further_attempt(monkeypatch):
    names = [f"c{number}" for number in range(20)]
    rows = [["x" if column == row else "1" for column in range(20)] for row in range(21)]
    attempts, process = [], SelectValues.process
    monkeypatch.setattr(SelectValues, "process", lambda self, batch: attempts.append(1) or process(self, batch))
    changes = {"meta": [{"name": name, "type": "Integer"} for name in names]}
    outcome = feed("SelectValues", Rows(" ".join(names), rows), error_hop=True, fields=changes)
    assert outcome.rows("It") == [(1,) * 20]
    assert outcome.batch("Errors").values("where") == names
    assert len(attempts) <= 2 * math.ceil(len(rows) / BATCH_ROWS)
