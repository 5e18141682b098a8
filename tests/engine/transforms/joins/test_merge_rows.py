from itertools import zip_longest

from hypothesis import given
from hypothesis import strategies as st

from tests.engine.transforms.feeding import (
    Rows,
    batch_sizes,
    failure_of,
    nulls_first,
    rows_of,
    small_keys,
    some_examples,
)

BASICS = {"reference": "Old", "compare": "New", "keys": {"key": "k"}, "values": {"value": "v"}, "flag_field": "flag"}
tables = st.lists(st.tuples(small_keys, st.sampled_from([None, "a", "b"])), max_size=8)


def compared(old, new, fields="k:Integer v", **options):
    return rows_of("MergeRows", Rows(fields, old, "Old"), Rows(fields, new, "New"), **BASICS, **options)


@some_examples
@given(tables, tables, batch_sizes)
def test_rows_with_the_same_key_are_paired_in_turn(old, new, size):
    old, new = (sorted(rows, key=lambda row: nulls_first(row[0])) for rows in (old, new))
    expected = []
    for key in sorted({key for key, _ in old + new}, key=nulls_first):
        for before, after in zip_longest(*([row for row in rows if row[0] == key] for rows in (old, new))):
            flag = "new" if not before else "deleted" if not after else "identical" if before == after else "changed"
            expected.append((*(after or before), flag))
    assert compared(old, new, size=size) == expected


def test_a_key_in_unsorted_inputs_is_not_both_new_and_deleted():
    rows = compared([(2, "a"), (3, "a"), (1, "a")], [(1, "b"), (2, "a")])
    assert rows == [(1, "b", "changed"), (2, "a", "identical"), (3, "a", "deleted")]


def test_differences_are_listed_as_json_and_old_values_passed_on():
    passed = {"passthrough-field": {"sourceField": "v", "renameTo": "was", "referenceField": True}}
    rows = compared(
        [(1, None), (2, "x")], [(1, 'a/"b"'), (3, "y")], **{"diff-field": "diff", "passthrough-fields": passed}
    )
    assert [row[2:] for row in rows] == [
        (r'{"changes":[{"v":{"from":null,"to":"a\/\"b\""}}]}', "changed", None),
        ('{"changes":[]}', "deleted", "x"),
        ('{"changes":[]}', "new", None),
    ]


def test_different_layouts_are_refused_unless_they_may_be_aligned():
    inputs = Rows("k:Integer v", [(1, "a")], "Old"), Rows("v extra k", [("a", "e", "1")], "New")
    assert "must have the same fields" in failure_of("MergeRows", *inputs, **BASICS)
    assert rows_of("MergeRows", *inputs, align_input_layouts=True, **BASICS) == [(1, "a", "e", "identical")]
