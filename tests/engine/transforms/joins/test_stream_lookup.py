from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.values.field import Field
from engine.values.types import HopType
from tests.engine.transforms.feeding import Rows, batch_sizes, failure_of, rows_of, small_keys, some_examples


def looked_up(rows, table, keys=("k",), value=None, **options):
    lookup = {
        "key": [{"name": key, "field": key} for key in keys],
        "value": [value or {"name": "v", "type": "Integer"}],
    }
    table.name = "Table"
    return [row[-1] for row in rows_of("StreamLookup", rows, table, lookup=lookup, **{"from": "Table"}, **options)]


keys = st.lists(st.tuples(small_keys | st.sampled_from([-(2**63), 2**63 - 1]), st.sampled_from([None, "a", "A"])))


@some_examples
@given(keys, keys, st.sampled_from([1, 2]), batch_sizes)
def test_the_last_row_with_the_key_is_found_and_null_finds_null(wanted, known, width, size):
    table = Rows("k:Integer s v:Integer", [(*key, number) for number, key in enumerate(known)])
    found = {key[:width]: number for number, key in enumerate(known)}
    value = {"name": "v", "default": "-1", "type": "Integer"}
    result = looked_up(Rows("k:Integer s", wanted), table, "ks"[:width], value, size=size)
    assert result == [found.get(key[:width], -1) for key in wanted]


def test_dense_integer_keys_find_only_themselves():
    table = Rows("k:Integer v:Integer", [(5, 1), (7, None), (8, 3)])
    rows = Rows("k:Integer", [(key,) for key in (4, 5, 6, 7, 8, 9, None, -(2**63))])
    value = {"name": "v", "default": "0", "type": "Integer"}
    assert looked_up(rows, table, value=value) == [0, 1, 0, None, 3, 0, 0, 0]


def test_a_key_is_converted_to_the_tables_type_without_its_mask():
    rows = Rows([Field("k", HopType.INTEGER, mask="000")], [(7,)])
    assert looked_up(rows, Rows("k v:Integer", [("007", 1), ("7", 2)])) == [2]


def test_a_big_number_is_found_whatever_its_scale():
    table = Rows("k:BigNumber v:Integer", [(Decimal("1.50"), 1)])
    assert looked_up(Rows("k:BigNumber", [(Decimal("1.5"),)]), table) == [1]


def test_only_the_sorted_list_ignores_case_after_a_sort_that_did():
    rows, table = Rows("k", [("A",)]), Rows([Field("k", case_insensitive=True), Field("v")], [("a", "found")])
    assert looked_up(rows, table) == [None]
    assert looked_up(rows, table, preserve_memory=True, sorted_list=True) == ["found"]


@pytest.mark.parametrize(
    ("kind", "default", "expected"),
    [
        ("Number", " 1e3", 1000.0),
        ("Integer", "1.0", 1),
        ("Integer", "", None),
        ("Date", "9999-12-31", 253_402_214_400_000),
        ("Date", "1970/01/02 00:00:01.500", 86_401_500),
        ("Date", "1/2/70, 12:00 AM", 86_400_000),
        ("Timestamp", "1970-01-01T00:01", 60 * 10**9),
        ("Boolean", "", False),
        ("BigNumber", "0.10", Decimal("0.1")),
    ],
)
def test_defaults_are_read_without_a_mask(kind, default, expected, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    value = {"name": "v", "default": default, "type": kind}
    assert looked_up(Rows("k", [("a",)]), Rows("k v", []), value=value) == [expected]


@pytest.mark.parametrize(
    ("kind", "default"),
    [("Date", "31.12.9999"), ("Date", "2023-02-30"), ("Integer", "1.5"), ("Number", "1,5"), ("BigNumber", "n/a")],
)
def test_a_default_that_does_not_fit_its_type_is_an_error(kind, default):
    lookup = {"key": {"name": "k", "field": "k"}, "value": {"name": "v", "default": default, "type": kind}}
    streams = Rows("k", [("a",)]), Rows("k v", [], "Table")
    reason = failure_of("StreamLookup", *streams, lookup=lookup, **{"from": "Table"})
    assert f"The default '{default}' of 'v' is no {kind}" in reason
