from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.transforms.feeding import Rows, batch_sizes, feed, named, rows_of, some_examples

letters = st.lists(st.sampled_from([None, "a", "A", "b"]), max_size=15)


def numbered(values):
    return Rows("k n:Integer", [(value, number) for number, value in enumerate(values)])


@some_examples
@given(letters, batch_sizes, st.booleans())
def test_unique_keeps_the_first_of_equal_neighbours(values, size, counting):
    rows = numbered(values)
    runs = [list(run) for _, run in groupby(rows.rows, lambda row: (row[0] or "").lower())]
    fields = {"field": [{"name": "k", "case_insensitive": True}]}
    result = rows_of("Unique", rows, size=size, fields=fields, count_rows=counting, count_field="count")
    assert result == [(*run[0], len(run)) if counting else run[0] for run in runs]


@some_examples
@given(letters, batch_sizes)
def test_the_hash_set_keeps_the_first_of_equal_rows_anywhere(values, size):
    outcome = feed("UniqueRowsByHashSet", numbered(values), size=size, fields=named("k"))
    assert outcome.rows("It") == [(value, values.index(value)) for value in dict.fromkeys(values)]
    assert outcome.copy("It").counters.rejected == len(values) - len(set(values))


@pytest.mark.parametrize("kind", ["Unique", "UniqueRowsByHashSet"])
def test_with_no_fields_whole_rows_are_compared(kind):
    assert rows_of(kind, Rows("a b", [("x", "y"), ("x", "y"), ("x", "z")])) == [("x", "y"), ("x", "z")]


@pytest.mark.parametrize(("kind", "code"), [("Unique", "UNR001"), ("UniqueRowsByHashSet", "UNRH001")])
def test_duplicates_can_go_down_the_error_hop(kind, code):
    options = {"fields": named("k"), "reject_duplicate_row": True, "error_description": "twice"}
    outcome = feed(kind, numbered("aab"), error_hop=True, **options)
    assert outcome.rows("Errors") == [("a", 1, "twice", "k", code)]


def test_texts_with_the_same_java_hash_are_not_duplicates():
    assert len(rows_of("UniqueRowsByHashSet", numbered(["Aa", "BB"]), fields=named("k"), store_values=False)) == 2
