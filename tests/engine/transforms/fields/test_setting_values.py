"""Set field value, and Set field value to a constant."""

from tests.engine.transforms.grids import failure, listing, through, with_error_hop


def test_constants_replace_values_and_variables_count_only_if_asked():
    fields = listing({"name": "s", "value": "${X}"}, {"name": "n", "value": "1,000", "mask": "#,###"}, {"name": "i"})
    how = ["s", "n:Number", "i:Integer"], [["a", 1, 2]], "SetValueConstant"
    assert through(*how, fields, parameters={"X": "x"}).rows("It") == [("${X}", 1000.0, None)]
    assert through(*how, {**fields, "usevar": True}, parameters={"X": "x"}).rows("It") == [("x", 1000.0, None)]


def test_a_constant_that_does_not_fit_rejects_every_row():
    outcome = with_error_hop(["i:Integer"], [[1], [2]], "SetValueConstant", listing({"name": "i", "value": "x"}))
    assert [(row[0], row[-1]) for row in outcome.rows("Bad")] == [(1, "SVC001"), (2, "SVC001")]


def test_fields_are_set_one_after_the_other():
    fields = listing({"name": "a", "replaceby": "b"}, {"name": "c", "replaceby": "a"})
    assert through(["a", "b", "c"], [["1", "2", "3"]], "SetValueField", fields).rows("It") == [("2", "2", "2")]


def test_a_field_cannot_be_set_from_another_type():
    fields = listing({"name": "a", "replaceby": "b"})
    assert "their types differ" in failure(["a", "b:Integer"], [["1", 2]], "SetValueField", fields)
