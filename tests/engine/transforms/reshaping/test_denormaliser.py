from itertools import groupby

from hypothesis import given
from hypothesis import strategies as st

from tests.engine.transforms.feeding import (
    Rows,
    batch_sizes,
    failure_of,
    feed,
    named,
    rows_of,
    small_keys,
    some_examples,
)


def target(key, function="-", kind="Integer", **tags):
    return {
        "field_name": "v",
        "key_value": key,
        "target_name": key,
        "target_type": kind,
        "target_aggregation_type": function,
        **tags,
    }


def pivoted(rows, *targets, fields="g:Integer k v:Integer", **options):
    return rows_of(
        "Denormaliser", Rows(fields, rows), key_field="k", group=named("g"), fields={"field": list(targets)}, **options
    )


@some_examples
@given(
    st.lists(st.tuples(st.integers(0, 1), st.sampled_from(["a", "a", "b", None]), small_keys), max_size=15), batch_sizes
)
def test_each_run_becomes_a_row_with_the_aggregates_of_a_key(rows, size):
    expected = []
    for group, run in groupby(rows, lambda row: row[0]):
        values = [value for _, key, value in run if key == "a"]
        present = [value for value in values if value is not None]
        totals = (sum(present), sum(present) // len(present), min(present), max(present)) if present else (None,) * 4
        expected.append((group, values[-1] if values else None, len(values), *totals))
    targets = [target("a", function) for function in ("-", "COUNT_ALL", "SUM", "AVERAGE", "MIN", "MAX")]
    assert pivoted(rows, *targets, size=size) == expected


def test_concatenation_spells_out_a_null_unless_it_comes_first():
    rows = [(1, "a", None), (1, "a", 1), (1, "b", 9), (1, "a", None), (1, "a", 2), (2, "b", 3)]
    assert pivoted(rows, target("a", "CONCAT_COMMA", "String"), size=2) == [(1, "1,null,2"), (2, None)]


def test_only_the_values_of_a_targets_key_are_converted_to_its_type():
    rows = [(1, "born", "02.01.1970"), (1, "age", "7")]
    targets = target("born", kind="Date", target_format="dd.MM.yyyy"), target("age")
    outcome = feed("Denormaliser", Rows("g:Integer k v", rows), key_field="k", fields={"field": list(targets)})
    assert outcome.text("It") == [("1", "1970/01/02 00:00:00.000", "7")]


def test_a_date_cannot_be_summed():
    options = {"key_field": "k", "fields": {"field": target("a", "SUM", "Date")}}
    assert "cannot hold the aggregate SUM" in failure_of("Denormaliser", Rows("k v", [("a", "1")]), **options)


def test_the_sum_of_texts_joins_them_and_is_null_without_any():
    targets = target("a", "SUM", "String"), target("b", "SUM", "String")
    assert pivoted([(1, "a", "x"), (1, "a", "y")], *targets, fields="g:Integer k v") == [(1, "xy", None)]
