from itertools import groupby

from hypothesis import given
from hypothesis import strategies as st

from tests.engine.transforms.feeding import Rows, batch_sizes, feed, named, some_examples


@some_examples
@given(st.lists(st.sampled_from([0, 0, 0, None]), max_size=20), st.integers(0, 3), st.integers(0, 3), batch_sizes)
def test_lead_and_lag_look_no_further_than_the_group(keys, lead, lag, size):
    rows = [(key, number) for number, key in enumerate(keys)]
    expected = []
    for key, run in groupby(rows, lambda row: row[0]):
        numbers = [number for _, number in run]
        expected += [(key, n, *(other if other in numbers else None for other in (n + lead, n - lag))) for n in numbers]
    fields = [
        {"aggregate": "next", "subject": "n", "type": "LEAD", "valuefield": lead},
        {"aggregate": "earlier", "subject": "n", "type": "LAG", "valuefield": lag},
    ]
    outcome = feed(
        "AnalyticQuery", Rows("k:Integer n:Integer", rows), size=size, group=named("k"), fields={"field": fields}
    )
    assert outcome.rows("It") == expected
    assert outcome.names("It") == ["k", "n", "next", "earlier"]
