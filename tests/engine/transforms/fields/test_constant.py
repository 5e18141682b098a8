from decimal import Decimal

import pytest

from tests.engine.transforms.grids import failure, listing, through


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"type": "String", "nullif": "${AS_TYPED}"}, "${AS_TYPED}"),
        ({"type": "String"}, None),
        ({"type": "String", "set_empty_string": True}, ""),
        ({"type": "Integer", "nullif": "+5", "format": "$0"}, 5),
        ({"type": "Number", "nullif": "1.234,5", "decimal": ",", "group": "."}, 1234.5),
        ({"type": "BigNumber", "nullif": "0.10", "decimal": ","}, Decimal("0.10")),
        ({"type": "Boolean", "nullif": "true"}, True),
        ({"type": "Boolean", "nullif": "yes"}, True),
        ({"type": "Date", "nullif": "1970-01-32", "format": "yyyy-MM-dd"}, 31 * 86_400_000),
        ({"type": "Timestamp", "nullif": "1970-01-01 00:00:01.5"}, 1_500_000_000),
        ({"type": "Binary", "nullif": "é"}, "é".encode()),
    ],
)
def test_each_type_is_read_as_hop_reads_it(tags, expected):
    outcome = through(
        ["a"], [["1"], ["2"]], "Constant", listing({"name": "k", **tags}), properties={"user.timezone": "UTC"}
    )
    assert repr(outcome.rows("It")) == repr([("1", expected), ("2", expected)])


def test_a_number_takes_the_symbols_of_the_one_before():
    first = {"name": "x", "type": "Number", "nullif": "1,5", "decimal": ",", "group": "."}
    outcome = through(["a"], [["1"]], "Constant", listing(first, {"name": "y", "type": "Number", "nullif": "2,5"}))
    assert outcome.rows("It") == [("1", 1.5, 2.5)]


@pytest.mark.parametrize(("tags", "cause"), [({}, "has no type"), ({"type": "Number"}, "misplaced")])
def test_a_constant_that_cannot_be_read_fails_the_start(tags, cause):
    assert cause in failure(["a"], [], "Constant", listing({"name": "k", "nullif": "1,5", **tags}))
