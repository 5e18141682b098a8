import pytest

from tests.engine.transforms.grids import listing, through


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        (1, 3, ["bc", "", "z"]),
        (2, 99, ["cdef", None, "z"]),
        (3, 1, [None, None, None]),
        (0, 0, ["abcdef", "a", "😀z"]),
        (0, -2, ["ef", "a", "z"]),
        (-1, -3, ["de", "", "😀"]),
        (-3, -1, [None, None, None]),
        (2, -1, ["abcdef", "a", "😀z"]),
    ],
)
@pytest.mark.parametrize("count", [2, 3])
def test_cuts_count_code_units_from_either_end(start, end, expected, count):
    cut = {"in_stream_name": "text", "out_stream_name": "part", "cut_from": start, "cut_to": end}
    rows = [[None], ["abcdef"], ["a"], ["😀z"]][: count + 1]
    outcome = through(["text"], rows, "StringCut", listing(cut))
    assert outcome.batch("It").values("part") == [None, *expected[:count]]


def test_a_position_is_a_whole_number_of_any_size():
    def cut(start, end, **settings):
        cuts = listing({"in_stream_name": "text", "cut_from": start, "cut_to": end})
        return through(["text"], [["abcdef"]], "StringCut", cuts, **settings)

    assert cut(" 2 ", 2**31 - 1).rows("It") == [("cdef",)]
    reason = cut(0, "${END}", succeeds=False).result.reason
    assert "'Cut to' of field 'text' should be a whole number, not '${END}'" in reason
