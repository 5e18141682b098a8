import pytest

from tests.engine.support import grid, pipeline, prepare, run, transform, wait_until

KEY = {"key": "n"}
MERGES = {
    "MergeJoin": {"join_type": "FULL OUTER", "transform1": "L", "transform2": "R", "keys_1": KEY, "keys_2": KEY},
    "MultiwayMergeJoin": {
        "join_type": "FULL OUTER",
        "transforms": {"transform": ["L", "R"]},
        "keys": {"key": ["n"] * 2},
    },
    "MergeRows": {"reference": "L", "compare": "R", "keys": KEY, "flag_field": "flag"},
}


def endless(name, **counting):
    return [
        transform(f"{name} rows", "RowGenerator", never_ending=True, interval_in_ms=1),
        transform(name, "Sequence", valuename="n", use_counter=True, counter_name=name, **counting),
    ]


def merging(kind, left, right):
    hops = [(side[0]["name"], side[1]["name"]) for side in (left, right) if len(side) > 1]
    return pipeline(*left, *right, transform("It", kind, **MERGES[kind]), hops=[*hops, ("L", "It"), ("R", "It")])


def first_rows(definition, count):
    outcome = prepare(definition)
    outcome.execution.start()
    wait_until(lambda: sum(map(len, outcome.written["It"])) >= count)
    outcome.execution.stop()
    assert not outcome.execution.wait(10).errors
    return outcome.batch("It").slice(0, count)


@pytest.mark.parametrize("kind", ["MergeJoin", "MultiwayMergeJoin"])
def test_joined_rows_leave_as_they_match(kind):
    rows = first_rows(merging(kind, endless("L"), endless("R", increment_by=2)), 4)
    assert rows.select(["n", "n_1"]).rows() == [(1, 1), (2, None), (3, 3), (4, None)]


def test_differences_leave_as_they_are_found():
    rows = first_rows(merging("MergeRows", endless("L", increment_by=2), endless("R", increment_by=3)), 4)
    assert rows.select(["n", "flag"]).rows() == [(1, "identical"), (3, "deleted"), (4, "new"), (5, "deleted")]


def test_the_side_that_ends_need_not_be_sorted():
    rows = first_rows(merging("MergeJoin", endless("L"), [grid("R", ["n:Integer"], [[3], [1]])]), 4)
    assert rows.select(["n", "n_1"]).rows() == [(1, 1), (2, None), (3, 3), (4, None)]


@pytest.mark.parametrize("kind", MERGES)
def test_an_endless_stream_that_is_not_sorted_is_an_error(kind):
    reason = run(merging(kind, endless("L", max_value=5), endless("R")), succeeds=False).result.reason
    assert "Row 6 of 'L' has the key [1], which comes before" in reason
