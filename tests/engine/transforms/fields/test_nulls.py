"""If null, Null if and Coalesce."""

from decimal import Decimal

from tests.engine.transforms.grids import failure, listing, through, with_error_hop

FIELDS, NULLS = ["s", "i:Integer", "d:Date:yyyy"], [None, None, None]


def shown(outcome):
    return [list(row) for row in outcome.text("It")]


def test_if_null_fills_listed_fields_from_variables_and_masks():
    fields = listing({"name": "i", "value": "${N}"}, {"name": "d", "value": "03/1999", "mask": "MM/yyyy"})
    outcome = through(
        FIELDS, [NULLS, ["x", 1, 2020]], "IfNull", {"selectFields": True, **fields}, parameters={"N": "-1"}
    )
    assert shown(outcome) == [[None, "-1", "1999"], ["x", "1", "2020"]]


def test_if_null_fills_by_type():
    types = [{"name": "String", "set_type_empty_string": True}, {"name": "Integer", "value": "0"}]
    outcome = through(FIELDS, [NULLS], "IfNull", {"selectValuesType": True, "valuetypes": {"valuetype": types}})
    assert outcome.rows("It") == [("", 0, None)]


def test_if_null_fills_every_field_and_takes_empty_text_for_null():
    fields = [{"name": "e", "type": "String", "set_empty_string": True}, *FIELDS]
    assert shown(through(fields, [[None, *NULLS]], "IfNull", {"replaceAllByValue": "2000"})) == [["2000"] * 4]


def test_if_null_rejects_only_the_rows_that_need_a_value_that_does_not_fit():
    outcome = with_error_hop(FIELDS[:2], [[None, 1], ["b", None]], "IfNull", {"replaceAllByValue": "none"})
    assert outcome.rows("It") == [("none", 1)]
    assert [(row[0], row[-1]) for row in outcome.rows("Bad")] == [("b", "IFNULL001")]


def test_null_if_compares_as_the_fields_type():
    values = listing({"name": "s", "value": "n/a"}, {"name": "b", "value": "1.5"})
    outcome = through(["s", "b:BigNumber"], [["n/a", "1.50"], ["N/A", "2"], [None, None]], "NullIf", values)
    assert outcome.rows("It") == [(None, None), ("N/A", Decimal(2)), (None, None)]


def test_coalesce_takes_the_first_value_in_the_widest_type():
    rows = [[1, 2.5], [None, 2.5], [None, None]]
    outcome = through(
        ["i:Integer", "n:Number"], rows, "Coalesce", listing({"name": "r", "input": "i, n", "remove": True})
    )
    assert repr(outcome.rows("It")) == "[(1.0,), (2.5,), (None,)]"


def test_coalesce_can_replace_an_input_and_skip_empty_text():
    fields = [{"name": "e", "type": "String", "set_empty_string": True}, "i:Integer:000"]
    options = listing({"name": "e", "input": "e,i", "remove": True})
    assert through(fields, [[None, 7]], "Coalesce", options).rows("It") == [("",)]
    assert through(fields, [[None, 7]], "Coalesce", {**options, "empty_is_null": True}).rows("It") == [("007",)]


def test_coalesce_converts_only_the_value_that_it_takes():
    options = listing({"name": "r", "input": "a,b", "type": "Integer"})
    assert through(["a", "b"], [["1", "x"]], "Coalesce", options).rows("It") == [("1", "x", 1)]
    assert "[x]" in failure(["a", "b"], [[None, "x"]], "Coalesce", options)


def test_if_null_takes_an_empty_value_for_empty_text():
    assert through(FIELDS, [NULLS], "IfNull", {"replaceAllByValue": ""}).rows("It") == [("", None, None)]
