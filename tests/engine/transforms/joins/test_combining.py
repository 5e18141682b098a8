from itertools import product

import pytest

from engine.values.sizes import BATCH_ROWS
from tests.engine.transforms.feeding import Rows, failure_of, feed, rows_of

A, B = Rows("n:Integer", [(1,), (2,), (3,)], "A"), Rows("n:Integer", [(2,), (4,)], "B")


def test_append_gives_the_head_and_then_the_tail():
    assert rows_of("Append", A, B, size=1, head_name="B", tail_name="A") == B.rows + A.rows


def test_append_refuses_a_tail_with_other_fields():
    reason = failure_of("Append", A, Rows("m:Integer", [(1,)], "B"), head_name="A", tail_name="B")
    assert "one has (n Integer) and the other (m Integer)" in reason


def test_stream_schema_unites_fields_by_name_and_makes_text_of_mixed_types():
    inputs = Rows("id:Integer a", [(1, "x")], "A"), Rows("c", [], "C"), Rows("b id", [("y", "two")], "B")
    outcome = feed("StreamSchema", *inputs, transforms={"transform": [{"name": name} for name in "ABC"]})
    assert outcome.names("It") == ["id", "a", "b", "c"]
    assert outcome.rows("It") == [("1", "x", None, None), ("two", None, "y", None)]


def test_stream_schema_prints_mixed_types_as_java_does_and_adds_a_field_for_another_spelling():
    inputs = Rows("on:Boolean", [(True,)], "A"), Rows("ON", [("no",)], "B")
    outcome = feed("StreamSchema", *inputs, transforms={"transform": [{"name": name} for name in "AB"]})
    assert (outcome.names("It"), outcome.rows("It")) == (["on", "ON_1"], [("true", None), ("no", None)])


@pytest.mark.parametrize("size", [1, 100])
def test_join_rows_gives_every_combination_with_the_main_stream_first(size):
    outcome = feed("JoinRows", A, B, Rows("s", [("x",), ("y",)], "C"), size=size, main="C")
    assert outcome.names("It") == ["s", "n", "n_1"]
    assert outcome.rows("It") == list(product("xy", [2, 4], [1, 2, 3]))


def test_join_rows_keeps_the_combinations_that_meet_its_condition():
    condition = {"condition": {"leftvalue": "n", "function": ">=", "rightvalue": "n_1"}}
    many = Rows("n:Integer", [(n,) for n in range(BATCH_ROWS + 5, 0, -1)], "B")
    assert rows_of("JoinRows", A, many, size=BATCH_ROWS // 2, compare=condition) == [
        (1, 1),
        (2, 2),
        (2, 1),
        (3, 3),
        (3, 2),
        (3, 1),
    ]


def test_join_rows_gives_no_rows_if_one_stream_has_none():
    outcome = feed("JoinRows", A, Rows("s", [], "B"))
    assert (outcome.names("It"), outcome.rows("It")) == (["n", "s"], [])


def test_join_rows_names_a_field_of_its_condition_that_is_missing():
    condition = {"condition": {"leftvalue": "gone", "function": "IS NULL"}}
    assert "'gone' is not in" in failure_of("JoinRows", A, B, compare=condition)
