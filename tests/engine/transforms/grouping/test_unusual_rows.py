"""Every type of value as a key, and rows with no fields at all, as Generate rows makes them."""

from decimal import Decimal

import pytest

from engine.values.field import Field
from engine.values.types import HopType
from tests.engine.transforms.feeding import Rows, feed, named, rows_of


@pytest.mark.parametrize(
    ("kind", "low", "high"),
    [
        (HopType.TIMESTAMP, -1, 253_402_300_799 * 10**9),
        (HopType.BOOLEAN, False, True),
        (HopType.BINARY, b"\x01", b"\xff"),
        (HopType.BIG_NUMBER, Decimal("9.5"), Decimal("1E+40")),
        (HopType.NUMBER, -0.5, float("inf")),
        (HopType.INTERNET_ADDRESS, "9.0.0.1", "10.0.0.1"),
    ],
)
def test_any_type_can_be_a_key_and_be_aggregated(kind, low, high):
    rows = Rows([Field("k", kind)], [(high,), (None,), (low,)] * 10)
    other = Rows(rows.fields, [(low,)], "Other")
    functions = [{"aggregate": name, "subject": "k", "type": name} for name in ("MIN", "MAX", "COUNT_DISTINCT", "LAST")]
    assert rows_of("GroupBy", rows, fields={"field": functions}) == [(low, high, 2, low)]
    assert set(rows_of("MemoryGroupBy", rows, group=named("k"))) == {(None,), (low,), (high,)}
    assert rows_of("SortRows", rows, fields=named("k"), unique_rows=True) == [(None,), (low,), (high,)]
    assert rows_of("UniqueRowsByHashSet", rows, size=2) == rows.rows[:3]
    keys = {"transform1": "In", "transform2": "Other", "keys_1": {"key": "k"}, "keys_2": {"key": "k"}}
    assert rows_of("MergeJoin", rows, other, **keys) == [(low, low)] * 10


@pytest.mark.parametrize(
    ("kind", "options", "expected"),
    [
        ("GroupBy", {"fields": {"field": {"aggregate": "n", "type": "COUNT_ANY"}}}, [(3,)]),
        ("GroupBy", {"all_rows": True, "add_linenr": True, "linenr_fieldname": "n"}, [(1,), (2,), (3,)]),
        ("MemoryGroupBy", {"fields": {"field": {"aggregate": "n", "type": "COUNT_ANY"}}}, [(3,)]),
        ("SortRows", {}, [()] * 3),
        ("Unique", {"count_rows": True, "count_field": "n"}, [(3,)]),
        ("UniqueRowsByHashSet", {}, [()]),
        ("CloneRow", {"nrclones": 1}, [()] * 6),
        ("SampleRows", {"linesrange": "2", "linenumfield": "n"}, [(2,)]),
        ("ReservoirSampling", {"reservoir_sampling": {"sample_size": 2}}, [()] * 2),
        ("FilterRows", {"compare": {"condition": {"function": "TRUE"}}}, [()] * 3),
    ],
)
def test_rows_without_fields_still_count(kind, options, expected):
    assert rows_of(kind, Rows("", [()] * 3), size=2, **options) == expected


@pytest.mark.parametrize("kind", ["JoinRows", "MergeJoin"])
def test_rows_without_fields_can_be_joined(kind):
    assert rows_of(kind, Rows("", [()] * 2), Rows("s", [("a",), ("b",)], "Other"), size=1) == [("a",), ("b",)] * 2


def test_an_outer_join_keeps_its_rows_when_the_other_input_cannot_tell_its_fields():
    keys = {"keys_1": {"key": "k"}, "keys_2": {"key": "k"}}
    outcome = feed("MergeJoin", Rows("k", [("b",), ("a",)]), Rows("", [], "Other"), join_type="LEFT OUTER", **keys)
    assert outcome.rows("It") == [("b",), ("a",)]
