import math
import random
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.kernels.ordering import Ordering
from engine.kernels.sorter import Sorter
from engine.kernels.spill import Spill
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType
from tests.engine.transforms.feeding import (
    Rows,
    batch_sizes,
    feed,
    named,
    nulls_first,
    rows_of,
    small_keys,
    some_examples,
)


def by(*keys):
    return {"field": list(keys)}


def sorted_texts(texts, **key):
    rows = rows_of("SortRows", Rows("x", [(text,) for text in texts]), fields=by({"name": "x", **key}))
    return [text for (text,) in rows]


@some_examples
@given(st.lists(st.tuples(small_keys, st.sampled_from([None, "a", "A", "b"]))), st.booleans(), batch_sizes)
def test_the_sort_is_stable_and_nulls_are_least(rows, ascending, size):
    rows = [(*row, number) for number, row in enumerate(rows)]
    expected = sorted(rows, key=lambda row: (row[1] or "").lower())
    expected.sort(key=lambda row: nulls_first(row[0]), reverse=not ascending)
    fields = by({"name": "k", "ascending": ascending}, {"name": "s", "case_sensitive": False})
    assert rows_of("SortRows", Rows("k:Integer s n:Integer", rows), size=size, fields=fields) == expected


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (HopType.INTEGER, [-(2**63), -1, 0, 2**63 - 1]),
        (HopType.NUMBER, [-math.inf, -1.5, 0.0, 1e300]),
        (HopType.STRING, ["A", "a", "é", "\U0001f600", "\uffff"]),
        (HopType.STRING, [f"{n:05}" for n in range(9000)]),
        (HopType.BIG_NUMBER, [Decimal("-10"), Decimal("9.5"), Decimal("1E+40")]),
        (HopType.TIMESTAMP, [-1, 0, 253_402_300_799 * 10**9]),
        (HopType.BOOLEAN, [False, True]),
    ],
)
@pytest.mark.parametrize("descending", [False, True])
def test_ties_keep_their_order_when_the_sort_spills_to_disk(kind, values, descending):
    values = [None, *values]
    ranks = random.Random(1).choices(range(len(values)), k=9000)
    layout = Layout([Field("k", kind, descending=descending), Field("n", HopType.INTEGER)])
    batch = Batch.from_rows(layout, [(values[rank], number) for number, rank in enumerate(ranks)])
    spills = []
    sorter = Sorter(Ordering.of(layout, ["k"]), 20_000, lambda: spills.append(Spill()) or spills[-1])
    for start in range(0, len(batch), 700):
        sorter.add(batch.slice(start, 700))
    result = Batch.concat(list(sorter.sorted()))
    sorter.close()
    assert len(spills) == 1
    assert result.layout == layout
    assert result.values("n") == sorted(range(len(ranks)), key=ranks.__getitem__, reverse=descending)


def test_unique_rows_keeps_the_first_of_each_key():
    rows = Rows("k n:Integer", [("b", 1), ("A", 2), ("a", 3), ("B", 4)])
    fields = by({"name": "k", "case_sensitive": False})
    assert rows_of("SortRows", rows, fields=fields, unique_rows=True) == [("A", 2), ("b", 1)]


def test_a_small_sort_size_and_a_missing_folder_change_nothing(tmp_path):
    rows = [(n % 50, "x" * 20_000) for n in range(300)]
    options = {"sort_size": 10, "directory": tmp_path / "gone", "fields": named("k")}
    assert rows_of("SortRows", Rows("k:Integer text", rows), size=50, **options) == sorted(rows)


@pytest.mark.parametrize("strength", [2, 3])
def test_the_collator_orders_as_javas_does(strength):
    expected = "_x|10|9|a|A|a | a|-a|a/b|ab|AB|a b|a-b|ae|AE|æ|apple|Apple|äpple|resume|resumé|résumé|ss|ß|zed|ø"
    texts = expected.split("|")
    assert sorted_texts(texts[::-1], collator_enabled=True, collator_strength=strength) == texts


def test_a_weaker_collator_ignores_case_and_then_accents():
    texts = ["é", "E", "e", "D"]
    assert sorted_texts(texts, collator_enabled=True, collator_strength=1) == ["D", "E", "e", "é"]
    assert sorted_texts(texts, collator_enabled=True, collator_strength=0) == ["D", "é", "E", "e"]


def test_with_no_rows_the_layout_still_passes():
    assert feed("SortRows", Rows("a b", []), fields=named("b")).names("It") == ["a", "b"]
