import pytest

from tests.engine.support import grid, pipeline, run, transform
from tests.engine.transforms.grids import failure, with_error_hop


def validating(*validations, **options):
    return {"validator_field": [{"name": "v", "null_allowed": True, **each} for each in validations], **options}


@pytest.mark.parametrize(
    ("rule", "good", "bad", "code"),
    [
        ({"null_allowed": False}, "a", None, "KVD001"),
        ({"max_length": 2}, "ab", "abc", "KVD002"),
        ({"min_length": 2}, None, "a", "KVD003"),
        ({"min_value": "b"}, "b", "a", "KVD005"),
        ({"max_value": "b"}, "b", "c", "KVD006"),
        ({"allowed_value": {"value": ["a", "b"]}}, "b", "B", "KVD007"),
        ({"only_numeric_allowed": True}, "12", "1.2", "KVD008"),
        ({"start_string": "a"}, "ab", "ba", "KVD009"),
        ({"end_string": "a"}, "ba", "ab", "KVD010"),
        ({"start_string_not_allowed": "a"}, "ba", "ab", "KVD011"),
        ({"end_string_not_allowed": "a"}, "ab", "ba", "KVD012"),
        ({"regular_expression": r"\d{2}"}, "12", "123", "KVD013"),
        ({"regular_expression_not_allowed": r"\d{2}"}, "123", "12", "KVD014"),
        ({"only_null_allowed": True}, None, "a", "KVD015"),
    ],
)
def test_each_rule_has_its_code(rule, good, bad, code):
    outcome = with_error_hop(["v"], [[bad], [good]], "Validator", validating(rule))
    assert outcome.rows("It") == [(good,)]
    assert [(row[0], *row[-2:]) for row in outcome.rows("Bad")] == [(bad, "v", code)]


def test_bounds_are_read_with_their_own_type_and_symbols():
    rule = {"data_type": "Number", "decimal_symbol": ",", "grouping_symbol": ".", "min_value": "1,5"}
    assert "value [1] is lower than the specified minimum [1,5]" in failure(
        ["v:Integer"], [[2], [1]], "Validator", validating(rule)
    )


def test_a_length_from_a_variable_is_quoted_as_it_is_written():
    reason = failure(["v"], [["abc"]], "Validator", validating({"max_length": "${MOST}"}), parameters={"MOST": "2"})
    assert "has a longer (3) string length than allowed (${MOST})" in reason


def test_the_type_can_be_verified():
    rule = {"data_type": "Integer", "data_type_verified": True}
    assert "data type [String] is different from the expected [Integer]" in failure(
        ["v"], [["1"]], "Validator", validating(rule)
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [(1, "short", "S")]),
        ({"validate_all": True}, [(1, "short", "S"), (1, "letters", "L")]),
        ({"validate_all": True, "concat_errors": True, "concat_separator": "+"}, [(2, "short+letters", "S+L")]),
    ],
)
def test_a_row_is_reported_once_for_each_error_or_with_all_joined(options, expected):
    short = {"min_length": 2, "error_code": "S", "error_description": "short"}
    letters = {"only_numeric_allowed": True, "error_code": "L", "error_description": "letters"}
    outcome = with_error_hop(["v"], [["a"]], "Validator", validating(short, letters, **options))
    assert [(count, why, code) for _, count, why, _, code in outcome.rows("Bad")] == expected


def test_failed_values_can_be_kept_out_of_the_messages():
    outcome = with_error_hop(
        ["v"], [["secret"]], "Validator", validating({"max_length": 1}, suppress_log_failed_data=True)
    )
    assert "value [?] has a longer (6)" in outcome.log
    assert "secret" not in outcome.log


def test_rejections_can_be_kept_out_of_the_log():
    outcome = with_error_hop(["v"], [["ab"]], "Validator", validating({"max_length": 1}, suppress_error_log=True))
    assert len(outcome.rows("Bad")) == 1
    assert "During validation" not in outcome.log


@pytest.mark.parametrize(("allowed", "passed"), [([["2"], [None]], [(2,)]), ([], [])])
def test_allowed_values_can_come_from_another_transform(allowed, passed):
    rule = {"is_sourcing_values": True, "sourcing_transform": "Codes", "sourcing_field": "code"}
    transforms = grid("Rows", ["v:Integer"], [[1], [2]]), grid("Codes", ["code"], allowed), transform("Bad", "Dummy")
    hops = [("Rows", "It"), ("Codes", "It"), ("It", "Bad")]
    outcome = run(pipeline(*transforms, transform("It", "Validator", **validating(rule)), hops=hops, errors=[hops[-1]]))
    assert outcome.rows("It") == passed
    assert len(outcome.rows("Bad")) == 2 - len(passed)
