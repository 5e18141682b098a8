"""Value mapper and Number range."""

import pytest

from tests.engine.transforms.grids import failure, listing, through, with_error_hop


def mapping(*pairs, **options):
    return {"field_to_use": "v", **listing(*({"source_value": a, "target_value": b} for a, b in pairs)), **options}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (mapping(("a", "A")), ["A", "b", None]),
        (mapping(("a", "A"), non_match_default="?"), ["A", "?", None]),
        (mapping(("a", "A"), ("a", "later"), ("", "none"), target_field="t"), ["later", None, "none"]),
        (mapping(("a", ""), target_field="t", keep_original_value_on_non_match=True), [None, "b", None]),
        (mapping(("a", "${X}"), target_field="t", target_type="Integer", non_match_default="0"), [7, 0, None]),
        (mapping(), ["a", "b", None]),
    ],
)
def test_the_value_mapper_treats_matches_misses_and_null_apart(options, expected):
    outcome = through(["v"], [["a"], ["b"], [None]], "ValueMapper", options, parameters={"X": "7"})
    assert [row[-1] for row in outcome.rows("It")] == expected


def test_mapping_a_number_in_place_makes_it_text():
    assert through(["v:Number"], [[1], [2.5]], "ValueMapper", mapping(("1", "one"))).rows("It") == [("one",), ("2.5",)]


def test_only_one_mapping_may_be_for_null():
    assert "empty source" in failure(["v"], [["a"]], "ValueMapper", mapping(("", "x"), ("", "y")))


def ranges(*rules):
    rules = [dict(zip(("lower_bound", "upper_bound", "value"), rule, strict=True)) for rule in rules]
    return {"inputField": "v", "outputField": "range", "fallBackValue": "other", "rules": {"rule": rules}}


def test_a_range_has_its_lower_bound_and_overlaps_are_joined():
    outcome = through(
        ["v:Number"], [[-9], [3], [5], [10], [None]], "NumberRange", ranges(("", 5, "low"), (3, 10, "mid"))
    )
    assert outcome.batch("It").values("range") == ["low", "low,mid", "mid", "other", "other"]


def test_number_range_rejects_text_that_is_no_number():
    outcome = with_error_hop(["v"], [["1"], ["x"]], "NumberRange", ranges())
    assert outcome.rows("It") == [("1", "other")]
    assert outcome.rows("Bad")[0][-1] == "NumberRange001"


def test_a_bound_that_is_no_number_is_named():
    assert "'1,5' is not a number" in failure(["v"], [], "NumberRange", ranges(("1,5", "", "x")))


def test_an_empty_source_value_also_matches_empty_text():
    field = {"name": "v", "type": "String", "set_empty_string": True}
    assert through([field], [[None]], "ValueMapper", mapping(("", "none"))).rows("It") == [("none",)]
