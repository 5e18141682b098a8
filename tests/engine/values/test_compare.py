from decimal import Decimal

import pytest

from engine.values.compare import compare_values, is_null, java_hash_value, sort_key
from engine.values.field import Field, Trim
from engine.values.sizes import FEW_ROWS
from engine.values.types import HopType, column_of

T = HopType


@pytest.mark.parametrize(
    ("kind", "ascending"),
    [
        (T.STRING, [None, "Z", "a", "😀", "\ufb01"]),
        (T.NUMBER, [None, float("-inf"), -0.0, 0.0, float("inf"), float("nan")]),
        (T.BIG_NUMBER, [None, *map(Decimal, ["-10", "-9.99", "-9.9", "0.00", "0.001", "9", "10"])]),
        (T.BOOLEAN, [None, False, True]),
        (T.BINARY, [None, b"\x01", b"\x01\x00", b"\xff"]),
    ],
)
def test_values_sort_as_in_java(kind, ascending):
    keys = sort_key(column_of(ascending * FEW_ROWS, kind), Field("f", kind)).head(len(ascending))
    assert keys.reverse().arg_sort().to_list() == list(reversed(range(len(ascending))))


@pytest.mark.parametrize(
    ("left", "left_field", "right", "right_field", "order"),
    [
        ("", Field("a"), None, Field("b"), 0),
        (" Ab", Field("a", trim=Trim.LEFT, case_insensitive=True), "aB", Field("b"), 0),
        (Decimal("2.0"), Field("a", T.BIG_NUMBER), Decimal("2.00"), Field("b", T.BIG_NUMBER), 0),
        (2, Field("a", T.INTEGER), 2.4, Field("b", T.NUMBER), -1),
        (10, Field("a", T.INTEGER), "9", Field("b"), 1),
        ("10", Field("a"), 9, Field("b", T.INTEGER), -1),
    ],
)
def test_the_left_field_decides_how_values_compare(left, left_field, right, right_field, order):
    assert compare_values(left, left_field, right, right_field) == order


def test_empty_text_is_null_unless_a_property_says_otherwise(configure):
    column = column_of(["", None, " "], T.STRING)
    assert is_null(column, Field("f")).to_list() == [True, True, False]
    configure(HOP_EMPTY_STRING_DIFFERS_FROM_NULL="Y")
    assert is_null(column, Field("f")).to_list() == [False, True, False]


@pytest.mark.parametrize(
    ("value", "kind", "code"), [("hello", T.STRING, 99162322), (-1, T.INTEGER, 0), (1.0, T.NUMBER, 1072693248)]
)
def test_hash_codes_are_javas(value, kind, code):
    assert java_hash_value(value, Field("f", kind)) == code
