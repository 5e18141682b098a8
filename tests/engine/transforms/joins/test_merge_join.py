from collections import Counter
from itertools import product
from math import isqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.values.field import Field
from engine.values.sizes import BATCH_ROWS
from engine.values.types import HopType
from tests.engine.transforms.feeding import (
    Rows,
    batch_sizes,
    failure_of,
    nulls_first,
    rows_of,
    small_keys,
    some_examples,
)

key_lists = st.lists(small_keys, max_size=10)
join_types = st.sampled_from(["INNER", "LEFT OUTER", "RIGHT OUTER", "FULL OUTER"])


def side(name, keys, field=None):
    fields = [field or Field("k", HopType.INTEGER), Field("n", HopType.INTEGER)]
    return Rows(fields, [(key, number) for number, key in enumerate(keys)], name)


def joined(left, right, join_type="INNER", keys=("k",), **options):
    names = {"key": list(keys)}
    return rows_of(
        "MergeJoin",
        left,
        right,
        join_type=join_type,
        transform1="L",
        transform2="R",
        keys_1=names,
        keys_2=names,
        **options,
    )


def true_join(left, right, join_type, descending=False):
    rows = []
    for key in sorted({key for key, _ in left.rows + right.rows}, key=nulls_first, reverse=descending):
        lefts = [row for row in left.rows if row[0] == key] or [(None, None)] * (join_type[0] in "RF")
        rights = [row for row in right.rows if row[0] == key] or [(None, None)] * (join_type[0] in "LF")
        rows += [a + b for a, b in product(lefts, rights)]
    return rows


@some_examples
@given(key_lists, key_lists, join_types, st.booleans(), batch_sizes)
def test_sorted_inputs_are_joined_in_the_order_of_their_keys(lefts, rights, join_type, descending, size):
    field = Field("k", HopType.INTEGER, descending=descending)
    left, right = (
        side(name, sorted(keys, key=nulls_first, reverse=descending), field)
        for name, keys in (("L", lefts), ("R", rights))
    )
    assert joined(left, right, join_type, size=size) == true_join(left, right, join_type, descending)


@some_examples
@given(key_lists, key_lists, join_types, batch_sizes)
def test_unsorted_inputs_lose_no_match(lefts, rights, join_type, size):
    left, right = side("L", lefts), side("R", rights)
    assert Counter(joined(left, right, join_type, size=size)) == Counter(true_join(left, right, join_type))


def test_unsorted_inputs_keep_the_order_of_the_first():
    rows = joined(side("L", [3, 1, 2]), side("R", [0, 2, 3]), "FULL OUTER")
    assert rows == [(3, 0, 3, 2), (1, 1, None, None), (2, 2, 2, 1), (None, None, 0, 0)]


def test_with_no_keys_every_row_meets_every_other():
    count = isqrt(BATCH_ROWS) + 5
    rows = joined(side("L", range(count)), side("R", range(count)), "FULL OUTER", keys=(), size=count // 4)
    assert [(a, b) for a, _, b, _ in rows] == list(product(range(count), repeat=2))


def test_an_integer_key_meets_a_number_as_a_number():
    right = side("R", [1.4, 2.0], Field("k", HopType.NUMBER))
    assert joined(side("L", [1, 2]), right) == [(2, 1, 2.0, 1)]


def test_keys_are_compared_as_the_first_inputs_sort_compared_them():
    left = side("L", ["a", "B"], Field("k", case_insensitive=True))
    assert joined(left, side("R", ["A", "b"], Field("k"))) == [("a", 0, "A", 0), ("B", 1, "b", 1)]


def test_a_missing_key_field_is_named():
    options = {"transform1": "L", "transform2": "R", "keys_1": {"key": "k"}, "keys_2": {"key": "id"}}
    assert "'id' is not in" in failure_of("MergeJoin", side("L", [1]), side("R", [1]), **options)


@pytest.mark.parametrize(
    "sources",
    [
        {"transforms": {"transform": list("ABC")}},
        {"number_input": 3, "transform0": "A", "transform1": "B", "transform2": "C"},
    ],
)
def test_in_a_multiway_join_the_first_input_changes_fastest(sources):
    inputs = side("A", [1, 1, 2]), side("B", [1, 1]), side("C", [1, 3])

    def numbers(join_type):
        rows = rows_of("MultiwayMergeJoin", *inputs, size=1, join_type=join_type, keys={"key": ["k"] * 3}, **sources)
        return [row[1::2] for row in rows]

    assert numbers("INNER") == [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]
    assert numbers("FULL OUTER")[4:] == [(2, None, None), (None, None, 1)]
