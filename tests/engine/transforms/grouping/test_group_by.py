import math
import random
import statistics
from decimal import Decimal
from functools import reduce
from itertools import groupby
from operator import add
from unittest.mock import patch

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.kernels.hash_order import value_hashes
from engine.values.compare import java_hash_value
from engine.values.field import Field
from engine.values.sizes import BATCH_ROWS
from engine.values.types import HopType
from tests.engine.transforms.feeding import (
    Rows,
    batch_sizes,
    failure_of,
    feed,
    named,
    nulls_first,
    rows_of,
    small_keys,
    some_examples,
)

BOTH = pytest.mark.parametrize("kind", ["GroupBy", "MemoryGroupBy"])


def aggregates(*functions, subject="x", argument=""):
    return {"field": [{"aggregate": f, "subject": subject, "type": f, "valuefield": argument} for f in functions]}


def one_group(kind, function, values, value_type="Integer", argument="", **options):
    rows = Rows(f"x:{value_type}", [(value,) for value in values])
    ((result,),) = rows_of(kind, rows, size=2, fields=aggregates(function, argument=argument), **options)
    return result


def expected_of(values):
    present = [value for value in values if value is not None]
    total = reduce(add, present) if present else None
    return {
        "SUM": total,
        "AVERAGE": total / len(present) if present else None,
        "MIN": min(present, default=None),
        "MAX": max(present, default=None),
        "COUNT_ALL": len(present),
        "COUNT_ANY": len(values),
        "FIRST": next(iter(present), None),
        "LAST": next(reversed(present), None),
        "FIRST_INCL_NULL": values[0],
        "LAST_INCL_NULL": values[-1],
    }


pairs = st.lists(st.tuples(small_keys, st.none() | st.floats(0.001, 1e17)), max_size=20)


@some_examples
@given(pairs, batch_sizes)
def test_group_by_aggregates_each_run_of_neighbours(rows, size):
    runs = [(key, [x for _, x in run]) for key, run in groupby(rows, lambda row: row[0])]
    options = {"group": named("k"), "fields": aggregates(*expected_of([None]))}
    result = rows_of("GroupBy", Rows("k:Integer x:Number", rows), size=size, **options)
    assert result == [(key, *expected_of(values).values()) for key, values in runs]


@some_examples
@given(pairs, batch_sizes)
def test_memory_group_by_aggregates_each_key(rows, size):
    keys = {key for key, _ in rows}
    options = {"group": named("k"), "fields": aggregates(*expected_of([None]))}
    result = rows_of("MemoryGroupBy", Rows("k:Integer x:Number", rows), size=size, **options)
    assert len(result) == len(keys)
    assert set(result) == {(key, *expected_of([x for k, x in rows if k == key]).values()) for key in keys}


@some_examples
@given(st.lists(st.tuples(st.integers(0, 1), st.none() | st.integers(-9, 9)), max_size=15), batch_sizes)
def test_with_all_rows_each_gets_its_groups_results_and_its_running_ones(rows, size):
    expected = []
    for key, run_of_rows in groupby(rows, lambda row: row[0]):
        values, seen = [x for _, x in run_of_rows], []
        for number, x in enumerate(values, 1):
            seen += [x] * (x is not None)
            running = (sum(seen), sum(seen) / len(seen)) if seen else (None, None)
            moving = sum(seen[-2:]) / 2 if x is not None and len(seen) > 1 else None
            expected.append((key, x, running[0], len(values), running[1], moving, number))
    fields = aggregates("CUM_SUM", "COUNT_ANY", "CUM_AVG", "MOVING_AVG", argument="2")
    options = {"group": named("k"), "fields": fields, "all_rows": True, "add_linenr": True, "linenr_fieldname": "n"}
    assert rows_of("GroupBy", Rows("k:Integer x:Integer", rows), size=size, **options) == expected


