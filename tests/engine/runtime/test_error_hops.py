import pytest

from tests.engine.support import dummy, grid, pipeline, run, transform


def converting(texts, *, hop_enabled=True, **handling):
    to_integer = transform("Convert", "SelectValues", fields={"meta": {"name": "a", "type": "Integer"}})
    steps = (
        grid("In", ["a"], [[text] for text in texts]),
        to_integer,
        *(dummy(n) for n in ("Good", "Bad")),
    )
    return pipeline(
        *steps,
        hops=[("In", "Convert"), ("Convert", "Bad", hop_enabled), ("Convert", "Good")],
        errors=[{"source_transform": "Convert", "target_transform": "Bad", **handling}],
    )


def test_bad_rows_alone_go_down_the_hop_and_count_as_rejected():
    outcome = run(converting(["1", "x", "3", "y"], nr_valuename="count", fields_valuename="field"))
    assert outcome.rows("Good") == [(1,), (3,)]
    assert outcome.rows("Bad") == [("x", 1, "a"), ("y", 1, "a")]
    counters = outcome.copy("Convert").counters
    assert (counters.read, counters.written, counters.rejected, outcome.result.errors) == (4, 2, 2, 0)
    assert "Convert.0 - Finished processing (I=0, O=0, R=4, W=2, U=0, E=2)" in outcome.log
    assert "Convert.0 - ERROR: Field 'a': couldn't convert String [x]" in outcome.log


def test_a_hop_with_no_named_columns_gets_hops_three_even_without_rows():
    assert run(converting(["1"])).names("Bad") == ["a", "error_row", "error_description", "error_code"]


def test_with_the_hop_disabled_a_bad_row_fails_the_pipeline():
    outcome = run(converting(["1", "x"], hop_enabled=False), succeeds=False)
    assert outcome.result.reason.startswith("Transform 'Convert': Row 2: Field 'a': couldn't convert String [x]")


@pytest.mark.parametrize(
    ("texts", "limits", "failure"),
    [
        ("x1x", {"max_errors": 2}, ""),
        ("x1xxx", {"max_errors": 2}, "3 rows were rejected, and the error hop allows 2"),
        ("111x", {"max_pct_errors": 25}, ""),
        ("11x1", {"max_pct_errors": 25}, "34% of rows were rejected (1 of 3)"),
        ("11x1", {"max_pct_errors": 25, "min_pct_rows": 4}, ""),
        ("1", {"max_errors": "many"}, "should be a whole number, not 'many'"),
    ],
)
def test_limits_are_checked_at_each_rejected_row(texts, limits, failure):
    assert failure in run(converting(texts, **limits), succeeds=not failure).result.reason


def test_without_an_error_hop_the_failure_names_the_row():
    to_integer = transform("Convert", "SelectValues", fields={"meta": {"name": "a", "type": "Integer"}})
    outcome = run(pipeline(grid("In", ["a"], [["1"]] * 4 + [["x"]]), to_integer), succeeds=False)
    assert outcome.result.reason.startswith("Transform 'Convert': Row 5: Field 'a': couldn't convert String [x]")
