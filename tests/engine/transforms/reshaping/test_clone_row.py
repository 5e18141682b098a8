from engine.values.sizes import BATCH_ROWS
from tests.engine.transforms.feeding import Rows, failure_of, rows_of


def test_each_row_is_followed_by_its_clones():
    marks = {"addcloneflag": True, "cloneflagfield": "clone", "addclonenum": True, "clonenumfield": "number"}
    rows = rows_of("CloneRow", Rows("s", [("a",), ("b",)]), nrclones=1, **marks)
    assert rows == [("a", False, 0), ("a", True, 1), ("b", False, 0), ("b", True, 1)]


def test_a_field_may_hold_the_number_of_clones():
    rows = rows_of("CloneRow", Rows("n", [(str(BATCH_ROWS),), ("-1",)]), nrcloneinfield=True, nrclonefield="n")
    assert rows == [(str(BATCH_ROWS),)] * (BATCH_ROWS + 1) + [("-1",)]


def test_a_null_number_of_clones_is_an_error():
    assert "'n' is null" in failure_of("CloneRow", Rows("n:Integer", [(None,)]), nrcloneinfield=True, nrclonefield="n")


def test_a_number_of_clones_that_is_no_number_is_an_error():
    assert "not '${CLONES}'" in failure_of("CloneRow", Rows("s", [("a",)]), nrclones="${CLONES}")
