import pytest

from tests.engine.transforms.feeding import Rows, feed, named


@pytest.mark.parametrize("size", [1, 2, 100])
def test_consecutive_values_fill_the_targets_and_the_last_row_may_be_short(size):
    rows = Rows("v n:Integer", [(letter, number) for number, letter in enumerate("abcde")])
    outcome = feed("Flattener", rows, size=size, field_name="v", fields=named("x", "y", "z"))
    assert outcome.names("It") == ["n", "x", "y", "z"]
    assert outcome.rows("It") == [(2, "a", "b", "c"), (4, "d", "e", None)]
