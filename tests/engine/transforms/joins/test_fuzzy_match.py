from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.transforms.joins.fuzzy_search import SIMILARITIES, SimilaritySearch
from engine.values.field import Field
from engine.values.long_numbers import number_from
from engine.values.types import HopType
from tests.engine.transforms.feeding import Rows, feed, rows_of, some_examples

NAMES = ["Robert", "Rupert", "roberta", "Alice"]
BASICS = {"from": "Table", "lookupfield": "name", "mainstreamfield": "text", "outputmatchfield": "match"}


def matched(texts, algorithm, names=NAMES, **options):
    table = Rows("name id:Integer", [(name, number) for number, name in enumerate(names)], "Table")
    options = {**BASICS, "outputvaluefield": "measure", "closervalue": True, "separator": "|", **options}
    return [
        row[1:]
        for row in rows_of(
            "FuzzyMatch", Rows("text", [(text,) for text in texts]), table, algorithm=algorithm, **options
        )
    ]


def test_a_returned_number_keeps_all_its_digits():
    amount = number_from("12345678901234567890.5")
    table = Rows([Field("name"), Field("amount", HopType.NUMBER, is_long=True)], [("Robert", amount)], "Table")
    options = {**BASICS, "algorithm": "levenshtein", "closervalue": True, "lookup": {"value": {"name": "amount"}}}
    outcome = feed("FuzzyMatch", Rows("text", [("Robret",)]), table, **options)
    assert outcome.batch("It").carried("amount").to_list() == ["12345678901234567890.5"]


def test_the_closest_text_within_the_limits_is_returned_with_its_fields():
    rows = matched(["ROBRET", None, "zzzzzzzzz"], "levenshtein", lookup={"value": {"name": "id", "rename": "which"}})
    assert rows == [("Robert", 2, 0), (None, None, None), (None, None, None)]


@pytest.mark.parametrize(
    ("algorithm", "options", "expected"),
    [
        ("dameraulevenshtein", {}, ("Robert", 1)),
        ("levenshtein", {"caseSensitive": True}, ("Robert", 3)),
        ("levenshtein", {"minimalValue": 3}, ("roberta", 3)),
        ("needlemanwunsch", {"caseSensitive": True}, ("Robert", 2)),
        ("soundex", {}, ("roberta", "R163")),
        ("metaphone", {}, ("roberta", "RBRT")),
    ],
)
def test_each_algorithm_has_its_own_measure(algorithm, options, expected):
    assert matched(["robret"], algorithm, **options) == [expected]


@pytest.mark.parametrize(
    ("algorithm", "scores"),
    [
        ("jaro", [0.8134920635, 0.7142857143, 0.5952380952]),
        ("jarowinkler", [0.8134920635, 0.7428571429, 0.5952380952]),
        ("pairsimilarity", [0.2857142857, None, 0.2857142857]),
    ],
)
def test_similarities_are_those_of_hop(algorithm, scores):
    rows = matched(["b ca bDE", "a", "Efcf"], algorithm, ["abc Def"])
    assert [score for _, score in rows] == pytest.approx(scores)


def test_all_matches_can_be_listed_or_be_rows_of_their_own():
    assert matched(["roberta"], "levenshtein", closervalue=False, maximalValue=3) == [("roberta|Robert|Rupert",)]
    assert matched(["roberta"], "levenshtein", matchMode="all_concat", maxMatches=2) == [("roberta|Robert", "0|1")]
    assert matched(["roberta"], "levenshtein", matchMode="all_rows", maxMatches=2) == [("roberta", 0), ("Robert", 1)]


def test_equally_good_matches_are_kept_and_listed_as_javas_heap_leaves_them():
    names = ["x" * distance + "abc"[distance:] for distance in (1, 3, 3, 3, 3, 2, 1, 0, 3)]
    rows = matched(["abc"], "levenshtein", names, matchMode="all_rows", maxMatches=5, lookup={"value": {"name": "id"}})
    assert [number for *_, number in rows] == [7, 6, 0, 5, 2]


words = st.text("abAß c", max_size=6)


@some_examples
@given(st.lists(words, max_size=30), st.lists(words, min_size=3, max_size=3))
def test_skipping_unpromising_texts_changes_no_result(texts, wanted):
    for (algorithm, similarity), text in product(SIMILARITIES.items(), wanted):
        scores = [(position, similarity(other, text)) for position, other in enumerate(texts)]
        best = sorted((hit for hit in scores if hit[1] >= 0.3), key=lambda hit: -hit[1])
        search = SimilaritySearch(texts, algorithm, 0.3, 1)
        assert search.hits(text, 1) == best[:1]
        assert [score for _, score in search.hits(text, 3)] == [score for _, score in best[:3]]
