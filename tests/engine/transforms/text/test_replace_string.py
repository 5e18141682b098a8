import pytest

from tests.engine.transforms.grids import listing, through


def replace(rows, *replacements, **settings):
    listed = [{"in_stream_name": "text", **each} for each in replacements]
    return through(["text", "by"], rows, "ReplaceString", listing(*listed), **settings)


@pytest.mark.parametrize(
    ("search", "by", "options", "expected"),
    [
        ("a.", "_", {}, "_b _c ab"),
        ("a.", "_", {"case_sensitive": "yes"}, "_b A.c ab"),
        ("a.", "_", {"use_regex": "yes"}, "_b _c _"),
        ("(a)(b)", r"$2\$1", {"use_regex": True}, "a.b A.c b\\a"),
        ("b", "_", {"whole_word": True}, "a._ A.c ab"),
        ("ab", "ignored", {"set_empty_string": True}, "a.b A.c "),
    ],
)
@pytest.mark.parametrize("count", [1, 30])
def test_options_choose_what_is_replaced(search, by, options, expected, count):
    outcome = replace([["a.b A.c ab"], [None]] * count, {"replace_string": search, "replace_by_string": by, **options})
    assert outcome.batch("It").values("text") == [expected, None] * count


def test_a_dollar_in_a_plain_replacement_is_literal():
    assert replace([["x"]], {"replace_string": "x", "replace_by_string": "$1 $0"}).rows("It") == [("$1 $0", None)]


def test_a_null_replacement_field_nulls_only_a_whole_match():
    outcome = replace(
        [["x", "$5"], ["x", None], ["xy", None]], {"replace_string": "x", "replace_field_by_string": "by"}
    )
    assert outcome.batch("It").values("text") == ["$5", None, "xy"]


def test_replacements_build_on_each_other():
    first = {"replace_string": "a", "replace_by_string": "b"}
    second = {"replace_string": "b", "replace_by_string": "c", "out_stream_name": "new"}
    assert replace([["ab"]], first, second).rows("It") == [("bb", None, "cc")]


def test_a_bad_pattern_is_named():
    assert "'(' is not a valid" in replace([["a"]], {"replace_string": "(", "use_regex": True}, succeeds=False).log
