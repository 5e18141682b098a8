import pytest

from tests.engine.transforms.feeding import Rows, failure_of, rows_of

FIELDS = "group value flag"
ROWS = [("a", "1", "N"), ("a", None, "N"), ("a", "3", "Y"), ("a", "4", "N"), ("b", "", "N"), ("b", "6", "Y")]


def repeating(kind):
    field = {"type": kind, "source_field": "value", "target_field": "repeated"}
    return {"field": {**field, "indicator_field_name": "flag", "indicator_value": "Y"}}


@pytest.mark.parametrize("size", [1, 100])
@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("previous", ["1", "1", "1", "1", "", ""]),
        ("previous_when_null", ["1", "1", "3", "4", None, "6"]),
        ("current_when_indicated", ["1", "1", "3", "3", "", "6"]),
    ],
)
def test_a_value_is_repeated_within_its_group(kind, expected, size):
    options = {"group_fields": {"group_field": "group"}, "repeats": repeating(kind)}
    assert [row[-1] for row in rows_of("RepeatFields", Rows(FIELDS, ROWS), size=size, **options)] == expected


def test_without_group_fields_all_rows_are_one_group():
    assert {row[-1] for row in rows_of("RepeatFields", Rows(FIELDS, ROWS), repeats=repeating("previous"))} == {"1"}


def test_a_row_without_an_indicator_is_an_error():
    failure = failure_of("RepeatFields", Rows(FIELDS, [("a", "1", None)]), repeats=repeating("current_when_indicated"))
    assert "no value in the indicator field 'flag'" in failure