@BOTH
def test_many_numbers_are_added_from_first_to_last(kind, monkeypatch):
    monkeypatch.setattr("engine.kernels.group_table._LEAST_BYTES", 16 * BATCH_ROWS)
    draw = random.Random(3).random
    values = [1e17, *(draw() * 10 ** (n % 9) for n in range(2 * BATCH_ROWS + 100))]
    fields = aggregates("SUM", "STD_DEV", "MEDIAN", "COUNT_DISTINCT")
    (result,) = rows_of(kind, Rows("x:Number", [(value,) for value in values]), size=BATCH_ROWS // 2, fields=fields)
    assert result[0] == reduce(add, values) != math.fsum(values)
    assert result[1:] == pytest.approx((pl.Series(values).std(ddof=0), statistics.median(values), len(values)))


@BOTH
@pytest.mark.parametrize(
    ("function", "argument", "expected"),
    [
        ("AVERAGE", "", -1),
        ("MEDIAN", "", 2.0),
        ("PERCENTILE", "25", -13.0),
        ("PERCENTILE_NEAREST_RANK", "25", -4.0),
        ("STD_DEV_SAMPLE", "", pytest.approx(statistics.stdev([10, -4, 2, -22, 10 - 4 + 2]))),
        ("COUNT_DISTINCT", "", 5),
        ("CONCAT_COMMA", "", "10, -4, 2, -22, 8"),
        ("CONCAT_STRING", "/", "10/-4/2/-22/8"),
        ("CONCAT_STRING_CRLF", "", "10\n-4\n2\n-22\n8"),
        ("CONCAT_DISTINCT", "|", "-22|-4|2|8|10"),
    ],
)
def test_functions_skip_nulls(kind, function, argument, expected):
    assert one_group(kind, function, [10, None, -4, 2, -22, 8], argument=argument) == expected


def test_the_two_transforms_treat_empty_text_as_hops_do():
    texts = ["", "b", "", "a", ""]
    assert [one_group("GroupBy", function, texts, "String") for function in ("MIN", "FIRST")] == ["", ""]
    assert [one_group("MemoryGroupBy", function, texts, "String") for function in ("MIN", "FIRST")] == ["a", "b"]
    assert one_group("GroupBy", "CONCAT_STRING", texts, "String", "-") == "b--a-"


@BOTH
def test_big_numbers_stay_exact(kind):
    values = [Decimal("1E+40"), Decimal("0.10"), None, Decimal("-1E+40"), Decimal("0.1")]
    assert one_group(kind, "SUM", values, "BigNumber") == Decimal("0.2")
    assert one_group(kind, "AVERAGE", values, "BigNumber") == Decimal("0.05")
    assert one_group(kind, "COUNT_DISTINCT", values, "BigNumber") == 3


def test_running_big_numbers_stay_exact():
    rows = Rows("x:BigNumber", [(None,), (Decimal("0.1"),), (None,), (Decimal("0.2"),)])
    result = rows_of("GroupBy", rows, size=1, all_rows=True, fields=aggregates("CUM_SUM", "CUM_AVG"))
    tenth = Decimal("0.1")
    assert [row[1:] for row in result] == [(None, None), (tenth, tenth), (tenth, tenth), (3 * tenth, Decimal("0.15"))]


@BOTH
def test_a_sum_that_no_integer_holds_is_an_error(kind):
    rows = Rows("x:Integer", [(2**62,), (2**62,)])
    assert "sum of 'x' is outside the range" in failure_of(kind, rows, fields=aggregates("SUM"))


@BOTH
def test_variables_change_what_nulls_give(kind):
    assert one_group(kind, "SUM", [None], variables={"HOP_AGGREGATION_ALL_NULLS_ARE_ZERO": "Y"}) == 0
    assert one_group(kind, "MIN", [1, None, 0], variables={"HOP_AGGREGATION_MIN_NULL_IS_VALUED": "Y"}) is None


@BOTH
def test_no_rows_give_a_row_only_if_asked(kind):
    options = {"group": named("k"), "fields": aggregates("COUNT_ALL", "SUM")}
    outcome = feed(kind, Rows("k x:Integer", []), **options)
    assert (outcome.names("It"), outcome.rows("It")) == (["k", "COUNT_ALL", "SUM"], [])
    assert rows_of(kind, Rows("k x:Integer", []), give_back_row=True, **options) == [(None, 0, None)]
    assert rows_of(kind, Rows("", []), give_back_row=True, **options) == [(None, 0, None)]


@BOTH
def test_the_minimum_stays_the_least_after_a_descending_sort(kind):
    rows = Rows([Field("x", HopType.INTEGER, descending=True)], [(3,), (1,)])
    assert rows_of(kind, rows, fields=aggregates("MIN", "MAX")) == [(1, 3)]


@pytest.mark.parametrize(
    ("key_type", "keys"),
    [
        ("String", [None, "9", "aeon", "ø", "straße", "10", "apple", "AB", "日本", "Zed"]),
        ("Integer", [None, -2, 3, -7, -9, 13]),
        ("Number", [None, 33.548, 73.617, 91.37, 64.55, -4.215]),
    ],
)
def test_groups_in_memory_leave_in_hops_order(key_type, keys):
    arriving = sorted(keys, key=nulls_first)
    rows = rows_of("MemoryGroupBy", Rows(f"k:{key_type}", [(key,) for key in arriving]), group=named("k"))
    assert [key for (key,) in rows] == keys


@BOTH
def test_a_percentile_out_of_range_is_named(kind):
    reason = failure_of(kind, Rows("x:Integer", [(1,)]), fields=aggregates("PERCENTILE", argument="101"))
    assert "at most 100, not '101'" in reason


@some_examples
@given(st.lists(st.none() | st.text("az~\0é\U0001f600") | st.text("xyz", min_size=40)))
def test_texts_are_hashed_as_java_hashes_them(texts):
    expected = [java_hash_value(text, Field("")) % 2**32 if text else 0 for text in texts]
    assert value_hashes(pl.Series(texts, dtype=pl.String), HopType.STRING).to_list() == expected


@some_examples
@given(st.lists(st.tuples(*[st.sampled_from([None, "a", "A", "é" * 20])] * 2, st.floats(0.001, 1e17))), batch_sizes)
def test_groups_of_several_texts_are_carried_from_fold_to_fold(rows, size):
    with patch("engine.kernels.group_table._LEAST_BYTES", 0):
        options = {"group": named("a", "b"), "fields": aggregates("SUM")}
        result = rows_of("MemoryGroupBy", Rows("a b x:Number", rows), size=size, **options)
    keys = {row[:2] for row in rows}
    assert len(result) == len(keys)
    assert set(result) == {(*key, reduce(add, (row[2] for row in rows if row[:2] == key))) for key in keys}
