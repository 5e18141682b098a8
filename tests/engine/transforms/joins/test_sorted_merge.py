from heapq import merge

from hypothesis import given
from hypothesis import strategies as st

from tests.engine.support import grid, pipeline, run, transform
from tests.engine.transforms.feeding import Rows, batch_sizes, feed, named, rows_of, some_examples

streams = st.lists(st.lists(st.integers(0, 9), max_size=8), min_size=2, max_size=4)


def inputs_of(lists):
    return [Rows("k:Integer n:Integer", [(key, n) for key in keys], f"In {n}") for n, keys in enumerate(lists)]


@some_examples
@given(streams, batch_sizes)
def test_the_merge_is_sorted_and_does_not_depend_on_batches(lists, size):
    inputs = inputs_of(map(sorted, lists))
    rows = rows_of("SortedMerge", *inputs, size=size, fields=named("k"))
    assert sorted(rows) == sorted(row for each in inputs for row in each.rows)
    assert [key for key, _ in rows] == sorted(key for key, _ in rows)
    assert rows == rows_of("SortedMerge", *inputs, fields=named("k"))


def test_of_equal_rows_those_of_the_stream_that_was_just_read_go_first():
    rows = rows_of("SortedMerge", *inputs_of([[1, 2, 3], [1, 3]]), fields=named("k"))
    assert rows == [(1, 1), (1, 0), (2, 0), (3, 0), (3, 1)]


def test_descending_inputs_are_merged_downwards():
    fields = {"field": {"name": "k", "ascending": False}}
    assert [key for key, _ in rows_of("SortedMerge", *inputs_of([[4, 1], [3, 2]]), fields=fields)] == [4, 3, 2, 1]


def test_it_merges_the_copies_of_a_sort():
    numbers = grid("In", ["k:Integer"], [(n * 7 % 20,) for n in range(20)])
    sort = transform("Sort", "SortRows", copies=3, fields=named("k"))
    outcome = run(pipeline(numbers, sort, transform("Merge", "SortedMerge", fields=named("k"))))
    assert outcome.rows("Merge") == [(n,) for n in range(20)]


@some_examples
@given(streams, batch_sizes)
def test_the_schema_merge_takes_the_least_first_row_even_of_unsorted_inputs(lists, size):
    inputs = inputs_of(lists)
    rows = rows_of("SortedSchemaMerge", *inputs, size=size, sort_keys={"sort_key": {"name": "k"}})
    assert rows == list(merge(*(each.rows for each in reversed(inputs)), key=lambda row: row[0]))


def test_the_schema_merge_unites_fields_by_name():
    inputs = Rows("a k:Integer", [("x", 10), ("y", 2)], "A"), Rows("k:Number b", [(9.5, "z")], "B")
    outcome = feed("SortedSchemaMerge", *inputs, sort_keys={"sort_key": {"name": "k", "ascending": False}})
    assert outcome.names("It") == ["k", "b", "a"]
    assert outcome.rows("It") == [("10", None, "x"), ("9.5", "z", None), ("2", None, "y")]


def test_the_schema_merge_keeps_the_fields_of_an_input_with_no_rows():
    inputs = Rows("k:Integer", [(1,)], "A"), Rows("b k:Integer", [], "B")
    outcome = feed("SortedSchemaMerge", *inputs, sort_keys={"sort_key": {"name": "k"}})
    assert (outcome.names("It"), outcome.rows("It")) == (["k", "b"], [(1, None)])
