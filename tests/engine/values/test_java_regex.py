import contextlib

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import HopError
from engine.values.java_regex import (
    compile_pattern,
    groups_column,
    matches_column,
    quote,
    replace,
    replace_column,
    split,
)
from engine.values.sizes import FEW_ROWS


@pytest.mark.parametrize(
    ("pattern", "text", "replaced"),
    [
        (r"\w+", "déjà 1", "<d>é<j>à <1>"),
        (r"(?U)\w+", "déjà 1", "<déjà> <1>"),
        (r"\d", "1\u0663", "<1>\u0663"),
        (r"(?i)é|k", "ÉKé", "É<K><é>"),
        (r"(?iu)é|ß", "Éss", "<É>ss"),
        (r"a(?i)b|c", "aB Ab C", "<aB> Ab <C>"),
        (r"[a-z&&[^aeiou]]+", "street", "<str>ee<t>"),
        (r"[^a[b]]", "abc", "ab<c>"),
        (r"[]a-]", "]-b", "<]><->b"),
        (r"[[:alpha:]]", "b:a", "b<:><a>"),
        (r"\p{Punct}|\p{Lu}", "a$É", "a<$><É>"),
        (r"\p{InCombiningDiacriticalMarks}", "e\u0301", "e<\u0301>"),
        (r"\Qa.b\E+", "a.bb axb", "<a.bb> axb"),
        (r".+", "a\rb", "<a>\r<b>"),
        (r"a$", "a\na\r\n", "a\n<a>\r\n"),
        (r"(?m)^", "a\r\nb\n", "<>a\r\n<>b\n"),
        (r"^a", "aa", "<a>a"),
        (r"(?<=a)a", "aaa", "a<a><a>"),
        (r"\bb", "ab bb", "ab <b>b"),
        (r"a*", "baac", "<>b<aa><>c<>"),
        (r"|a", "a", "<>a<>"),
        (r"(a)\11", "aa1", "<aa1>"),
        ("(?x) a b # comment", "ab", "<ab>"),
        (r"\uD83D\uDE00\x41\0102", "😀AB", "<😀AB>"),
    ],
)
def test_patterns_match_what_java_matches(pattern, text, replaced):
    assert replace(compile_pattern(pattern), text, "<$0>") == replaced
    assert replace_column(pl.Series([text] * FEW_ROWS), pattern, "<$0>")[0] == replaced


@pytest.mark.parametrize("pattern", ["*.csv", "(a", "a)", "[a", "a{", r"\y", "[z-a]", r"\p{Nope}", "(" * 500, "a**"])
def test_a_bad_pattern_is_named(pattern):
    with pytest.raises(HopError, match="not a valid regular expression") as caught:
        compile_pattern(pattern)
    assert pattern in str(caught.value)


def test_a_replacement_names_groups_and_escapes_signs():
    column = pl.Series(["ab", None] * FEW_ROWS)
    assert replace_column(column, "(?<x>a)(c)?", r"${x}$2$12\$1\\").to_list()[:2] == ["aa2$1\\b", None]
    assert replace_column(column, "a", r"\$")[0] == "$b"


@pytest.mark.parametrize("replacement", ["$", "$2", "${y}", "\\"])
def test_a_bad_replacement_is_named(replacement):
    with pytest.raises(HopError, match="The replacement"):
        replace(compile_pattern("(a)"), "a", replacement)


def test_quoted_text_matches_itself():
    assert compile_pattern(quote(r"a\E[.")).fullmatch(r"a\E[.")


@pytest.mark.parametrize(
    ("pattern", "text", "limit", "pieces"),
    [
        (",", ",a,,", 0, ["", "a"]),
        (",", "a,,", -1, ["a", "", ""]),
        (",", "a,b,c", 2, ["a", "b,c"]),
        ("", "ab", 0, ["a", "b"]),
        (",", "", 0, [""]),
    ],
)
def test_split_keeps_and_drops_empty_pieces_as_java_does(pattern, text, limit, pieces):
    assert split(compile_pattern(pattern), text, limit) == pieces


ATOMS = st.sampled_from(["a", "b", "É", ".", r"\w", r"\s", r"\b", "^", "$", "[^a]", "(?i)", "(?iu)", r"\p{L}", ""])
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: st.builds(
        str.format, st.sampled_from(["{}{}", "{}|{}", "({})*{}", "({}|{})+?", "({})?{}", "({}){{2}}{}"]), inner, inner
    ),
    max_leaves=6,
)


@settings(max_examples=120, deadline=None)
@given(PATTERNS, st.lists(st.text("abAéÉ \n", max_size=5), min_size=1, max_size=4))
def test_columns_give_what_single_texts_give(java_pattern, texts):
    pattern, column, count = compile_pattern(java_pattern), pl.Series(texts * FEW_ROWS), len(texts)
    found = [pattern.fullmatch(text) for text in texts]
    assert matches_column(column, java_pattern).to_list()[:count] == [bool(each) for each in found]
    assert replace_column(column, java_pattern, "<$0>").to_list()[:count] == [
        replace(pattern, text, "<$0>") for text in texts
    ]
    for number, group in enumerate(groups_column(column, java_pattern), 1):
        assert group.to_list()[:count] == [each and each[number] for each in found]


@settings(max_examples=200, deadline=None)
@given(st.text(r"ab1()[]{}\|&^$*+?.-,<>=!:ipQExuk", max_size=12))
def test_any_text_compiles_or_is_a_hop_error(text):
    with contextlib.suppress(HopError):
        assert compile_pattern(text).groups <= text.count("(")
